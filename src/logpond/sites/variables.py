"""The `site:` settings as dbt variables, with paths and hosts as regular expressions.

DuckDB matches with RE2, and Hive and Spark with Java, so only what both read alike is written.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from logpond.config.project import HasSettings
from logpond.config.section import read_yaml
from logpond.warehouse.quoting import quoting_for

_ANY_TEXT = "(?s:.*)"
_END_OF_PATH = r"(?:\?|\z)"
_ID = (
    "[0-9]+|[0-9A-Fa-f]{12,}|[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}|[0-7][0-9A-Z]{25}"
)


def site_variables(project: HasSettings) -> dict[str, Any]:
    settings, defaults = project.settings.site, _defaults()
    text = quoting_for(project.settings.engine).text
    extensions: list[str] = [each for some in defaults["extensions"].values() for each in some]
    # (?i) would let RE2 match some letters outside ASCII, and not Java.
    any_case = ("".join(f"[{c}{c.upper()}]" for c in each) for each in extensions)
    file = rf"/[^?]*\.{_any(any_case)}{_END_OF_PATH}"
    channels = [*settings.channels.items(), *defaults["channels"].items()]
    patterns = {
        "page": _urls(settings.pages),
        "not_page": _urls([*settings.not_pages, *defaults["not_pages"]], file),
        "own_host": _hosts(each.removeprefix("www.") for each in settings.own_hosts),
        "id": f"/(?:{_ID})/",
        "last_slash": r"/\z",
        "referrer_host": r"^[A-Za-z][A-Za-z0-9+.-]*://(?:[^/?#]*@)?(\[[^\]/]*\]|[^/?#:]+)",
        "not_ascii": "[^ -~]",
    }
    return {
        "site": {
            "patterns": {name: each and text(each) for name, each in patterns.items()},
            "channels": [(name, text(_hosts(hosts))) for name, hosts in channels if hosts],
            "routes": [(text(each), text(_route(each))) for each in settings.routes],
            "campaign_clues": campaign_clues(project),
            "has_own_staging": (project.root / "models/staging/http/stg_http.sql").exists(),
            "landed_types": {each.name: each.type for each in project.datasets["http"].columns},
            "session_seconds": int(settings.session_timeout.total_seconds()),
            **settings.model_dump(include={"visitors_by", "bounce_page_views", "max_routes"}),
        }
    }


def campaign_clues(project: HasSettings) -> list[str]:
    """As SQL literals, the texts of which a URL with a campaign has at least one."""
    others = (name for name in project.settings.site.campaign_params if "utm_" not in name)
    return list(map(quoting_for(project.settings.engine).text, ["utm_", *others]))


@cache
def _defaults() -> Any:
    return read_yaml(Path(__file__).with_name("defaults.yml"))


def _urls(globs: Iterable[str], *others: str) -> str:
    """For URLs whose path fits a glob. What a glob has after `?` is one parameter of the query."""
    patterns = list(others)
    for glob in map(_as_landed, globs):
        path, has_query, query = glob.partition("?")
        end = rf"\?(?:{_ANY_TEXT}&)?{_glob(query)}(?:&|\z)" if has_query else _END_OF_PATH
        # Each starts with the path's slash, or a star would reach back into the host.
        paths = [path] if path.startswith("/") else [f"/{path}", path.lstrip("*")]
        patterns += (_glob(each, "[^?]*") + end for each in paths if each.startswith("/"))
    return f"^[^/]*//[^/]*{_any(patterns)}" if patterns else ""


def _route(route: str) -> str:
    segments = _as_landed(route).removesuffix("/").split("/")
    parts = ("[^/]+" if re.fullmatch(r":\w+|\{\w+\}", each) else _glob(each) for each in segments)
    return rf"^{'/'.join(parts)}/?\z"


def _hosts(globs: Iterable[str]) -> str:
    def pattern(glob: str) -> str:
        ending = r"\.(?:com|(?:com?\.)?[a-z]{2})" if glob.endswith(".*") else ""
        return _glob(glob.removesuffix(".*")) + ending

    patterns = list(map(pattern, globs))
    return rf"(?:^|\.){_any(patterns)}\z" if patterns else ""


def _as_landed(path: str) -> str:
    """Browsers send a space or an accent percent-encoded, and so it lands."""
    return re.sub(r"[^!-~]+", lambda found: "%" + found[0].encode().hex("%").upper(), path)


def _glob(glob: str, star: str = _ANY_TEXT) -> str:
    return star.join(map(re.escape, re.split(r"\*+", glob)))


def _any(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"
