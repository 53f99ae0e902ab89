"""The tasks that a person starts to look into a day or put it right."""

import logging
from dataclasses import asdict
from typing import Any

from airflow.sdk import get_current_context, task
from airflow.sdk.exceptions import AirflowFailException

from logpond.airflow.run_days import FIRST, days_in, text_in
from logpond.airflow.this_run import add_to_note, no_retry_on, origin
from logpond.api import changes, steps
from logpond.api.project import Project
from logpond.base.days import describe, local_day, parse_day
from logpond.base.errors import InputError, NothingToRollBackError, SettingsError
from logpond.base.progress import SILENT

log = logging.getLogger(__name__)

# Who asked, where Airflow does not know.
NOBODY = "airflow"


def _field(name: str) -> str | None:
    return text_in(get_current_context()["params"], name)


def _required(name: str, label: str) -> str:
    if (value := _field(name)) is None:
        raise AirflowFailException(f"'{label}' is empty. Trigger the DAG again, and fill it in.")
    return value


@task(multiple_outputs=False)
@no_retry_on(InputError, SettingsError)
def compare() -> dict[str, Any]:
    """Build the days aside with today's models, and say how their marts would differ."""
    from logpond.pipeline.changes.diff import diff_days

    project, context = Project.from_environment(), get_current_context()
    _required("from_date", FIRST)
    zone = project.settings.zone
    days = days_in(context["params"], local_day(context["dag_run"].run_after, zone), zone)
    diff = changes.masked(project, diff_days(project, days, []))
    if diff.problems or not diff.marts:
        nothing = f"No mart has rows for {describe(days)}, so nothing was compared."
        raise AirflowFailException("\n".join([*(diff.problems or [nothing]), *diff.notes]))
    lines = [
        f"{each.mart}: {each.added:,} added, {each.removed:,} removed, {each.changed:,} changed."
        for each in diff.marts
        if each.differs
    ]
    lines.insert(0, f"For {describe(days)}, {len(lines)} of {len(diff.marts)} marts would differ.")
    log.info("%s", "\n".join(lines))
    add_to_note(lines)
    # An erasure cannot reach Airflow's database, so the sample rows stay out.
    found = asdict(diff)
    for mart in found["marts"]:
        del mart["examples"]
    return found


@task
@no_retry_on(InputError, SettingsError, NothingToRollBackError)
def roll_back() -> None:
    """Put back the version before the day's last build. A second try goes no further back."""
    project, run = Project.from_environment(), origin()
    day = parse_day(_required("day", "Day"))
    asked = _field("dataset"), run.by or NOBODY, _field("reason")
    result = changes.roll_back(project, day, *asked, SILENT, run)
    add_to_note([f"Rolled back {', '.join(result.datasets)}: {day}."])
    if not result.ok:
        followed = result.followed
        raise AirflowFailException("\n".join([*followed.problems, *followed.derived.problems]))


@task(multiple_outputs=False)
@no_retry_on(InputError, SettingsError)
def withdraw() -> list[list[str]]:
    """Take a delivered file's lines out of the landed tables. Returns the days that it had."""
    from logpond.landing import withdrawal

    file, by = _required("file", "File"), origin().by or NOBODY
    plan = withdrawal.withdraw(Project.from_environment(), file, by=by, reason=_field("reason"))
    log.info("%s", plan.describe())
    which = f"{plan.path} (file {plan.file_id} of {plan.source})"
    if plan.already and get_current_context()["ti"].try_number == 1:
        raise AirflowFailException(
            f"{which} had been withdrawn already, so nothing was done. To withdraw another "
            "delivery at that path, choose it under Browse > Logpond days."
        )
    add_to_note([f"{which} is withdrawn."])
    return [list(key) for key in sorted(plan.days)]


@task(task_id="plan_builds")
def plan_withdrawn_days(keys: list[list[str]]) -> list[int]:
    """Pin the days that the file had lines on."""
    days = {(dataset, dt) for dataset, dt in keys}
    return steps.start_builds(Project.from_environment(), days, origin=origin())
