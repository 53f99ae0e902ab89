"""Writing a table's rows as Parquet that every engine reads alike."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

import polars as pl

from logpond.config.polars_types import TYPES
from logpond.warehouse.tables import Table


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
    columns = _scan(original).collect_schema().names()
    _sink(_scan(original, unwanted).remove(unwanted).select(columns), copy)
    kept: int = _scan(copy).select(pl.len()).collect().item()
    if not kept:
        copy.unlink()
    return kept


def copy_as_source(original: Path, source: str, copy: Path) -> None:
    _sink(_scan(original).with_columns(source=pl.lit(source)), copy)


def lines_where(landed: Path, wanted: pl.Expr) -> list[tuple[int, int]]:
    return _scan(landed, wanted).filter(wanted).select("file_id", "line_no").collect().rows()


def concatenate(files: list[Path], folder: Path) -> str:
    name = new_file_name()
    _sink(_scan(files), folder / name)
    return name


def is_readable(path: Path) -> bool:
    """Whether every value can be decoded. A file that cannot be opened at all is an error."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with path.open("rb") as content:
        try:
            file = pq.ParquetFile(content, page_checksum_verification=True)
            rows = 0
            for batch in file.iter_batches():
                batch.validate(full=True)
                rows += len(batch)
        except (pa.ArrowException, OSError):
            return False
        return bool(rows == file.metadata.num_rows)


def _scan(files: Path | list[Path], condition: pl.Expr | None = None) -> pl.LazyFrame:
    """A column that `condition` needs, and that was added after the file was written, is NULL."""
    rows = pl.scan_parquet(files, glob=False, hive_partitioning=False)
    needed = set() if condition is None else set(condition.meta.root_names())
    absent = needed - set(rows.collect_schema().names())
    return rows.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)


def _sink(rows: pl.LazyFrame, file: Path) -> None:
    rows.sink_parquet(file, compression="zstd", compression_level=1)
