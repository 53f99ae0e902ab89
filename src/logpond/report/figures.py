"""The figures that the report takes from the warehouse: a row type for each file in `queries`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from logpond.report.health import Status, published_days
from logpond.warehouse.engine import Engine, HasWarehouse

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


def fetch_figures(
    project: HasWarehouse, statuses: Sequence[Status], clean: Callable[[str], str]
) -> Figures:
    """Each query's rows by its name. What the catalog knows to be empty is not asked for."""
    with_rejects = [status["dt"] for status in statuses if status["rejected"]]
    queries = {}
    for name, (row_type, dataset) in PARTS.items():
        if days := published_days(statuses, dataset) if dataset else with_rejects:
            queries[row_type] = (
                (QUERIES / f"{name}.sql")
                .read_text(encoding="utf-8")
                .format(
                    first=days[0],
                    recent=days[-RECENT_DAYS:][0],
                    last=days[-1],
                    by=project.settings.ranking.by,
                    ranks=", ".join(map(str, CURVE_RANKS)),
                )
            )
    found = fetch_all(project.engine, queries, clean) if queries else {}
    return {name: sorted(found.get(row_type, [])) for name, (row_type, _) in PARTS.items()}


def fetch_all(
    engine: Engine, queries: Mapping[type, str], clean: Callable[[str], str]
) -> dict[type, list[Any]]:
    """Each query's rows, in no order. Text goes through `clean`, and NULL is "" or 0.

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
            fields = {
                name: clean(cells[slot] or "") if slot[0] is str else slot[0](cells[slot] or 0)
                for slot, name in layouts[part].items()
            }
            found[row_types[part]].append(row_types[part](**fields))
    return found


def _slots(row_type: type) -> Iterator[tuple[tuple[type, int], str]]:
    """The shared column that each field travels in: the first of its type, the second, and on."""
    for kind in _SQL_TYPES:
        names = [name for name, each in row_type.__annotations__.items() if each is kind]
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
