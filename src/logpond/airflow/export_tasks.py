"""Sending published days to the databases under `exports:`, as an Airflow task."""

from typing import Any

from airflow.sdk import TriggerRule, task

from logpond.api.project import Project
from logpond.base.errors import LogpondError


@task(trigger_rule=TriggerRule.ALL_DONE)
def send_exports() -> None:
    """Send the pending days. It runs even if nothing was built, or a day failed."""
    from logpond.pipeline.run import after_publishing

    if problems := after_publishing(Project.from_environment()):
        raise LogpondError("\n".join(problems))


def exports(project: Project, after: Any) -> list[Any]:
    """The task, or none for a project without exports."""
    return [after >> send_exports()] if project.settings.exports else []
