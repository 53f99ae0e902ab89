"""DuckDB views that show Parquet files as Logpond's tables."""

import glob
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from logpond.catalog.partitions import Partition
from logpond.config.datasets import Column
from logpond.warehouse.day_files import day_files_query
from logpond.warehouse.quoting import identifier, literal
from logpond.warehouse.tables import Table

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

UNREADABLE = "The warehouse cannot be read"


def create_view(
    db: "DuckDBPyConnection", name: str, table: Table, partitions: Sequence[Partition], root: Path
) -> None:
    """A day whose files cannot be opened fails the queries that need it, and no others."""
    import duckdb

    try:
        db.execute(f"create or replace view {name} as {_scan(table, partitions, root)}")
    except duckdb.Error:
        whole, failing = [], []
        for partition in partitions:
            try:
                db.execute(f"describe {_scan(table, [partition], root)}")
                whole.append(partition)
            except duckdb.Error as error:
                failing.append(_failing_day(table, partition.dt, str(error).splitlines()[0]))
        days = " union all ".join([_scan(table, whole, root), *failing])
        db.execute(f"create or replace view {name} as {days}")


def declared_columns(table: Table, scans: Iterable[str]) -> str:
    """A query for the rows of all the scans. Columns that older files lack are NULL."""
    types = {f'"{column.name}"': column.type for column in (Column(name="dt"), *table.columns)}
    empty = ", ".join(f"null::{kind} as {name}" for name, kind in types.items())
    union = " union all by name ".join([f"select {empty} where false", *scans])
    return f"select {', '.join(types)} from ({union})"


def view_name(table: Table) -> str:
    return f"{table.schema}.{identifier(table.name, 'duckdb')}"


def unreadable(cause: str) -> str:
    return f"{UNREADABLE}: {cause}\n`logpond doctor` says how to fix it."


def _scan(table: Table, partitions: Iterable[Partition], root: Path) -> str:
    """A query for exactly these files."""
    by_layout = defaultdict(list)
    for partition in partitions:
        for file in partition.files:
            path = glob.escape(str(root / partition.path_of(file)))
            by_layout[file.layout].append(literal(path, "duckdb"))
    scans = (day_files_query(f"[{', '.join(files)}]", root) for files in by_layout.values())
    return declared_columns(table, scans)


def _failing_day(table: Table, dt: str, cause: str) -> str:
    """Every column fails too, or a filter on one would find it NULL and leave the day out."""
    failure = f"error({literal(unreadable(cause), 'duckdb')})"
    columns = ", ".join(f"{failure}::{column.type}" for column in table.columns)
    return f"select {literal(dt, 'duckdb')}, {columns} where {failure}"
