"""Sending published days to the databases under `exports:`, as an Airflow task."""

from typing import Any

from airflow.sdk import TriggerRule, task

from logpond.errors import LogpondError
from logpond.project import Project


@task(trigger_rule=TriggerRule.ALL_DONE)
def send_exports() -> None:
    """Send each target what it is owed. It runs even if nothing was built, or a day failed."""
    from logpond.export import send

    if problems := send.send_exports(Project.from_environment()):
        raise LogpondError("\n".join(problems))


def exports(project: Project, after: Any) -> list[Any]:
    """The task, or none for a project without exports."""
    return [after >> send_exports()] if project.settings.exports else []
