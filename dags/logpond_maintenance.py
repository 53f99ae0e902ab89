"""Drops the days that `retention` has run out for, and merges small files.

It deletes without asking. `logpond maintain` shows what its next run would do.
"""

from airflow.sdk import DAG

from logpond.airflow import export_tasks, tasks, upkeep_tasks
from logpond.api.project import Project

project = Project.from_environment()

with DAG(
    **tasks.dag_settings(project, "logpond_maintenance"),
    description="Finish erasures, expire old days and merge small files",
    doc_md=__doc__,
    schedule="0 4 * * *",
    max_active_runs=1,
):
    erased, expired = upkeep_tasks.finish_erasures(), upkeep_tasks.expire()
    compacted = upkeep_tasks.compact()

    erased >> expired >> compacted
    tasks.finish(after=[erased, expired, compacted, *export_tasks.exports(project, after=expired)])
