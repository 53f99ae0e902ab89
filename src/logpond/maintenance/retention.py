"""Dropping the days that have been kept for as long as `retention` says."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase

from sqlalchemy import Connection

from logpond.base.days import describe, end_of
from logpond.base.errors import SettingsError, suggest
from logpond.base.findings import OVERDUE, Finding
from logpond.catalog.builds import open_builds
from logpond.catalog.days import Day, DayKey, load_days
from logpond.catalog.erasures import count_rejects_as_erased
from logpond.catalog.partitions import PartitionKey, load_partitions
from logpond.catalog.schema import check_results
from logpond.warehouse.change import change_warehouse
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import add_partitions
from logpond.warehouse.tables import DAY_STATUS, LOAD_AUDIT, REJECTS

# They say what became of each day, and hold nothing personal.
KEPT_FOR_EVER = (DAY_STATUS.qualified, LOAD_AUDIT)
EXPIRED = "(expired)"


@dataclass
class Expiry:
    partitions: list[PartitionKey] = field(default_factory=list)
    sealed: list[DayKey] = field(default_factory=list)
    # Days that are past their time, but still wait for a build. Their summaries come first.
    postponed: set[str] = field(default_factory=set)


def retention_by_table(project: HasWarehouse) -> dict[str, timedelta]:
    """A table's own name counts before a pattern, and a longer pattern before a shorter."""
    names = project.tables.keys() - KEPT_FOR_EVER
    given = project.settings.retention
    kept: dict[str, timedelta] = {}
    for pattern in sorted(given, key=lambda pattern: (pattern in names, len(pattern))):
        if not (matched := [name for name in names if fnmatchcase(name, pattern)]):
            raise SettingsError(
                f"retention: '{pattern}' is no table whose days can expire. "
                f"{suggest(pattern, names)}"
            )
        kept |= dict.fromkeys(matched, given[pattern])
    return kept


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
        for key in expiry.sealed:
            change.days[key] = change.days[key].changed(sealed=True)
        with change.commit() as db:
            for table, dt in expiry.partitions:
                if table == REJECTS.qualified:
                    count_rejects_as_erased(db, dt)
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
    busy = {key for build in open_builds(db) for key in build.keys}
    busy |= {key for key, day in days.items() if _awaits_build(day)}
    busy_dts = {dt for _, dt in busy}
    for table, dt in load_partitions(db, dts):
        if is_over(table, dt):
            dataset = project.tables[table].dataset
            if (dataset, dt) in busy if dataset else dt in busy_dts:
                expiry.postponed.add(dt)
            else:
                expiry.partitions.append((table, dt))
    expiry.sealed = [
        key
        for key, day in days.items()
        if is_over(f"landed.{day.dataset}", day.dt) and not day.sealed and key not in busy
    ]
    return expiry


def _drop_quotes(db: Connection, dataset: str, dt: str) -> None:
    """A failed check quotes rows, which must not outlive the landed ones."""
    quoting = check_results.update().filter_by(dataset=dataset, dt=dt)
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
