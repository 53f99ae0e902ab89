"""Writing a table's rows as Parquet that every engine reads alike."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

import polars as pl

from logpond.config.datasets import ColumnType
from logpond.warehouse.tables import Table

TYPES: dict[ColumnType, pl.DataType] = {
    "string": pl.String(),
    "int": pl.Int32(),
    "bigint": pl.Int64(),
    "double": pl.Float64(),
    "boolean": pl.Boolean(),
    "timestamp": pl.Datetime("us"),
}


def schema_of(table: Table) -> pl.Schema:
    return pl.Schema({column.name: TYPES[column.type] for column in table.columns})


def frame_of(table: Table, rows: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    rows = list(rows)
    columns = {name: [row[name] for row in rows] for name in table.column_names}
    return pl.DataFrame(columns, schema=schema_of(table))


def new_file_name() -> str:
    """A name that is never used twice, so that no reader or cache can confuse two files."""
    return f"{uuid4().hex}.parquet"


def write_frame(frame: pl.DataFrame, folder: Path) -> str:
    name = new_file_name()
    frame.write_parquet(folder / name, compression="snappy")
    return name


def copy_without(original: Path, unwanted: pl.Expr, copy: Path) -> int:
    """Stream a file's other rows to `copy` and count them. No rows leave no file."""
    rows = pl.scan_parquet(original, glob=False, hive_partitioning=False)
    rows.remove(unwanted).sink_parquet(copy, compression="zstd", compression_level=1)
    kept: int = pl.scan_parquet(copy, glob=False).select(pl.len()).collect().item()
    if not kept:
        copy.unlink()
    return kept
