"""What the plugin tells Airflow about Logpond's pages.

Every task loads the plugin, so the pages themselves are imported by the first request for one.
"""

from typing import Any
from urllib.parse import urlsplit

from airflow.sdk.configuration import conf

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
