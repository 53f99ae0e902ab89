"""What a user agent is: a robot of some kind, or a browser on some device."""

import re
from functools import cache
from typing import Any

import polars as pl
from crawleruseragents import CRAWLER_USER_AGENTS_DATA as LISTED
from ua_parser import Domain, load_lazy_builtins
from ua_parser.regex import Resolver

from logpond.config.site import RobotKind, SiteSettings

UNKNOWN = "Other"
# By the list's tags. Of a robot's several, the first here counts.
_KINDS: dict[str, RobotKind] = {
    "ai-crawler": "ai",
    "search-engine": "search",
    "feed-reader": "feed",
    "monitoring": "monitor",
    "http-library": "tool",
    "browser-automation": "tool",
    "scanner": "tool",
}
# The list lacks these. One health check alone would be thousands of page views a day.
_UNLISTED = {
    "monitoring": (
        "kube-probe",
        "ELB-HealthChecker",
        "Amazon-Route53-Health-Check-Service",
        "GoogleHC",
        "Edge Health Probe",
        "Envoy/HC",
        "Consul Health Check",
        "Prometheus/",
    ),
    "http-library": ("Java/", "Java-http-client", "GuzzleHttp", "PostmanRuntime"),
}
_DESKTOPS = "Windows NT|Win(?:dows )?9|Macintosh|X11|CrOS|Linux|BSD"


def describe_agents(agents: pl.Series, settings: SiteSettings) -> pl.DataFrame:
    """A robot has `robot` and `robot_kind`, and any other agent `browser`, `os` and `device`."""
    robots = _robots(agents, settings)
    people = agents.set(robots["robot"].is_not_null(), None)
    schema = {"browser": pl.String, "os": pl.String}
    clients = pl.DataFrame(list(map(_client, people.to_list())), schema, orient="row")
    return pl.DataFrame([agents.alias("user_agent"), *robots, *clients]).with_columns(
        device=pl.when(pl.col("robot").is_null()).then(_device())
    )


def _robots(agents: pl.Series, settings: SiteSettings) -> pl.DataFrame:
    found = agents.str.extract("|".join(_longest_first()), 0)
    listed = [_listed(text) if text else (None, None) for text in found.to_list()]
    robots = pl.DataFrame(listed, {"robot": pl.String, "robot_kind": pl.String}, orient="row")
    for pattern in settings.not_robots:
        robots = robots.select(pl.when(~agents.str.contains(pattern)).then(pl.all()))
    for own in reversed(settings.robots):
        is_own = pl.when(agents.str.contains(own.pattern))
        robots = robots.select(
            robot=is_own.then(pl.lit(own.name or own.pattern)).otherwise("robot"),
            robot_kind=is_own.then(pl.lit(own.kind)).otherwise("robot_kind"),
        )
    return robots


@cache
def _longest_first() -> dict[str, Any]:
    """So that Googlebot-Image is not taken for a shorter name that it starts with."""
    more = ({"pattern": f"^{a}", "tags": [tag]} for tag, some in _UNLISTED.items() for a in some)
    entries: list[Any] = [*LISTED, *more]
    return {each["pattern"]: each for each in sorted(entries, key=lambda e: -len(e["pattern"]))}


@cache
def _compiled() -> list[tuple[re.Pattern[str], Any]]:
    return [(re.compile(pattern), entry) for pattern, entry in _longest_first().items()]


@cache
def _listed(found: str) -> tuple[str, str]:
    """The name comes from the list's pattern, so that a client cannot make up many."""
    entry = next(entry for pattern, entry in _compiled() if pattern.match(found))
    name = re.sub(r"\(\^\| \)|\(\[\^.*|\\[dD].*", "", entry["pattern"].replace(r"[\s\S]*", " "))
    name = re.sub(r"\[(\w)\w\]", lambda either: either[1].upper(), name)
    name = re.sub(r"\((\w+)\|\w+\)", r"\1", name).split("|")[0].replace("\\", "")
    kind = next((kind for tag, kind in _KINDS.items() if tag in entry.get("tags", ())), "other")
    return name.strip("^$/ -;:()"), kind


@cache
def _resolver() -> Resolver:
    browsers, systems, _ = load_lazy_builtins()
    return Resolver((browsers, systems, []))


def _client(agent: str | None) -> tuple[str | None, str | None]:
    if agent is None:
        return None, None
    parsed = _resolver()(agent, Domain.USER_AGENT | Domain.OS)
    return (
        parsed.user_agent.family if parsed.user_agent else UNKNOWN,
        parsed.os.family if parsed.os else UNKNOWN,
    )


def _device() -> pl.Expr:
    """The parser names models and not their kinds. Android says `Mobile` only on a phone."""
    has, system = pl.col("user_agent").str.contains, pl.col("os")
    return (
        pl.when(has("(?i-u:smart-?tv|hbbtv|android tv|googletv|appletv|crkey|playstation|xbox)"))
        .then(pl.lit("other"))
        .when(has("iPad|Tablet[;)]|Kindle|PlayBook"))
        .then(pl.lit("tablet"))
        .when(has("Mobi|Opera Mini|MIDP|Dalvik") | system.is_in(["iOS", "Windows Phone"]))
        .then(pl.lit("mobile"))
        .when(system == "Android")
        .then(pl.lit("tablet"))
        .when(has(_DESKTOPS))
        .then(pl.lit("desktop"))
        .otherwise(pl.lit("other"))
    )
