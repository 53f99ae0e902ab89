"""Collects with a template, from its start URLs, into `marts.collected_pages`.

- **`logpond_collect`** runs any template when it is triggered, as the template editor does.
- **`logpond_collect_NAME`** is there for each template that has a `schedule`. Its labels reach
  the days that are built afterwards.

Nothing is fetched until `crawl.enabled` is set in `logpond.yml`.
"""

from airflow.sdk import DAG, Param

from logpond.airflow import tasks
from logpond.airflow.template_schedules import scheduled_templates
from logpond.api.project import Project

project = Project.from_environment()

FORM = {
    "template": Param(
        None,
        type=["null", "string"],
        title="Template",
        description="Its name. Leave it empty for all that have start URLs.",
    ),
    "relabel": Param(True, type="boolean", title="Label the latest days again"),
}

with DAG(
    **tasks.dag_settings(project, "logpond_collect"),
    description="Collect with a template now, and label recent days again",
    doc_md=__doc__,
    schedule=None,
    params=FORM,
    max_active_runs=1,
):
    collected = tasks.collect()
    builds = collected >> tasks.plan_requested_relabelling()
    built = tasks.build.expand(number=builds)
    tasks.finish(after=[collected, built, *tasks.exports(project, after=built)])

for dag_name, (template, schedule) in scheduled_templates(project).items():
    with DAG(
        **tasks.dag_settings(project, dag_name),
        description=f"Collect with the template {template}",
        doc_md=__doc__,
        schedule=schedule if project.settings.crawl.enabled else None,
        max_active_runs=1,
    ):
        collected = tasks.collect(template)
        if project.settings.exports:
            collected >> tasks.send_exports.override(trigger_rule="all_success")()
