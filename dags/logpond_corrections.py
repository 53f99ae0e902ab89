"""What a person does about a day, usually from **Browse > Logpond days**.

- **`logpond_compare`** builds days aside, and says how they would differ from what is published.
- **`logpond_rollback`** puts back the version of a day that was published before.
- **`logpond_withdraw`** takes a bad delivery out, and builds its days again.

Each is a DAG of its own, so that the right to run it can be given alone.
"""

from typing import Any

from airflow.sdk import DAG

from logpond.airflow import corrections, forms, tasks
from logpond.api.project import Project

project = Project.from_environment()

ON_REQUEST = {"doc_md": __doc__, "schedule": None, "is_paused_upon_creation": False}

with DAG(
    **tasks.dag_settings(project, "logpond_compare") | ON_REQUEST,
    description="Show what today's models would change in published days",
    params=forms.day_range("It must be filled in."),
):
    corrections.compare()

with DAG(
    **tasks.dag_settings(project, "logpond_rollback") | ON_REQUEST,
    description="Put back the version of a day that was published before",
    params={
        "day": forms.day("Day", "In the warehouse's time zone."),
        "dataset": forms.dataset("Leave it empty to undo the day's last build."),
        "reason": forms.reason(),
    },
    max_active_runs=1,
):
    tasks.finish(after=[corrections.roll_back()])

with DAG(
    **tasks.dag_settings(project, "logpond_withdraw") | ON_REQUEST,
    description="Take a bad delivery out, and build its days again",
    params={
        "file": forms.text("File", "Its path or its id, as the days page lists it."),
        "reason": forms.reason(),
    },
):
    withdrawn: Any = corrections.withdraw()
    built = tasks.build.expand(number=corrections.plan_withdrawn_days(withdrawn))
    derived = built >> tasks.build_derived(following=withdrawn)
    tasks.finish(after=[built, derived, *tasks.exports(project, after=[built, derived])])
