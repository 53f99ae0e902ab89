"""Merging the small files that frequent landings leave. Each row is written again at most once.

A merge gives the day a new folder, and on HDFS that copies its other files. So the more files a
day has, the more small ones it waits for: landing every minute makes about 17 merges a day.
"""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from uuid import uuid4

import polars as pl

from logpond.catalog.leases import Lease
from logpond.catalog.partitions import DataFile, Partition, StagedFile
from logpond.days import shift
from logpond.project import Project, Source
from logpond.warehouse.change import Change
from logpond.warehouse.parquet import new_file_name
from logpond.warehouse.storage import Storage
from logpond.warehouse.tables import REJECTS

SMALL = "small-"
SMALL_ROWS = 250_000
FEWEST_TO_MERGE = 10
MOST_TO_MERGE = 120


def marked_if_small(staged: StagedFile, rows: int) -> StagedFile:
    """The name says it, so that finding the small files never means opening any."""
    if rows >= SMALL_ROWS:
        return staged
    return staged.changed(file=staged.file.changed(name=SMALL + staged.file.name))


def compact(
    project: Project, warehouse: Lease, source: Source, dts: Collection[str], staging: str
) -> None:
    """Merge where it is due on these days, and on those before them that the stream has left."""
    days = {*dts, *(shift(dt, -1) for dt in dts)}
    change, is_due = Change(project, warehouse, days), False
    for name in (f"landed.{source.format.dataset}", REJECTS.qualified):
        for partition in filter(None, (change.partition(name, dt) for dt in days)):
            own = [file for file in partition.files if file.source == source.name]
            layout = project.tables[name].layout
            if small := due_to_merge(own, layout, is_growing=partition.dt in dts):
                files = _merged(project.storage, partition, small, f"{staging}/{uuid4().hex}")
                change.replace(name, partition.dt, files)
                is_due = True
    if is_due:
        with change.commit():
            pass


def due_to_merge(files: Sequence[DataFile], layout: str, *, is_growing: bool) -> list[DataFile]:
    small = [file for file in files if file.name.startswith(SMALL) and file.layout == layout]
    patience = FEWEST_TO_MERGE * (1 + (len(files) - len(small)) * is_growing)
    return small if len(small) >= min(patience, MOST_TO_MERGE) else []


def _merged(
    storage: Storage, partition: Partition, small: Sequence[DataFile], folder: str
) -> list[StagedFile]:
    file_ids = [file_id for file in small for file_id in file.file_ids or ()]
    files = [small[0].changed(name=new_file_name(), file_ids=(min(file_ids), max(file_ids)))]
    with storage.writing(folder) as local, ExitStack() as reading:
        paths = [reading.enter_context(storage.reading(partition.path_of(each))) for each in small]
        rows = pl.scan_parquet(paths, glob=False, hive_partitioning=False)
        rows.sink_parquet(local / files[0].name, compression="zstd", compression_level=1)
    for file in partition.files:
        if file not in small:
            # Names are never used twice, but another source's small file must keep its mark.
            files.append(file.changed(name=SMALL * file.name.startswith(SMALL) + new_file_name()))
            storage.copy(partition.path_of(file), f"{folder}/{files[-1].name}")
    where = {"table_name": partition.table_name, "dt": partition.dt}
    return [StagedFile(**where, path=f"{folder}/{file.name}", file=file) for file in files]
