"""Crawls the URLs that have no label, recognises them, and labels the recent days again.

It has no schedule and fetches nothing until `crawl.enabled` is set in `logpond.yml`.
Training comes before recognition, so that today's pages meet today's model.
"""

from airflow.sdk import DAG

from logpond.airflow import tasks
from logpond.api.project import Project

project = Project.from_environment()
settings = project.settings.crawl

with DAG(
    **tasks.dag_settings(project, "logpond_knowledge"),
    description="Crawl and recognise unlabelled URLs, and label recent days again",
    doc_md=__doc__,
    schedule=f"0 {settings.hour} * * *" if settings.enabled else None,
    max_active_runs=1,
):
    builds = tasks.plan_relabelling()

    tasks.crawl() >> tasks.retrain() >> tasks.recognise() >> builds
    tasks.build.expand(number=builds) >> tasks.report_coverage()
