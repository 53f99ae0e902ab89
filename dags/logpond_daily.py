"""Lands the logs, then builds, checks and publishes one local day.

- **On schedule** it runs for the day that just ended, once that day is ready.
- **Triggered**, it runs at once, for the days in the form or in the data interval.
  It fails if it has nothing to build.
- **In a backfill** each run is one day, and they may run in parallel.

A run's note says which days it is for, and what became of them.
"""

from airflow.sdk import DAG

from logpond.airflow import forms, tasks, timetable
from logpond.api.project import Project

project = Project.from_environment()

FORM = {
    **forms.day_range("Leave it empty for the day that just ended."),
    "accept": forms.accept(),
    "dataset": forms.dataset("Leave it empty for all."),
}

with DAG(
    **tasks.dag_settings(project, "logpond_daily"),
    description="Land, build, check and publish a day of logs",
    doc_md=__doc__,
    schedule=timetable.daily(project.settings.timezone),
    params=FORM,
):
    batches = tasks.plan_landing()
    landed = tasks.land.expand(source=list(project.sources))
    builds = tasks.plan_requested_builds()

    tasks.marker_sensors(project) >> tasks.wait_until_ready() >> batches
    tasks.land_batch.expand(batch=batches) >> landed >> tasks.add_partitions() >> builds
    built = tasks.build.expand(number=builds)
    derived = built >> tasks.build_derived(for_request=True)
    tasks.finish(after=[landed, built, derived, *tasks.exports(project, after=[built, derived])])
