"""For other teams' DAGs, as `macros.logpond.<name>` in templates."""

from datetime import datetime

from logpond.api.project import Project
from logpond.base import days
from logpond.pipeline.status import day_statuses


def local_day(moment: datetime) -> str:
    """The warehouse's day at `moment`: the `dt` to query, which `ds` often is not."""
    return days.local_day(moment, Project.from_environment().settings.zone)


def day_state(day: str) -> str | None:
    """published, stale or failed; None for a day with no logs."""
    statuses = day_statuses(Project.from_environment(), [day])
    return statuses[0]["state"] if statuses else None
