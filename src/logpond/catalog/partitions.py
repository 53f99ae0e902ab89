"""Which files make up each partition, and what storage and the engine have yet to catch up on."""

import time
from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, select

from logpond.catalog.database import Record, insert, put, remove, rows_in
from logpond.catalog.schema import partitions, pending_moves, pending_pointers, replaced_folders

# A table's qualified name and a day.
PartitionKey = tuple[str, str]


class DataFile(Record):
    name: str
    # Files with the same layout have the same columns, and can be read as one.
    layout: str
    # Landed files say whose rows they hold, so that a rewrite can pass over the others.
    source: str | None = None
    file_ids: tuple[int, int] | None = None
    # And how many, so that finding the small ones never means opening any.
    rows: int = 0
    merged: bool = False
    # Of its bytes, where the file system keeps none.
    checksum: str | None = None


class StagedFile(Record):
    """A data file that waits in storage for a transaction to adopt it."""

    table_name: str
    dt: str
    path: str
    file: DataFile
    # Of its landed rows, leaving out those that are ahead of the clock.
    newest_event: float | None = None


class Partition(Record):
    table_name: str
    dt: str
    folder: str
    files: tuple[DataFile, ...]

    @property
    def key(self) -> PartitionKey:
        return self.table_name, self.dt

    def path_of(self, file: DataFile) -> str:
        return f"{self.folder}/{file.name}"


def load_partitions(
    db: Connection, dts: Iterable[str] | None = None
) -> dict[PartitionKey, Partition]:
    query = select(partitions).order_by(partitions.c.table_name, partitions.c.dt)
    loaded = (Partition(**row) for row in rows_in(db, query, partitions.c.dt, dts))
    return {partition.key: partition for partition in loaded}


def save_partitions(
    db: Connection,
    before: Mapping[PartitionKey, Partition],
    after: Mapping[PartitionKey, Partition | None],
    moves: Mapping[str, str],
) -> None:
    """Record new versions of partitions (None drops one), with the work that must follow."""
    keys = [{"table_name": table, "dt": dt} for table, dt in after]
    remove(db, partitions, keys)
    insert(db, partitions, [partition.stored() for partition in after.values() if partition])
    insert(db, pending_moves, [{"staged": old, "target": new} for old, new in moves.items()])
    put(db, pending_pointers, keys)
    replaced = [
        old.model_dump(exclude={"files"}) | {"replaced_at": time.time()}
        for key, new in after.items()
        if (old := before.get(key)) and (new is None or new.folder != old.folder)
    ]
    insert(db, replaced_folders, replaced)


def load_moves(db: Connection) -> dict[str, str]:
    in_order = select(pending_moves).order_by(pending_moves.c.move_id)
    return {row.staged: row.target for row in db.execute(in_order)}


def load_replaced(db: Connection) -> set[str]:
    """The folders of the replaced versions that are still kept."""
    return set(db.scalars(select(replaced_folders.c.folder)))
