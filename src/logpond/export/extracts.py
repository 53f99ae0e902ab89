"""The rows of a table or a view over some days, to be read once or more."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, count, islice
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.parquet as pq

from logpond.base.errors import SettingsError, suggest
from logpond.catalog.partitions import Partition, load_partitions
from logpond.export.batches import (
    ROWS_PER_BATCH,
    day_schema,
    file_batches,
    partition_batches,
    place_files,
    row_counts,
)
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.tables import Table
from logpond.warehouse.views import render_views

# How the name of a view's period column ends, and how much of a day's spelling that period has.
_PERIODS = {"dt": 10, "month": 7, "year": 4}


class Extract(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def schema(self) -> pa.Schema: ...

    def has_over(self, rows: int) -> bool:
        """Answered without reading all of a large table."""

    def batches(self) -> Iterator[pa.RecordBatch]: ...


def open_extract(
    project: HasWarehouse, given: str, days: Sequence[str] | None, spool: Path
) -> Extract:
    """`days` is a range, in order. `spool` is a folder that lasts as long as the extract."""
    name = given.lower().removeprefix("marts.")
    tables = {key.removeprefix("marts."): table for key, table in project.tables.items()}
    if table := tables.get(name):
        with project.catalog.read() as db:
            partitions = load_partitions(db, days).values()
        place_files(project)
        own = [partition for partition in partitions if partition.table_name == table.qualified]
        return _TableExtract(project, table, own)
    if name not in (views := render_views(project.settings)):
        raise SettingsError(f"There is no table '{given}'. {suggest(name, [*tables, *views])}")
    condition = f" where {_within(project, name, days)}" if days else ""
    return _ViewExtract(project, name, f"marts.{name}{condition}", spool)


@dataclass(frozen=True)
class _TableExtract:
    project: HasWarehouse
    table: Table
    partitions: list[Partition]

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def schema(self) -> pa.Schema:
        return day_schema(self.table)

    def has_over(self, rows: int) -> bool:
        counts = (n for each in self.partitions for n in row_counts(self.project, each))
        return any(total > rows for total in accumulate(counts))

    def batches(self) -> Iterator[pa.RecordBatch]:
        for partition in self.partitions:
            yield from partition_batches(self.project, self.table, partition)


@dataclass(frozen=True)
class _ViewExtract:
    """A view declares no types, and its first rows may be NULL. So its rows wait on disk."""

    project: HasWarehouse
    name: str
    source: str
    spool: Path

    @cached_property
    def schema(self) -> pa.Schema:
        schemas = [pq.read_schema(piece) for piece in self._pieces]
        seen = pa.unify_schemas(schemas, promote_options="permissive")
        marts = (table for table in self.project.tables.values() if table.schema == "marts")
        namesakes = {field.name: field for table in marts for field in day_schema(table)}
        return pa.schema(
            namesakes.get(field.name, field.with_type(pa.string()))
            if pa.types.is_null(field.type)
            else field
            for field in seen
        )

    def has_over(self, rows: int) -> bool:
        with self.project.engine.query(f"select count(*) as n from {self.source}") as result:
            return bool(next(result.rows)[0] > rows)

    def batches(self) -> Iterator[pa.RecordBatch]:
        for piece in self._pieces:
            yield from file_batches(piece, self.schema)

    @cached_property
    def _pieces(self) -> list[Path]:
        pieces = []
        with self.project.engine.query(f"select * from {self.source}") as result:
            for number in count():
                rows = list(islice(result.rows, ROWS_PER_BATCH))
                columns = {n: _array([r[i] for r in rows]) for i, n in enumerate(result.columns)}
                pieces.append(self.spool / f"{number}.piece")
                pq.write_table(pa.table(columns), pieces[-1])
                if len(rows) < ROWS_PER_BATCH:
                    break
        return pieces


def _array(values: list[Any]) -> pa.Array:
    """Engines differ on whether arithmetic gives decimals, which the warehouse does not have."""
    array = pa.array(values)
    return array.cast(pa.float64()) if pa.types.is_decimal(array.type) else array


def _within(project: HasWarehouse, view: str, days: Sequence[str]) -> str:
    """The condition for the days, months or years that the range touches."""
    with project.engine.query(f"select * from marts.{view} limit 0") as result:
        columns = result.columns
    for ending, length in _PERIODS.items():
        for column in columns:
            if column.rpartition("_")[2] == ending:
                first, last = days[0][:length], days[-1][:length]
                return f"cast({column} as string) between '{first}' and '{last}'"
    raise SettingsError(f"{view} has no day, month or year to choose by. Leave out the dates.")
