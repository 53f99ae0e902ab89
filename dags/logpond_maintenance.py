"""Drops the days that `retention` has run out for, and merges small files.

It deletes without asking. `logpond maintain` shows what its next run would do.
"""

from airflow.sdk import DAG

from logpond.airflow import tasks
from logpond.api.project import Project

project = Project.from_environment()

with DAG(
    **tasks.dag_settings(project, "logpond_maintenance"),
    description="Finish erasures, expire old days and merge small files",
    doc_md=__doc__,
    schedule="0 4 * * *",
    max_active_runs=1,
):
    erased, expired = tasks.finish_erasures(), tasks.expire()
    compacted = tasks.compact()

    erased >> expired >> compacted
    tasks.finish(after=[erased, expired, compacted, *tasks.exports(project, after=expired)])
