"""The one way that partitions and day states change: stage files, commit, then move them in."""

import logging
import time
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from itertools import filterfalse
from pathlib import Path
from uuid import uuid4

import polars as pl
from sqlalchemy import Connection

from logpond.base.days import describe
from logpond.catalog import schema
from logpond.catalog.database import remove
from logpond.catalog.days import Day, DayKey, is_derived, load_days, save_days
from logpond.catalog.derived import Windows, load_derived, mart_name, save_derived
from logpond.catalog.leases import Lease
from logpond.catalog.partitions import (
    DataFile,
    Partition,
    PartitionKey,
    StagedFile,
    load_partitions,
    save_partitions,
)
from logpond.catalog.previous_versions import PreviousVersion, save_previous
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
from logpond.warehouse.tables import DAY_STATUS, DERIVED_STATUS, LOAD_AUDIT, Table

log = logging.getLogger(__name__)

FileTest = Callable[[DataFile], bool]
Row = dict[str, object]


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
    """Edit `days` and the partitions freely. Nothing shows until `commit`.

    That also makes stale the derived days whose windows hold a day that has another publication
    now, or a mart's partition that has other files.
    """

    def __init__(self, project: HasWarehouse, held: Lease, dts: set[str]) -> None:
        self._project = project
        self._held = held
        self._dts = dts
        self._staging = f"{STAGING}/change-{uuid4().hex}"
        with project.catalog.read() as db:
            self._days_before = load_days(db, dts, derived=True)
            self._derived_before = load_derived(db)
            self._before = load_partitions(db, dts)
        self.days: dict[DayKey, Day] = dict(self._days_before)
        self.derived = dict(self._derived_before)
        # More days to treat as published again.
        self.outdated: set[DayKey] = set()
        # The derived days that `commit` has made stale.
        self.made_stale: list[Day] = []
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

    def write_rows(self, table: Table, dt: str, parts: Iterable[Sequence[Row]]) -> None:
        """Replace a partition with a file for each part of its rows."""
        folder = f"{self._staging}/{uuid4().hex}"
        with self._project.storage.writing(folder) as local:
            staged = [_staged(table, dt, rows, folder, local) for rows in parts]
        self.replace(table.qualified, dt, staged)

    def restore(self, replaced: Partition) -> None:
        """Make a replaced version the current one again."""
        self._after[replaced.key] = replaced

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

    def reencode(self, *, int96: bool) -> None:
        """Write every file of these days again, with its timestamps in that encoding."""
        from logpond.warehouse.reencoding import reencode

        storage = self._project.storage
        for partition in self._before.values():
            folder = f"{self._staging}/{uuid4().hex}"
            names = set(storage.names(partition.folder))
            present = [file for file in partition.files if file.name in names]
            written = [file.changed(name=new_file_name(), checksum=None) for file in present]
            for file, copy in zip(present, written, strict=True):
                with (
                    storage.writing(folder) as local,
                    storage.reading(partition.path_of(file)) as old,
                ):
                    reencode(old, local / copy.name, int96=int96)
            self._renew(partition, present, written, folder)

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
        if self.derived != self._derived_before or (self.derived and self._changes_marts()):
            self._follow_windows()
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
            if self.derived != self._derived_before:
                save_derived(db, self.derived.values())
            save_previous(db, self._replaced_versions())
            yield db
        finish_moves(self._project)
        self._project.storage.delete(self._staging)

    def _replaced_versions(self) -> Iterator[PreviousVersion]:
        """Only a build makes one. An erasure or a compaction rewrites the version that is there."""
        for (dataset, dt), day in self.days.items():
            before = self._days_before.get((dataset, dt))
            old, new = before and before.publication, day.publication
            if old and new and old.build != new.build and not new.rollback:
                yield PreviousVersion(
                    dataset=dataset,
                    dt=dt,
                    replaced_by=new.build,
                    replaced_at=time.time(),
                    publication=old,
                    partitions={
                        name: self._before.get((name, dt))
                        for name, table in self._project.tables.items()
                        if table.dataset == dataset and (name, dt) in self._after
                    },
                )

    def _stage_bookkeeping(self) -> None:
        """`day_status` and `load_audit` span datasets, so they are written from the day states."""
        for name, rows_of in ((DAY_STATUS.qualified, _status), (LOAD_AUDIT, _audit)):
            before, after = (_by_day(days, rows_of) for days in (self._days_before, self.days))
            self._stage_rows(self._project.tables[name], self._dts, before, after)

    def _changes_marts(self) -> bool:
        """Or any day's state. A compaction does not, and nor does the start of a build."""
        before, after = (
            {key: day.changed(started_at=None) for key, day in days.items()}
            for days in (self._days_before, self.days)
        )
        is_rewritten = any(table.startswith("marts.") for table, _ in self._after)
        return is_rewritten or bool(self.outdated) or before != after

    def _follow_windows(self) -> None:
        """Take the derived days that this change reaches into it, whichever days they are."""
        with self._project.catalog.read() as db:
            before = Windows(self._derived_before, load_days(db, derived=True))
        republished = self.outdated | {
            key for key, day in self.days.items() if _build(day) != _build(before.days.get(key))
        }
        others = {key: day for key, day in before.days.items() if key not in self._days_before}
        after = Windows(self.derived, others | self.days).follow(republished, self._after.keys())
        for key in before.days.keys() | after.days.keys():
            old, new = before.days.get(key), after.days.get(key)
            if key in self.days or old != new:
                self.days.pop(key, None)
                self.days |= {key: new} if new else {}
                self._days_before |= {key: old} if old else {}
            if old and new and new.landed_version > old.landed_version and is_derived(new.dataset):
                self.made_stale.append(new)
        _warn_of_unbuilt(before, after)

        if self._project.tables[DERIVED_STATUS.qualified] == DERIVED_STATUS:
            were, are = _derived_status(before), _derived_status(after)
            more = {dt for dt in were.keys() | are.keys() if were.get(dt) != are.get(dt)}
            with self._project.catalog.read() as db:
                self._before |= load_partitions(db, more - self._dts)
            self._stage_rows(DERIVED_STATUS, self._dts | more, were, are)

    def _stage_rows(
        self, table: Table, dts: set[str], before: dict[str, list[Row]], after: dict[str, list[Row]]
    ) -> None:
        name, folder = table.qualified, f"{self._staging}/{table.name}"
        changed = [
            dt
            for dt in dts
            if before.get(dt) != after.get(dt) or bool(self.partition(name, dt)) != (dt in after)
        ]
        if not changed:
            return
        with self._project.storage.writing(folder) as local:
            for dt in changed:
                self.replace(name, dt, [])
                if dt in after:
                    self.append(_staged(table, dt, after[dt], folder, local))


