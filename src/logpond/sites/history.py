"""The published traffic of the days before a build's, for the checks on jumps."""

from collections.abc import Iterator

import polars as pl

from logpond.base.days import shift
from logpond.catalog.builds import Build
from logpond.catalog.partitions import load_partitions
from logpond.pipeline.pinning import DAYS_OF_HISTORY
from logpond.pipeline.plugins import input_table
from logpond.storage.warehouse_files import missing_files
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.parquet import is_readable

HISTORY = input_table(
    "site_history", "dt", "host", requests="bigint", robot_requests="bigint", server_errors="bigint"
)


def earlier_traffic(project: HasWarehouse, build: Build) -> Iterator[pl.DataFrame]:
    """A lost or damaged file is the doctor's to report, and must not hold other days up."""
    own = {day.dt for day in build.days if day.dataset == "http"}
    before = {shift(dt, -back - 1) for dt in own for back in range(DAYS_OF_HISTORY)} - own
    with project.catalog.read() as db:
        partitions = load_partitions(db, before).values()
    days = {
        partition.path_of(file): partition.dt
        for partition in partitions
        if partition.table_name == "marts.site_traffic"
        for file in partition.files
    }
    for path in sorted(days.keys() - missing_files(project.storage, days)):
        with project.storage.reading(path) as local:
            if is_readable(local):
                rows = pl.read_parquet(local, glob=False, hive_partitioning=False)
                yield rows.with_columns(dt=pl.lit(days[path]))
