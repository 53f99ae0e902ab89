"""Putting back the version of a day that was published before the current one."""

import time
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from logpond.base.days import end_of
from logpond.base.errors import NothingToRollBackError, SettingsError, suggest
from logpond.catalog.built_with import load_dropped
from logpond.catalog.database import take_numbers
from logpond.catalog.days import DERIVED_PREFIX, Day, DayKey, Origin, Rollback, Verdict, is_derived
from logpond.catalog.erasures import load_erasures
from logpond.catalog.previous_versions import (
    PreviousVersion,
    holds_withdrawn_lines,
    load_previous,
    remove_previous,
)
from logpond.catalog.schema import check_results, replaced_folders
from logpond.storage.warehouse_files import missing_files
from logpond.warehouse.change import Change, change_warehouse
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.expiry import retention_by_table
from logpond.warehouse.sync import add_partitions

_REBUILD = "put the old models and settings back, and run `logpond run --date {dt}`"


def roll_back(
    project: HasWarehouse,
    dt: str,
    dataset: str | None,
    by: str,
    reason: str | None,
    origin: Origin | None = None,
) -> list[Day]:
    """Undo the day's latest build, or that of one dataset, in one transaction."""
    if not project.has_catalog:
        raise SettingsError(f"Nothing is published for {dt}. See `logpond status`.")
    with change_warehouse(project, [dt]) as change:
        if origin and (
            done := [day for day in change.days.values() if _rolled_back_by(day, origin)]
        ):
            return done
        with project.catalog.read() as db:
            versions = _chosen(project, db, change.days, dt, dataset)
            dropped = load_dropped(db)
            for version in versions:
                _require_allowed(db, change.days[version.dataset, dt], version)
        with project.catalog.write() as db:
            # With a new number, it outranks the builds that are under way, and is announced.
            number = take_numbers(db, "build")
        for version in versions:
            day, old = change.days[version.dataset, dt], version.publication
            old = old.without([table for table, last in dropped.items() if old.built_by <= last])
            record = Rollback(
                by=by, at=time.time(), reason=reason, to_build=old.built_by, origin=origin
            )
            expired = _restore_marts(project, change, day, version)
            publication = old.changed(build=number, rollback=record, expired=expired)
            verdict = _verdict(project, day, version, number)
            change.days[day.key] = day.changed(publication=publication, verdict=verdict)
        with change.commit() as db:
            for version in versions:
                day = change.days[version.dataset, dt]
                # An erasure is recorded without the warehouse's lease.
                _require_allowed(db, day, version)
                _move_results(db, version, number)
                in_use = replaced_folders.c.folder.in_(version.folders)
                db.execute(replaced_folders.delete().where(in_use))
            remove_previous(db, versions)
    add_partitions(project)
    return [change.days[version.dataset, dt] for version in versions]


def _rolled_back_by(day: Day, run: Origin) -> bool:
    """A task that is tried again must not go back a second version."""
    rollback = day.publication and day.publication.rollback
    return rollback is not None and rollback.origin == run


def _chosen(
    project: HasWarehouse, db: Connection, days: Mapping[DayKey, Day], dt: str, dataset: str | None
) -> list[PreviousVersion]:
    published = {name: day.publication for (name, _), day in days.items() if day.publication}
    if not published:
        raise SettingsError(f"Nothing is published for {dt}. See `logpond status`.")
    if dataset not in published and f"{DERIVED_PREFIX}{dataset}" in published:
        dataset = f"{DERIVED_PREFIX}{dataset}"
    if dataset is not None and dataset not in published:
        raise SettingsError(f"'{dataset}' is not published for {dt}. {suggest(dataset, published)}")
    latest = {each.dataset: each for each in load_previous(db, [dt]) if each.dataset in published}

    def only_followed(version: PreviousVersion) -> bool:
        """Whether it is a derived mart that was built again because its inputs were."""
        inputs = version.publication.landed_version, published[version.dataset].landed_version
        return is_derived(version.dataset) and inputs[0] != inputs[1]

    if dataset is None:
        found = [each for each in latest.values() if not only_followed(each)]
    else:
        found = [each for each in latest.values() if each.dataset == dataset]
    last_build = max((each.replaced_by for each in found), default=0)
    found = [each for each in found if each.replaced_by == last_build]
    oldest = time.time() - project.settings.keep_replaced.total_seconds()
    if not found or found[0].replaced_at <= oldest:
        raise NothingToRollBackError(_nothing_kept(project, dt, dataset))
    return sorted(found, key=lambda each: each.dataset)


