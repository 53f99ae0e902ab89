"""Merging the small files that frequent landings leave in a day."""

from collections import defaultdict
from datetime import datetime

from logpond.base.batching import batched
from logpond.base.progress import SILENT, Progress
from logpond.catalog.database import HasCatalog
from logpond.catalog.partitions import DataFile, Partition, load_partitions
from logpond.pipeline.selection import settled_at
from logpond.warehouse.change import change_warehouse
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import add_partitions

SMALL_ROWS = 1_000_000
MERGED_ROWS = 5_000_000
# A merge gives the day a new folder, which on HDFS copies its large files too.
FEWEST_SAVED = 4


def merges_of(partition: Partition) -> list[list[DataFile]]:
    """The groups of files to merge. A file holds one source's rows, with one set of columns."""
    alike = defaultdict(list)
    for file in partition.files:
        if file.source and file.rows < SMALL_ROWS:
            alike[file.source, file.layout].append(file)
    batches = (batched(files, lambda file: file.rows, MERGED_ROWS) for files in alike.values())
    groups = [group for some in batches for group in some if len(group) > 1]
    return groups if sum(len(group) - 1 for group in groups) >= FEWEST_SAVED else []


def plan_compaction(project: HasCatalog, now: datetime) -> list[Partition]:
    """The settled days' landed partitions that have files to merge."""
    with project.catalog.read() as db:
        partitions = load_partitions(db).values()
    return [each for each in partitions if merges_of(each) and now >= settled_at(project, each.dt)]


def compact(project: HasWarehouse, now: datetime, progress: Progress = SILENT) -> list[Partition]:
    """The rows stay the same, so no day becomes stale."""
    if due := plan_compaction(project, now):
        with progress.step("Merging small files", len(due)) as advance:
            for planned in due:
                with change_warehouse(project, [planned.dt]) as change:
                    if (current := change.partition(*planned.key)) and (
                        groups := merges_of(current)
                    ):
                        change.merge(current, groups)
                        with change.commit():
                            pass
                advance(1)
    add_partitions(project)
    return due
