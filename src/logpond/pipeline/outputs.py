"""What dbt wrote for a build."""

from pathlib import Path

import polars as pl

from logpond.base.errors import EngineError
from logpond.catalog.builds import Build
from logpond.storage.warehouse_files import Storage
from logpond.warehouse.parquet import schema_of
from logpond.warehouse.tables import Table

MOST_ROWS_READ = 5_000_000


def built_files(storage: Storage, build: Build, table: Table) -> dict[str, list[str]]:
    """The paths of a model's files, by day."""
    folder = f"{build.tables_folder}/{table.name}"
    return {
        partition.removeprefix("dt="): [
            f"{folder}/{partition}/{name}"
            for name in storage.names(f"{folder}/{partition}")
            if not name.startswith((".", "_"))
        ]
        for partition in storage.names(folder)
        if partition.startswith("dt=")
    }


def read_built(storage: Storage, build: Build, table: Table) -> pl.DataFrame:
    """A small model, whole."""
    schema = pl.Schema({"dt": pl.String(), **schema_of(table)})
    if not (by_day := built_files(storage, build, table)):
        return pl.DataFrame(schema=schema)
    folder = f"{build.tables_folder}/{table.name}"
    with storage.reading(folder) as local:
        days = {
            str(local / Path(path).relative_to(folder)): dt
            for dt, paths in by_day.items()
            for path in paths
        }
        rows = pl.scan_parquet(
            list(days), glob=False, hive_partitioning=False, include_file_paths="dt"
        )
        if rows.select(pl.len()).collect().item() > MOST_ROWS_READ:
            raise EngineError(
                f"{table.name} has over {MOST_ROWS_READ:,} rows, too many to check as a data "
                "frame. Sum it up in a measures model, and check that."
            )
        return rows.with_columns(pl.col("dt").replace_strict(days)).select(schema.names()).collect()
