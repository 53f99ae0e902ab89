"""Lands what is new every few minutes, and rebuilds the days that late files made stale.

It leaves alone a day that is not ready yet, or that was built less than `settle` ago. Each run's
note lists the days that are failed or waiting. Clear `plan_builds` to try a failed day again.
"""

from airflow.sdk import DAG

from logpond.airflow import tasks
from logpond.api.project import Project

project = Project.from_environment()

with DAG(
    **tasks.dag_settings(project, "logpond_catch_up"),
    description="Land new files, and rebuild the days they make stale",
    doc_md=__doc__,
    schedule=project.settings.airflow.catch_up_every,
    max_active_runs=1,
):
    landed = tasks.land.expand(source=list(project.sources))
    builds = tasks.plan_ready_builds()

    (
        tasks.land_batch.expand(batch=tasks.plan_landing())
        >> landed
        >> tasks.add_partitions()
        >> builds
    )
    built = tasks.build.expand(number=builds)
    derived = built >> tasks.build_derived()
    listed = derived >> tasks.list_open_days()
    watched = tasks.silence_check(project, after=landed)
    exported = tasks.exports(project, after=[built, derived])
    tasks.finish(after=[landed, built, derived, listed, *watched, *exported])
