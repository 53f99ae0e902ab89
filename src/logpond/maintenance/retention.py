"""Dropping the days that have been kept for as long as `retention` says."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import Connection

from logpond.base.days import describe, end_of
from logpond.base.findings import OVERDUE, Finding
from logpond.catalog.builds import close_build, open_builds
from logpond.catalog.days import DERIVED_PREFIX, Day, DayKey, is_derived, load_days
from logpond.catalog.derived import load_windows
from logpond.catalog.erasures import count_rejects_as_erased
from logpond.catalog.partitions import PartitionKey, load_partitions
from logpond.catalog.previous_versions import drop_from_previous
from logpond.catalog.schema import check_results
from logpond.warehouse.change import change_warehouse
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.expiry import KEPT_FOR_EVER as KEPT_FOR_EVER
from logpond.warehouse.expiry import retention_by_table as retention_by_table
from logpond.warehouse.expiry import with_expired
from logpond.warehouse.sync import add_partitions
from logpond.warehouse.tables import REJECTS

EXPIRED = "(expired)"


@dataclass
class Expiry:
    partitions: list[PartitionKey] = field(default_factory=list)
    sealed: list[DayKey] = field(default_factory=list)
    # Days that are past their time, but still wait for a build. Their summaries come first.
    postponed: set[str] = field(default_factory=set)


def plan_expiry(project: HasWarehouse, now: datetime) -> Expiry:
    with project.catalog.read() as db:
        return _expiry(project, db, now)


def expire(project: HasWarehouse, now: datetime) -> Expiry:
    """Drop what has expired, and seal each day that loses its landed rows, in one transaction."""
    planned = plan_expiry(project, now)
    if not (dts := {dt for _, dt in [*planned.partitions, *planned.sealed]}):
        return planned
    with change_warehouse(project, dts) as change:
        with project.catalog.read() as db:
            # Lines may have landed while we waited.
            expiry = _expiry(project, db, now, dts)
        for table, dt in expiry.partitions:
            change.replace(table, dt, [])
            day = change.days.get((project.tables[table].dataset or "", dt))
            if day and project.tables[table].schema == "marts":
                change.days[day.key] = with_expired(day, table)
        for key in expiry.sealed:
            change.days[key] = change.days[key].changed(sealed=True)
        with change.commit() as db:
            drop_from_previous(db, set(expiry.partitions))
            # Their tables may hold the same rows.
            for build in open_builds(db) if expiry.partitions else ():
                if build.pins.development:
                    close_build(db, build.number)
            for table, dt in expiry.partitions:
                if table == REJECTS.qualified:
                    count_rejects_as_erased(db, dt)
                elif is_derived(project.tables[table].dataset):
                    _drop_quotes(db, table, dt)
            for key in expiry.sealed:
                _drop_quotes(db, *key)
    add_partitions(project)
    expiry.postponed |= planned.postponed
    return expiry


def _expiry(
    project: HasWarehouse, db: Connection, now: datetime, dts: set[str] | None = None
) -> Expiry:
    kept, expiry = retention_by_table(project), Expiry()

    def is_over(table: str, dt: str) -> bool:
        return table in kept and now - end_of(dt, project.settings.zone) >= kept[table]

    days = load_days(db, dts)
    busy = {key for build in open_builds(db) if not build.pins.development for key in build.keys}
    busy |= {key for key, day in days.items() if _awaits_build(day)}
    busy_dts = {dt for _, dt in busy}
    awaited = _awaited_by_derived(db)
    for table, dt in load_partitions(db, dts):
        if is_over(table, dt):
            dataset = project.tables[table].dataset
            if (table, dt) in awaited or ((dataset, dt) in busy if dataset else dt in busy_dts):
                expiry.postponed.add(dt)
            else:
                expiry.partitions.append((table, dt))
    expiry.sealed = [
        key
        for key, day in days.items()
        if is_over(f"landed.{day.dataset}", day.dt) and not day.sealed and key not in busy
        # A day that never had a line loses none, and a dead source's backlog may yet come.
        if day.landed_version
    ]
    return expiry


def _awaited_by_derived(db: Connection) -> set[PartitionKey]:
    """What the next run will read. A day that waits or keeps breaking must not stop retention."""
    windows = load_windows(db)
    return {
        (table, dt)
        for day in windows.derived_days()
        if _awaits_build(day) and day.started_at is None and not windows.waits_for(day)
        for dt in windows.marts[day.dataset].window(day.dt)
        for table in windows.marts[day.dataset].reads
    }


def _drop_quotes(db: Connection, dataset: str, dt: str) -> None:
    """A failed check quotes rows, which must not outlive the landed ones."""
    is_theirs = check_results.c.dataset == dataset
    if not is_derived(dataset):
        is_theirs |= check_results.c.dataset.startswith(DERIVED_PREFIX)
    quoting = check_results.update().filter_by(dt=dt).where(is_theirs)
    db.execute(quoting.where(check_results.c.observed != "").values(observed=EXPIRED))


def _awaits_build(day: Day) -> bool:
    return day.state == "stale" and not day.sealed


def check_retention(project: HasWarehouse) -> Iterator[Finding]:
    if not (retention_by_table(project) and project.has_catalog):
        return
    overdue = plan_expiry(project, datetime.now(UTC) - OVERDUE)
    by_table = defaultdict(list)
    for table, dt in overdue.partitions:
        by_table[table].append(dt)
    for table, dts in by_table.items():
        yield Finding(
            f"{table} is past its retention on {describe(dts)}.",
            "See what `logpond maintain` would do, then run `logpond maintain --yes`. "
            "In Airflow, see that the maintenance DAG runs.",
            "warning",
        )
    if overdue.postponed:
        yield Finding(
            f"Past their retention, but kept until they are built: {describe(overdue.postponed)}.",
            "Build them with `logpond run`.",
            "warning",
        )
