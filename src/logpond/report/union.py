"""Asking many small queries as one.

A query costs seconds on Hive however little it returns, and one query sees one moment of the
warehouse. A row type's annotations name the columns that its query returns.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from logpond.warehouse.engine import Engine

_SQL_TYPES = {str: "string", int: "bigint", float: "double"}


def fetch_all(
    engine: Engine, queries: Mapping[type, str], clean: Callable[[str], str]
) -> dict[type, list[Any]]:
    """Each query's rows, in no order. Text goes through `clean`, and NULL is "" or 0."""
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
