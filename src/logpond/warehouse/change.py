"""The one way that partitions and day states change: stage files, commit, then move them in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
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
from logpond.project import Project
from logpond.warehouse.follow import STAGING, finish_moves, hold_warehouse
from logpond.warehouse.parquet import copy_without, frame_of, new_file_name, write_frame
from logpond.warehouse.tables import DAY_STATUS, LOAD_AUDIT


@contextmanager
def change_warehouse(project: Project, dts: Iterable[str]) -> Iterator["Change"]:
    """Prepare a change to these days. Nobody else changes any day until the block ends."""
    with hold_warehouse(project) as held:
        yield Change(project, held, set(dts))


class Change:
    """Edit `days` and the partitions freely. Nothing shows until `commit`."""

    def __init__(self, project: Project, held: Lease, dts: set[str]) -> None:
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
        table, dt = staged.table_name, staged.dt
        partition = self.partition(table, dt) or Partition(
            table_name=table,
            dt=dt,
            folder=f"_versions/{table.replace('.', '/')}/dt={dt}/{uuid4().hex[:16]}",
            files=(),
        )
        self._after[table, dt] = partition.changed(files=(*partition.files, staged.file))
        self._moves[staged.path] = partition.path_of(staged.file)

    def replace(self, table: str, dt: str, files: Sequence[StagedFile]) -> None:
        """Give the partition a new folder with just these files, or drop it if there are none."""
        if self.partition(table, dt):
            self._after[table, dt] = None
        for staged in files:
            self.append(staged)

    def write_without(
        self, table: str, dt: str, unwanted: pl.Expr, may_hold: Callable[[DataFile], bool]
    ) -> None:
        """Write a day again without certain rows. Call it before appending to that day.

        The old folder stays whole for the queries and builds that are reading it.
        """
        partition, storage = self.partition(table, dt), self._project.storage
        if partition is None or not any(map(may_hold, partition.files)):
            return
        folder, kept = f"{self._staging}/{uuid4().hex}", []
        with storage.writing(folder) as local:
            for file in partition.files:
                name = new_file_name()
                if may_hold(file):
                    with storage.reading(partition.path_of(file)) as original:
                        if not copy_without(original, unwanted, local / name):
                            continue
                else:
                    storage.copy(partition.path_of(file), f"{folder}/{name}")
                path, copy = f"{folder}/{name}", file.changed(name=name)
                kept.append(StagedFile(table_name=table, dt=dt, path=path, file=copy))
        self.replace(table, dt, kept)

    @contextmanager
    def commit(self) -> Iterator[Connection]:
        """One transaction for the whole change, and for whatever else the caller adds to it."""
        self._stage_bookkeeping()
        with self._project.catalog.write() as db:
            self._held.confirm(db)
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
                    if before.get(dt) == after.get(dt):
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
    }
    return [row]


def _audit(day: Day) -> list[Row]:
    return [audit.stored() for audit in day.publication.audit] if day.publication else []
