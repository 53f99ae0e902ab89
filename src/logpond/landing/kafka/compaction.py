"""Merging the small files that frequent landings leave, while their day is still growing.

A merge gives the day a new folder, and on HDFS that copies its other files. So the more files a
day has, the more small ones it waits for: landing every minute makes about 17 merges a day.
"""

from collections.abc import Collection, Sequence

from logpond.base.days import shift
from logpond.catalog.leases import Lease
from logpond.catalog.partitions import DataFile
from logpond.config.project import Source
from logpond.warehouse.change import Change
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.tables import REJECTS

SMALL_ROWS = 250_000
FEWEST_TO_MERGE = 10
MOST_TO_MERGE = 120


def compact(project: HasWarehouse, warehouse: Lease, source: Source, dts: Collection[str]) -> None:
    """Merge where it is due on these days, and on those before them that the stream has left."""
    days = {*dts, *(shift(dt, -1) for dt in dts)}
    change, is_due = Change(project, warehouse, days), False
    for name in (f"landed.{source.format.dataset}", REJECTS.qualified):
        for partition in filter(None, (change.partition(name, dt) for dt in days)):
            own = [file for file in partition.files if file.source == source.name]
            layout = project.tables[name].layout
            if small := due_to_merge(own, layout, is_growing=partition.dt in dts):
                change.merge(partition, [small])
                is_due = True
    if is_due:
        with change.commit():
            pass


def due_to_merge(files: Sequence[DataFile], layout: str, *, is_growing: bool) -> list[DataFile]:
    """A merged file is left alone, so that each row is written again at most once."""
    small = [f for f in files if f.rows < SMALL_ROWS and f.layout == layout and not f.merged]
    patience = FEWEST_TO_MERGE * (1 + (len(files) - len(small)) * is_growing)
    return small if len(small) >= min(patience, MOST_TO_MERGE) else []
