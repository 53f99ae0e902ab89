"""Trains the tree that gives an interest to visits with no label, and logs it as rules.

A new version marks no day stale. Each day records the version that it was built with.
"""

from airflow.sdk import DAG

from logpond.airflow import tasks
from logpond.api.project import Project

project = Project.from_environment()

with DAG(
    **tasks.dag_settings(project, "logpond_interests"),
    description="Train the interest tree on the newest published days",
    doc_md=__doc__,
    schedule=project.settings.interests.train_every,
    max_active_runs=1,
) as interest_dag:
    tasks.train_tree()
