"""Choosing the sites and periods of a report, and the queries for all those sites at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from logpond.base.days import day_range, shift
from logpond.base.errors import SettingsError, suggest
from logpond.catalog.partitions import load_partitions
from logpond.pipeline.plugins import HasPipeline
from logpond.report.figures import Query, fetch_all, query_text
from logpond.report.health import Status, partial_days, published_days
from logpond.report.masking import mask
from logpond.report.scope import Scope
from logpond.warehouse.quoting import quoting_for

MOST_SITES = 10
LIST_ROWS = 25
# With fewer requests than this, a route's 95th percentile is only its slowest request.
ENOUGH_REQUESTS = 20
# Durations are charted by hour for up to this many days.
HOURLY_DAYS = 7
# A longer range comes from a stray date, so only its days with logs are charted.
LONGEST_PERIOD = timedelta(days=4000)
# The marts that have rows on each day with a page view.
_OF_VIEWS = ("page_views", "sessions", "page_traffic", "referrer_traffic", "client_traffic")
# What stands in for a daily mart when only one source counts.
_OF_SOURCE = {
    "page_traffic": (
        "page_views",
        "1 as page_views, case when page_no = 1 then 1 else 0 end as entries",
    ),
    "client_traffic": ("page_views", "1 as page_views"),
    "referrer_traffic": ("sessions", "1 as sessions"),
}


class Host(NamedTuple):
    place: int
    host: str
    requests: int
    host_count: int
    all_requests: int


class ViewedDay(NamedTuple):
    dt: str


# From here on, a site is its place among `Sites.shown`: masking could make two hosts look alike.
class SiteDay(NamedTuple):
    site: int
    dt: str
    visitors: int
    page_views: int
    sessions: int
    bounces: int
    requests: int
    robot_requests: int
    client_errors: int
    server_errors: int
    total_bytes: int


class Visitors(NamedTuple):
    site: int
    in_range: int
    in_later: int
    in_earlier: int


class Listed(NamedTuple):
    site: int
    list_name: str
    place: int
    name: str
    detail: str
    amount: int
    visitors: int
    total_bytes: int
    name_count: int
    total: int


class Error(NamedTuple):
    site: int
    place: int
    status: int
    path: str
    referrer: str
    requests: int


class Latency(NamedTuple):
    site: int
    split_by: str
    place: int
    name: str
    requests: int
    p50_ms: float
    p95_ms: float
    p99_ms: float


@dataclass(frozen=True)
class Sites:
    scope: Scope
    # The busiest first, as logged.
    hosts: Sequence[Host]
    # Every day of the range, and of two periods of one length, the later of which ends with it,
    # or before the partial days at its end.
    days: Sequence[str]
    later: Sequence[str]
    earlier: Sequence[str]
    # The days that have site figures, and those of the range with a site's logs but no figures.
    built: frozenset[str]
    unbuilt: Sequence[str]
    # By mart, the days that retention has taken from it.
    expired: dict[str, frozenset[str]]
    partial: frozenset[str] = frozenset()

    @property
    def shown(self) -> Sequence[Host]:
        if self.scope.host:
            return [each for each in self.hosts if each.host == self.scope.host]
        return self.hosts[:MOST_SITES]

    @property
    def is_hourly(self) -> bool:
        return len(self.days) <= HOURLY_DAYS

    def lacks(self, mart: str, days: Sequence[str]) -> bool:
        return not self.expired[mart].isdisjoint(days)

    def queries(self, engine: str) -> dict[str, Query]:
        if not self.shown:
            return {}
        first = next(dt for dt in self.days if dt in self.built)
        since = min([first, *self.earlier[:1]])
        marts = (*_OF_VIEWS, "request_traffic")
        hour = "concat(dt, ' ', lpad(cast(event_hour as string), 2, '0'), ':00')"
        values = {mart: self._rows(mart, first, engine) for mart in marts} | {
            "site_traffic": self._rows("site_traffic", since, engine),
            "first": first,
            "later": self.later[0],
            "later_last": self.later[-1],
            "earlier": (self.earlier or self.later)[0],
            "time": hour if self.is_hourly else "dt",
            "rows": LIST_ROWS,
            "enough": ENOUGH_REQUESTS,
        }
        with_earlier = values | {"page_views": self._rows("page_views", since, engine)}
        return {
            "site_days": (SiteDay, query_text("site_days", **values)),
            "site_visitors": (Visitors, query_text("site_visitors", **with_earlier)),
            "site_lists": (Listed, query_text("site_lists", **values)),
            "site_errors": (Error, query_text("site_errors", **values)),
            "site_latency": (Latency, query_text("site_latency", **values)),
        }

    def _rows(self, mart: str, first: str, engine: str) -> str:
        """A subquery for the mart's rows of the sites that are shown, each with its `site`."""
        hosts = [quoting_for(engine).text(each.host) for each in self.shown]
        places = " ".join(f"when {host} then {n}" for n, host in enumerate(hosts))
        return (
            f"(select case coalesce(host, '') {places} end as site, m.* "
            f"from {_relation(mart, self.scope.source, engine)} m "
            f"where dt between '{first}' and '{self.days[-1]}' "
            f"and coalesce(host, '') in ({', '.join(hosts)}))"
        )


