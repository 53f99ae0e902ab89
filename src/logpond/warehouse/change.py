"""The one way that partitions and day states change: stage files, commit, then move them in."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from itertools import filterfalse
from uuid import uuid4

import polars as pl
from sqlalchemy import Connection

from logpond.catalog import schema
from logpond.catalog.database import remove
from logpond.catalog.days import Day, DayKey, load_days, save_days
from logpond.catalog.leases import Lease
from logpond.catalog.partitions import (
    DataFile,
    Partition,
    PartitionKey,
    StagedFile,
    load_partitions,
    save_partitions,
)
from logpond.storage.warehouse_files import has_changed
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.parquet import (
    concatenate,
    copy_as_source,
    copy_without,
    frame_of,
    lines_where,
    new_file_name,
    write_frame,
)
from logpond.warehouse.sync import STAGING, finish_moves, hold_warehouse
from logpond.warehouse.tables import DAY_STATUS, LOAD_AUDIT

FileTest = Callable[[DataFile], bool]


def holding(file_ids: Iterable[int]) -> FileTest:
    """Whether a landed file may hold rows of these source files."""
    ordered = sorted(file_ids)

    def may_hold(file: DataFile) -> bool:
        low, high = file.file_ids or (0, max(ordered, default=0))
        return bisect_left(ordered, low) < bisect_left(ordered, high + 1)

    return may_hold


@contextmanager
def change_warehouse(project: HasWarehouse, dts: Iterable[str]) -> Iterator["Change"]:
    """Prepare a change to these days. Nobody else changes any day until the block ends."""
    with hold_warehouse(project) as held:
        yield Change(project, held, set(dts))


class Change:
    """Edit `days` and the partitions freely. Nothing shows until `commit`."""

    def __init__(self, project: HasWarehouse, held: Lease, dts: set[str]) -> None:
        self._project = project
        self._held = held
        self._dts = dts
        self._staging = f"{STAGING}/change-{uuid4().hex}"
        with project.catalog.read() as db:
            self._days_before = load_days(db, dts)
            self._before = load_partitions(db, dts)
        self.days: dict[DayKey, Day] = dict(self._days_before)
        self._after: dict[PartitionKey, Partition | None] = {}
        self._moves: dict[str, str] = {}

    def partition(self, table: str, dt: str) -> Partition | None:
        return self._after.get((table, dt), self._before.get((table, dt)))

    def append(self, staged: StagedFile) -> None:
        file = staged.file
        if file.checksum is None:
            file = file.changed(checksum=self._project.storage.checksum(staged.path))
        self._moves[staged.path] = self._list(staged.table_name, staged.dt, file)

    def _list(self, table: str, dt: str, file: DataFile) -> str:
        """Add a file to a partition's list, and return its path there."""
        partition = self.partition(table, dt) or Partition(
            table_name=table,
            dt=dt,
            folder=f"_versions/{table.replace('.', '/')}/dt={dt}/{uuid4().hex[:16]}",
            files=(),
        )
        self._after[table, dt] = partition.changed(files=(*partition.files, file))
        return partition.path_of(file)

    def replace(self, table: str, dt: str, files: Sequence[StagedFile]) -> None:
        """Give the partition a new folder with just these files, or drop it if there are none."""
        if self.partition(table, dt):
            self._after[table, dt] = None
        for staged in files:
            self.append(staged)

    def write_without(
        self,
        table: str,
        dt: str,
        unwanted: pl.Expr,
        may_hold: FileTest,
        *,
        holds_only: FileTest = lambda file: False,
        removed: list[tuple[int, int]] | None = None,
    ) -> None:
        """Write a day again without certain rows. Call it before appending to that day.

        A file that `holds_only` such rows is not opened, so it may be lost or damaged. `removed`
        gains the file id and line number of each landed row that goes from the others.
        """
        partition, storage = self.partition(table, dt), self._project.storage
        if partition is None or not (suspects := list(filter(may_hold, partition.files))):
            return
        folder, written = f"{self._staging}/{uuid4().hex}", []
        with storage.writing(folder) as local:
            for file in filterfalse(holds_only, suspects):
                with storage.reading(partition.path_of(file)) as original:
                    name = new_file_name()
                    if rows := copy_without(original, unwanted, local / name):
                        checksum = self._broken_checksum(partition, [file])
                        written.append(file.changed(name=name, rows=rows, checksum=checksum))
                    if removed is not None:
                        removed += lines_where(original, unwanted)
        self._renew(partition, suspects, written, folder)

    def rename_source(self, table: str, dt: str, old: str, new: str) -> None:
        """Write a source's files of a landed day again, with another name in their rows."""
        partition, storage = self.partition(table, dt), self._project.storage
        if partition is None or not (own := [f for f in partition.files if f.source == old]):
            return
        folder = f"{self._staging}/{uuid4().hex}"
        written = [
            f.changed(
                name=new_file_name(), source=new, checksum=self._broken_checksum(partition, [f])
            )
            for f in own
        ]
        with storage.writing(folder) as local:
            for file, copy in zip(own, written, strict=True):
                with storage.reading(partition.path_of(file)) as original:
                    copy_as_source(original, new, local / copy.name)
        self._renew(partition, own, written, folder)

    def merge(self, partition: Partition, groups: Sequence[Sequence[DataFile]]) -> None:
        """Write each group of a landed day's files again as one file."""
        storage, folder, written = self._project.storage, f"{self._staging}/{uuid4().hex}", []
        with storage.writing(folder) as local:
            for group in groups:
                with ExitStack() as stack:
                    paths = (storage.reading(partition.path_of(file)) for file in group)
                    name = concatenate([stack.enter_context(path) for path in paths], local)
                ids = [file_id for file in group for file_id in file.file_ids or ()]
                rows = sum(file.rows for file in group)
                checksum = self._broken_checksum(partition, group)
                merged = group[0].changed(name=name, rows=rows, merged=True, checksum=checksum)
                written.append(merged.changed(file_ids=(min(ids), max(ids))))
        self._renew(partition, [file for group in groups for file in group], written, folder)

    def _broken_checksum(self, partition: Partition, files: Sequence[DataFile]) -> str | None:
        """What is written from a damaged file keeps its checksum, and so shows as damaged too."""
        storage = self._project.storage
        damaged = (f for f in files if has_changed(storage, partition.path_of(f), f.checksum))
        return next((file.checksum for file in damaged), None)

    def _renew(
        self, old: Partition, gone: Sequence[DataFile], written: Sequence[DataFile], folder: str
    ) -> None:
        """A new version of a partition. The old stays whole for the queries that are reading it."""
        storage, files = self._project.storage, list(written)
        present = set(storage.names(old.folder))
        kept = [file for file in old.files if file not in gone]
        for file in (file for file in kept if file.name in present):
            files.append(file.changed(name=new_file_name()))
            storage.copy(old.path_of(file), f"{folder}/{files[-1].name}")
        where = {"table_name": old.table_name, "dt": old.dt}
        staged = [StagedFile(**where, path=f"{folder}/{file.name}", file=file) for file in files]
        self.replace(*old.key, staged)
        # A lost file stays listed, so that it is missed until its own source is redone.
        for file in (file for file in kept if file.name not in present):
            self._list(*old.key, file)

    @contextmanager
    def commit(self) -> Iterator[Connection]:
        """One transaction for the whole change, and for whatever else the caller adds to it."""
        self._stage_bookkeeping()
        pair = self._project.require_own_warehouse()
        stamp = pair.stage_stamp(f"{self._staging}/stamp") if self._after else None
        with self._project.catalog.write() as db:
            self._held.confirm(db)
            if stamp:
                stamp.save(db)
            gone = self._days_before.keys() - self.days.keys()
            remove(db, schema.days, [{"dataset": dataset, "dt": dt} for dataset, dt in gone])
            save_days(db, self.days.values())
            save_partitions(db, self._before, self._after, self._moves)
            yield db
        finish_moves(self._project)
        self._project.storage.delete(self._staging)

    def _stage_bookkeeping(self) -> None:
        """`day_status` and `load_audit` span datasets, so they are written from the day states."""
        with self._project.storage.writing(f"{self._staging}/bookkeeping") as local:
            for name, rows_of in ((DAY_STATUS.qualified, _status), (LOAD_AUDIT, _audit)):
                table = self._project.tables[name]
                before, after = (_by_day(days, rows_of) for days in (self._days_before, self.days))
                for dt in self._dts:
                    is_there = self.partition(name, dt) is not None
                    if before.get(dt) == after.get(dt) and is_there == (dt in after):
                        continue
                    self.replace(name, dt, [])
                    if dt in after:
                        written = write_frame(frame_of(table, after[dt]), local)
                        path = f"{self._staging}/bookkeeping/{written}"
                        file = DataFile(name=written, layout=table.layout)
                        self.append(StagedFile(table_name=name, dt=dt, path=path, file=file))


Row = dict[str, object]


def _by_day(days: dict[DayKey, Day], rows_of: Callable[[Day], list[Row]]) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {}
    for _, day in sorted(days.items()):
        for row in rows_of(day):
            rows.setdefault(day.dt, []).append(row)
    return rows


def _status(day: Day) -> list[Row]:
    published = day.publication
    moment = published and datetime.fromtimestamp(published.published_at, UTC).replace(tzinfo=None)
    row: Row = {
        "dataset": day.dataset,
        "state": day.state,
        "published_at": moment,
        "failed_checks": ", ".join(day.verdict.failed_checks if day.verdict else ()) or None,
        "accepted": published and published.accepted,
        "sealed": day.sealed,
    }
    return [row]


def _audit(day: Day) -> list[Row]:
    return [audit.stored() for audit in day.publication.audit] if day.publication else []
