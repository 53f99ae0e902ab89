"""The figures that the report takes from the warehouse: a row type for each file in `queries`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

from logpond.report.health import Status, published_days
from logpond.report.scope import EVERYTHING, Scope
from logpond.warehouse.engine import Engine, HasWarehouse
from logpond.warehouse.tables import REJECTS

QUERIES = Path(__file__).parent / "queries"
# Tables with a row for each URL or line grow with the traffic, so only this many days are read.
RECENT_DAYS = 31
# Evenly spaced on a logarithmic axis, up to ten billion URLs.
CURVE_RANKS = sorted({round(10 ** (step / 16)) for step in range(161)})
_SQL_TYPES = {str: "string", int: "bigint", float: "double"}


class DayTraffic(NamedTuple):
    dt: str
    category: str
    requests: int
    total_bytes: int


class HourTraffic(NamedTuple):
    event_hour: int
    category: str
    requests: int
    total_bytes: int


class RegionTraffic(NamedTuple):
    region: str
    requests: int
    total_bytes: int


class CurvePoint(NamedTuple):
    traffic_rank: int
    cumulative_share: float
    in_head: int


class TopUrl(NamedTuple):
    url: str
    requests: int
    total_bytes: int
    weight: int


class Coverage(NamedTuple):
    dt: str
    label_source: str
    requests: int
    total_bytes: int


class Clicks(NamedTuple):
    split_by: str
    name: str
    exposures: int
    clicks: int


class SearchFunction(NamedTuple):
    function_name: str
    searches: int


class Criterion(NamedTuple):
    function_name: str
    criterion: str
    uses: int


class DayCalls(NamedTuple):
    dt: str
    calls: int
    sides: int
    side_seconds: int


class Reason(NamedTuple):
    source: str
    reason: str
    records: int
    last_seen: str


class Example(NamedTuple):
    source: str
    reason: str
    place: int
    file: str
    line_no: int
    excerpt: str


# Each query's row type, and the dataset whose published days it reads. None is for rejects.
PARTS: dict[str, tuple[type, str | None]] = {
    "days": (DayTraffic, "http"),
    "hours": (HourTraffic, "http"),
    "regions": (RegionTraffic, "http"),
    "curve": (CurvePoint, "http"),
    "top_urls": (TopUrl, "http"),
    "coverage": (Coverage, "http"),
    "clicks": (Clicks, "user_action"),
    "searches": (SearchFunction, "search"),
    "criteria": (Criterion, "search"),
    "calls": (DayCalls, "call"),
    "reasons": (Reason, None),
    "examples": (Example, None),
}

Figures = dict[str, list[Any]]
# A row type, and the SQL that gives its rows.
Query = tuple[type, str]


def fetch_figures(
    project: HasWarehouse,
    statuses: Sequence[Status],
    clean: Callable[[str], str],
    scope: Scope = EVERYTHING,
    more: Mapping[str, Query] | None = None,
) -> Figures:
    """Each query's rows by its name. What the catalog knows to be empty is not asked for."""
    with_rejects = [status["dt"] for status in statuses if status["rejected"]]
    queries = dict(more or {})
    for name, (row_type, dataset) in PARTS.items():
        if dataset and not _is_within(scope, dataset, project):
            continue
        if days := published_days(statuses, dataset) if dataset else with_rejects:
            sql = query_text(
                name,
                first=days[0],
                recent=days[-RECENT_DAYS:][0],
                last=days[-1],
                by=project.settings.ranking.by,
                ranks=", ".join(map(str, CURVE_RANKS)),
                scope=scope.conditions(REJECTS, project.settings.engine),
            )
            queries[name] = row_type, sql
    found = fetch_all(project.engine, dict(queries.values()), clean) if queries else {}
    fetched = {name: sorted(found[row_type]) for name, (row_type, _) in queries.items()}
    return {name: [] for name in PARTS} | fetched


def query_text(name: str, /, **values: object) -> str:
    return (QUERIES / f"{name}.sql").read_text(encoding="utf-8").format(**values)


def _is_within(scope: Scope, dataset: str, project: HasWarehouse) -> bool:
    """These marts have no host or source, so they fit only a source that alone feeds them."""
    feeding = [name for name, each in project.sources.items() if each.format.dataset == dataset]
    return not scope.given or (not scope.host and feeding == [scope.source])


def fetch_all(
    engine: Engine, queries: Mapping[type, str], clean: Callable[[str], str]
) -> dict[type, list[Any]]:
    """Each query's rows, in no order. Text goes through `clean`, and NULL is "" or 0.

    A number that may be None is that instead, as it is for NaN and infinity.

    They are asked as one. A query costs seconds on Hive however little it returns, and one query
    sees one moment of the warehouse. A row type's annotations name its query's columns.
    """
    found: dict[type, list[Any]] = {row_type: [] for row_type in queries}
    row_types = list(queries)
    layouts = [dict(_slots(row_type)) for row_type in row_types]
    slots = sorted({slot for layout in layouts for slot in layout}, key=str)
    sql = "\nunion all\n".join(
        _select(part, layouts[part], slots, query) for part, query in enumerate(queries.values())
    )
    with engine.query(sql) as result:
        for part, *values in result.rows:
            cells = dict(zip(slots, values, strict=True))
            kinds = row_types[part].__annotations__
            fields = {
                name: _value(cells[slot], kinds[name], clean)
                for slot, name in layouts[part].items()
            }
            found[row_types[part]].append(row_types[part](**fields))
    return found


def _value(cell: Any, kind: Any, clean: Callable[[str], str]) -> object:
    if kind is str:
        return clean(cell or "")
    if kind in _SQL_TYPES:
        return kind(cell or 0)
    return cell if cell is not None and isfinite(cell) else None


def _slots(row_type: type) -> Iterator[tuple[tuple[type, int], str]]:
    """The shared column that each field travels in: the first of its type, the second, and on."""
    for kind in _SQL_TYPES:
        names = [n for n, each in row_type.__annotations__.items() if each in (kind, kind | None)]
        yield from (((kind, place), name) for place, name in enumerate(names))


def _select(
    part: int, layout: Mapping[tuple[type, int], str], slots: list[tuple[type, int]], query: str
) -> str:
    columns = ", ".join(
        f"cast({layout.get((kind, place), 'null')} as {_SQL_TYPES[kind]}) "
        f"as {_SQL_TYPES[kind]}_{place}"
        for kind, place in slots
    )
    return f"select {part} as part_no, {columns}\nfrom (\n{query}\n) part_{part}"
