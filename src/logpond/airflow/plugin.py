"""What the plugin gives Airflow: macros for other teams' DAGs, and the way to Logpond's pages.

Every task loads the plugin, so the pages themselves are imported by the first request for one.
"""

from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from airflow.sdk.configuration import conf

from logpond.api.project import Project
from logpond.base import days
from logpond.pipeline.status import day_statuses

PREFIX = "/logpond"
SCRIPT_PREFIX = "/logpond-scripts"


async def serve_pages(scope: Any, receive: Any, send: Any) -> None:
    from logpond.airflow.pages import app

    await app(scope, receive, send)


async def serve_backfill_script(scope: Any, receive: Any, send: Any) -> None:
    """Every page of Airflow loads it, whatever its user's rights on Logpond's DAGs."""
    from fastapi.responses import FileResponse

    script = Path(__file__).with_name("backfill_form.js")
    await FileResponse(script, media_type="text/javascript")(scope, receive, send)


def backfill_script() -> dict[str, Any]:
    return {
        "name": "Logpond backfill form",
        "bundle_url": f"{root_path()}{SCRIPT_PREFIX}/backfill_form.js",
        "url_route": "logpond-backfill-form",
        "destination": "base",
    }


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
