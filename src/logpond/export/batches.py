"""A table's rows as Arrow batches, read from its Parquet files, which every engine has."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from logpond.base.errors import EngineError
from logpond.catalog.partitions import DataFile, Partition, load_moves
from logpond.storage.warehouse_files import move_what_is_there
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.parquet import schema_of
from logpond.warehouse.tables import Table

ROWS_PER_BATCH = 5000
READ_BUFFER_BYTES = 1024**2


def stored_schema(table: Table) -> pa.Schema:
    return schema_of(table).to_frame().to_arrow().schema


def day_schema(table: Table) -> pa.Schema:
    return stored_schema(table).insert(0, pa.field("dt", pa.large_string()))


def place_files(project: HasWarehouse) -> None:
    """A publish that was killed may have committed files that it had not yet moved into place."""
    project.require_readable_warehouse()
    with project.catalog.read() as db:
        moves = load_moves(db)
    move_what_is_there(project.storage, moves)


def partition_batches(
    project: HasWarehouse, table: Table, partition: Partition
) -> Iterator[pa.RecordBatch]:
    schema, day = stored_schema(table), pa.scalar(partition.dt, pa.large_string())
    for file in partition.files:
        with _reading(project, partition, file) as local:
            for batch in file_batches(local, schema):
                yield batch.add_column(0, "dt", pa.repeat(day, len(batch)))


def row_counts(project: HasWarehouse, partition: Partition) -> Iterator[int]:
    """How many rows each file has, from its footer."""
    for file in partition.files:
        with _reading(project, partition, file) as local:
            yield pq.read_metadata(local).num_rows


def file_batches(path: Path, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """With exactly the columns of `schema`. Those that an older file lacks are NULL."""
    # Hive and Spark write timestamps as INT96.
    with pq.ParquetFile(
        path, buffer_size=READ_BUFFER_BYTES, pre_buffer=False, coerce_int96_timestamp_unit="us"
    ) as file:
        for batch in file.iter_batches(ROWS_PER_BATCH, use_threads=False):
            stored = dict(zip(batch.schema.names, batch.columns, strict=True))
            absent = pa.nulls(len(batch))
            columns = [stored.get(field.name, absent).cast(field.type) for field in schema]
            yield pa.record_batch(columns, schema=schema)


def rows_of(batch: pa.RecordBatch) -> Iterator[tuple[object, ...]]:
    return zip(*(column.to_pylist() for column in batch.columns), strict=True)


@contextmanager
def _reading(project: HasWarehouse, partition: Partition, file: DataFile) -> Iterator[Path]:
    try:
        with project.storage.reading(partition.path_of(file)) as local:
            yield local
    except (OSError, pa.ArrowException) as error:
        raise EngineError(
            f"The warehouse's {partition.path_of(file)} cannot be read: {error}. If that happens "
            f"again, build the day anew with `logpond run --date {partition.dt}`."
        ) from None
