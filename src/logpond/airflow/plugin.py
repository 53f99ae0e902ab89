"""What the plugin gives Airflow: macros for other teams' DAGs, and the way to Logpond's pages.

Every task loads the plugin, so the pages themselves are imported by the first request for one.
"""

from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from airflow.sdk.configuration import conf

from logpond.api.project import Project
from logpond.base import days
from logpond.pipeline.status import day_statuses

PREFIX = "/logpond"


async def serve_pages(scope: Any, receive: Any, send: Any) -> None:
    from logpond.airflow.pages import app

    await app(scope, receive, send)


def root_path() -> str:
    """Where Airflow is on its host: not at the top, behind some proxies."""
    return urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")


def menu_entry(name: str, page: str) -> dict[str, Any]:
    return {
        "name": name,
        "href": f"{root_path()}{PREFIX}/{page}",
        "url_route": f"logpond-{page}",
        "destination": "nav",
        "category": "browse",
    }


def local_day(moment: datetime) -> str:
    """The warehouse's day at `moment`: the `dt` to query, which `ds` often is not."""
    return days.local_day(moment, Project.from_environment().settings.zone)


def day_state(day: str) -> str | None:
    """published, stale or failed; None for a day with no logs."""
    statuses = day_statuses(Project.from_environment(), [day])
    return statuses[0]["state"] if statuses else None