def _nothing_kept(project: HasWarehouse, dt: str, dataset: str | None) -> str:
    hours = project.settings.keep_replaced.total_seconds() / 3600
    return (
        f"No earlier version of {f'{dataset} for ' if dataset else ''}{dt} is kept. A replaced "
        f"version stays for {hours:g} hours. To keep later ones longer, set `keep_replaced: 7d` "
        f"in logpond.yml. To get the old rows now, {_REBUILD.format(dt=dt)}."
    )


def _require_allowed(db: Connection, day: Day, version: PreviousVersion) -> None:
    which, old = f"{day.dataset} cannot be rolled back for {day.dt}", version.publication
    if day.sealed:
        raise NothingToRollBackError(
            f"{which}: the day's landed rows have expired, so its marts stay as they are."
        )
    if holds_withdrawn_lines(db, version):
        raise NothingToRollBackError(
            f"{which}: the version before has the lines of a file that is withdrawn. To have them "
            "back, run `logpond land --restore FILE`."
        )
    erasures = load_erasures(db)
    if not all(each.finished for each in erasures):
        raise NothingToRollBackError(
            f"{which}: an erasure is not finished, so the version before may hold that person. "
            "`logpond doctor` says how to finish it."
        )
    # An erasure ends the time of every replaced folder. It takes a person's rows out of the
    # current ones, but their totals count the person until the day is built again.
    folders = replaced_folders.c
    kept: Iterable[str] = db.scalars(
        select(folders.folder).where(folders.dt == day.dt, folders.replaced_at > 0)
    )
    is_ended = not set(kept).issuperset(version.folders)
    is_reached = old.erasures < len(erasures) and (
        is_ended or old.landed_version < day.landed_version
    )
    # A mart that was held up has the rows of some older build.
    has_older = any(version.partitions.get(f"marts.{name}") for name in old.held_up)
    if is_reached or (erasures and has_older):
        raise NothingToRollBackError(
            f"{which}: the version before is older than an erasure, and may hold or count that "
            f"person. Instead, {_REBUILD.format(dt=day.dt)}."
        )


def _restore_marts(
    project: HasWarehouse, change: Change, day: Day, version: PreviousVersion
) -> tuple[str, ...]:
    """Returns the marts that stay without the day, since retention has dropped it or is due to."""
    assert day.publication
    dt, retention = version.dt, retention_by_table(project)
    expired = {*version.publication.expired, *day.publication.expired}
    age = datetime.now(UTC) - end_of(dt, project.settings.zone)
    for table, partition in version.partitions.items():
        is_over = table in retention and age >= retention[table]
        if partition and is_over and not change.partition(table, dt):
            expired.add(table)
        if partition is None or table in expired:
            change.replace(table, dt, [])
        elif missing_files(project.storage, map(partition.path_of, partition.files)):
            raise NothingToRollBackError(_nothing_kept(project, dt, version.dataset))
        else:
            change.restore(partition)
    return tuple(sorted(expired))


def _verdict(project: HasWarehouse, day: Day, version: PreviousVersion, number: int) -> Verdict:
    """It keeps the landed version that was last judged, so the day is no more due than it was."""
    assert day.verdict
    if day.verdict.build != (day.publication and day.publication.build):
        # The latest rows failed their checks, and `status` goes on saying so.
        return day.verdict
    with project.catalog.read() as db:
        of_day = {"build": version.publication.build, "dataset": day.dataset, "dt": day.dt}
        failed: Iterable[str] = db.scalars(
            select(check_results.c.name).filter_by(**of_day, outcome="failed")
        )
        return day.verdict.changed(build=number, failed_checks=tuple(failed))


def _move_results(db: Connection, version: PreviousVersion, number: int) -> None:
    of_day = {"build": version.publication.build, "dataset": version.dataset, "dt": version.dt}
    db.execute(check_results.update().filter_by(**of_day).values(build=number))
