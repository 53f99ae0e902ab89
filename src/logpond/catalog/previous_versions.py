"""The published versions that a build has replaced, and that a rollback can put back."""

import time
from collections.abc import Collection, Iterable
from datetime import timedelta

from sqlalchemy import Connection, func, select

from logpond.catalog.database import Record, put, remove, rows_in
from logpond.catalog.days import Publication
from logpond.catalog.partitions import Partition, PartitionKey
from logpond.catalog.schema import previous_versions, tallies


class PreviousVersion(Record):
    dataset: str
    dt: str
    # The build that replaced it.
    replaced_by: int
    replaced_at: float
    publication: Publication
    # Each mart that the build replaced. None if it had no rows before.
    partitions: dict[str, Partition | None]

    @property
    def folders(self) -> list[str]:
        return [partition.folder for partition in self.partitions.values() if partition]


def holds_withdrawn_lines(db: Connection, version: PreviousVersion) -> bool:
    """Whether it was built from a file that has been withdrawn since."""
    old = version.publication
    query = select(func.sum(tallies.c.withdrawn)).filter_by(dataset=version.dataset, dt=version.dt)
    if old.last_file_id is not None:
        query = query.where(tallies.c.file_id <= old.last_file_id)
    return (db.scalar(query) or 0) > sum(audit.withdrawn for audit in old.audit)


def load_previous(db: Connection, dts: Iterable[str] | None = None) -> list[PreviousVersion]:
    """A day's versions come oldest first."""
    query = select(previous_versions).order_by(previous_versions.c.replaced_by)
    return [PreviousVersion(**row) for row in rows_in(db, query, previous_versions.c.dt, dts)]


def save_previous(db: Connection, versions: Iterable[PreviousVersion]) -> None:
    put(db, previous_versions, [each.stored() for each in versions])


def remove_previous(db: Connection, versions: Iterable[PreviousVersion]) -> None:
    remove(db, previous_versions, [each.stored() for each in versions])


def expire_previous(db: Connection, kept_for: timedelta) -> None:
    is_over = previous_versions.c.replaced_at <= time.time() - kept_for.total_seconds()
    db.execute(previous_versions.delete().where(is_over))


def drop_from_previous(db: Connection, keys: Collection[PartitionKey]) -> None:
    """These partitions are deleted for good, so no rollback may put an older version there."""
    for version in load_previous(db, (dt for _, dt in keys)):
        gone = {table: None for table in version.partitions if (table, version.dt) in keys}
        if gone:
            save_previous(db, [version.changed(partitions=version.partitions | gone)])