def choose_sites(project: HasPipeline, statuses: Sequence[Status], scope: Scope) -> Sites | None:
    """None if no site has logs in these days. An unknown host is an error."""
    mart = project.models.get("site_traffic")
    sources = [n for n, each in project.sources.items() if each.is_site]
    sources = sources if mart and mart.is_for_sites else []
    if scope.host and not sources:
        raise SettingsError(
            f"There is no site '{scope.host}', since no source of this project has `role: site`."
        )
    logged = _logged_days(statuses, [scope.source] if scope.source in sources else sources)
    is_wanted = logged and scope.source in (None, *sources)
    sites = _chosen(project, statuses, scope, logged) if is_wanted else None
    if scope.host and not (sites and sites.shown):
        _require_host(project, scope.host)
    return sites


def _chosen(
    project: HasPipeline, statuses: Sequence[Status], scope: Scope, logged: Sequence[str]
) -> Sites:
    # Days that wait for their first build, as today does, would make the range look short.
    first, last = statuses[0]["dt"], (published_days(statuses, "http") or logged)[-1]
    with project.catalog.read() as db:
        kept = load_partitions(db).keys()
    built = frozenset(dt for table, dt in kept if table == "marts.site_traffic")
    partial = frozenset(partial_days(statuses, "http"))
    if date.fromisoformat(last) - date.fromisoformat(first) < LONGEST_PERIOD:
        days = day_range(first, last)
        later, earlier = _compared(_without_partial_end(days, partial), built)
    else:
        days = [status["dt"] for status in statuses if status["dt"] <= last]
        later, earlier = days, []
    hosts, viewed = [], set()
    if present := [dt for dt in days if dt in built]:
        viewed_days = query_text("site_viewed_days", first=min([*days, *earlier]), last=days[-1])
        queries: dict[type, str] = {
            Host: _hosts_query(project, scope, present[0], days[-1]),
            ViewedDay: viewed_days,
        }
        found = fetch_all(project.engine, queries, str)
        hosts, viewed = sorted(found[Host]), {each.dt for each in found[ViewedDay]}
    expected = dict.fromkeys(_OF_VIEWS, viewed) | {"request_traffic": set(built)}
    expired = {
        mart: frozenset(dt for dt in some if (f"marts.{mart}", dt) not in kept)
        for mart, some in expected.items()
    }
    unbuilt = [dt for dt in logged if dt not in built]
    return Sites(scope, hosts, days, later, earlier, built, unbuilt, expired, partial)


def _without_partial_end(days: list[str], partial: frozenset[str]) -> list[str]:
    last_whole = max(set(days) - partial, default=days[-1])
    return [dt for dt in days if dt <= last_whole]


def _compared(days: list[str], built: frozenset[str]) -> tuple[list[str], list[str]]:
    """The range and the period before it. If that is empty, up to a week and the one before."""
    before = min(len(days), date.fromisoformat(days[0]).toordinal() - 1)
    earlier = [shift(days[0], back) for back in range(-before, 0)]
    if not built.isdisjoint(earlier):
        return days, earlier
    # The first day is left out, since logs seldom begin at midnight.
    length = min(7, (len(days) - 1) // 2)
    return days[-length:], days[-2 * length : -length]


def _logged_days(statuses: Sequence[Status], sources: Sequence[str | None]) -> list[str]:
    return [
        status["dt"]
        for status in statuses
        if any(
            each["source"] in sources and (each["rows_landed"] or each["rows_published"])
            for dataset in status["datasets"]
            for each in dataset["sources"]
        )
    ]


def _hosts_query(project: HasPipeline, scope: Scope, first: str, last: str) -> str:
    engine = project.settings.engine
    return query_text(
        "site_hosts",
        site_traffic=_relation("site_traffic", scope.source, engine),
        wanted=quoting_for(engine).text(scope.host) if scope.host else "null",
        first=first,
        last=last,
    )


def _require_host(project: HasPipeline, host: str) -> None:
    """A site with no requests in the range is still a site."""
    sql = _hosts_query(project, Scope(host), str(date.min), str(date.max))
    rows = fetch_all(project.engine, {Host: sql}, str)[Host] if project.has_catalog else []
    if host not in (each.host for each in rows):
        known = [each.host for each in sorted(rows) if each.host and mask(each.host) == each.host]
        nearest = suggest(host, known)
        hint = nearest if nearest.startswith("Did") else suggest(host, known[:MOST_SITES])
        raise SettingsError(f"No site '{host}' has been published. {hint}")


def _relation(mart: str, source: str | None, engine: str) -> str:
    if not source:
        return f"marts.{mart}"
    name = quoting_for(engine).text(source)
    if mart == "site_traffic":
        return f"(\n{query_text('site_traffic_of_source', source=name)})"
    table, more = _OF_SOURCE.get(mart, (mart, ""))
    return f"(select s.*{more and ', '}{more} from marts.{table} s where source = {name})"