def _staged(table: Table, dt: str, rows: Sequence[Row], folder: str, local: Path) -> StagedFile:
    """Write the rows in `local`, which stands for that folder of the warehouse."""
    file = DataFile(name=write_frame(frame_of(table, rows), local), layout=table.layout)
    return StagedFile(table_name=table.qualified, dt=dt, path=f"{folder}/{file.name}", file=file)


def _build(day: Day | None) -> int | None:
    return day.publication.build if day and day.publication else None


def _by_day(days: dict[DayKey, Day], rows_of: Callable[[Day], list[Row]]) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {}
    for _, day in sorted(days.items()):
        for row in () if is_derived(day.dataset) else rows_of(day):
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
        "held_up": ", ".join(published.held_up if published else ()) or None,
        "partial": day.is_partial,
    }
    return [row]


def _derived_status(windows: Windows) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {}
    for day in windows.derived_days():
        waits_for = None if day.state == "published" else windows.waits_for(day)
        about = {"mart": mart_name(day.dataset), "waits_for": waits_for}
        rows.setdefault(day.dt, []).extend(row | about for row in _status(day))
    return rows


def _warn_of_unbuilt(before: Windows, after: Windows) -> None:
    sealed = {key for key, day in before.days.items() if day.sealed}
    unbuilt = [d for d in after.derived_days() if d.sealed and d.state != "published"]
    for name in after.marts:
        if dts := [day.dt for day in unbuilt if day.dataset == name and day.key not in sealed]:
            log.warning(
                "%s cannot be built for %s: retention has dropped days of the window. Keep the "
                "marts that it reads for over %d days, or switch it off under 'derived:'.",
                name,
                describe(dts),
                after.marts[name].lookback + 1,
            )


def _audit(day: Day) -> list[Row]:
    return [audit.stored() for audit in day.publication.audit] if day.publication else []
