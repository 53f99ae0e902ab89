"""Taking out all that a source has landed, or giving it to the source's new name."""

from polars.exceptions import PolarsError
from sqlalchemy import Connection

from logpond.base.days import describe
from logpond.base.errors import EngineError, SettingsError, SourceError, suggest
from logpond.catalog import ledger, schema
from logpond.catalog.database import HasCatalog, take_numbers
from logpond.catalog.days import Day
from logpond.catalog.leases import lease
from logpond.config.project import HasSettings
from logpond.landing.arrivals import forget_arrivals, move_arrivals
from logpond.landing.commit import Delta, committing
from logpond.landing.history import forget_readings, former_sources, landed_sources, move_readings
from logpond.landing.plans import drop_open_plan
from logpond.landing.reports import LandingReport
from logpond.warehouse.change import Change
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import add_partitions, hold_warehouse
from logpond.warehouse.tables import REJECTS

_BY_SOURCE = (
    *(schema.contents, schema.earlier_versions, schema.deliveries, schema.tallies),
    *(schema.kafka_offsets, schema.kafka_landings),
)


def describe_drop(project: HasCatalog, name: str) -> str:
    with project.catalog.read() as db:
        dts = {dt for _, dt in ledger.days_of(db, _file_ids(db, name))}
        counts = [each for each in ledger.source_counts(db, dts) if each.source == name]
    return (
        f"{name} has {sum(each.rows_landed for each in counts):,} landed row(s) and "
        f"{sum(each.rejected for each in counts):,} reject(s), on {describe(dts)}."
    ) + (" Its withdrawals are forgotten with them." if any(c.withdrawn for c in counts) else "")


def drop_source(project: HasWarehouse, name: str) -> LandingReport:
    """The source need not be in the settings. If it is, its files are new again."""
    report = LandingReport(name)
    with lease(project.catalog, f"source {name}") as held, hold_warehouse(project) as warehouse:
        with project.catalog.read() as db:
            delta = Delta(dataset="", staged=(), dts=(), file_ids=(), replaced=_file_ids(db, name))
        with committing(project, warehouse, name, delta, report) as db:
            held.confirm(db)
            forget_readings(db, name)
            forget_arrivals(db, name)
            drop_open_plan(db, name)
    add_partitions(project)
    return report


def _file_ids(db: Connection, name: str) -> list[int]:
    if name not in (landed := landed_sources(db)):
        raise SettingsError(f"No source '{name}' has landed anything. {suggest(name, landed)}")
    return sorted(ledger.all_file_ids(db, name))


def rename_source(project: HasWarehouse, old: str, new: str) -> list[Day]:
    """One transaction moves the rows, the ledger and the offsets. Returns the source's days."""
    project.source(new)
    with project.catalog.read() as db:
        _check(project, db, old, new)
    with (
        lease(project.catalog, f"source {old}") as held_old,
        lease(project.catalog, f"source {new}") as held_new,
        hold_warehouse(project) as warehouse,
    ):
        with project.catalog.write() as db:
            _check(project, db, old, new)
            keys = ledger.days_of(db, sorted(ledger.all_file_ids(db, old)))
            version = take_numbers(db, "landed_version")
        change = Change(project, warehouse, {dt for _, dt in keys})
        for dataset, dt in sorted(keys):
            for table in (f"landed.{dataset}", REJECTS.qualified):
                try:
                    change.rename_source(table, dt, old, new)
                except (OSError, EngineError, PolarsError) as error:
                    raise SourceError(
                        f"{table} cannot be rewritten for {dt}: {error}. Nothing was changed. If a "
                        "landed file is lost or damaged, `logpond doctor` says how to repair it."
                    ) from None
            change.days[dataset, dt] = _renamed(change.days[dataset, dt], old, new, version)
        with change.commit() as db:
            held_old.confirm(db)
            held_new.confirm(db)
            drop_open_plan(db, old)
            drop_open_plan(db, new)
            for each in _BY_SOURCE:
                # The new name has no lines, but may have seen empty files or an empty topic.
                db.execute(each.delete().filter_by(source=new))
                db.execute(each.update().filter_by(source=old).values(source=new))
            move_readings(db, old, new)
            move_arrivals(db, old, new)
    add_partitions(project)
    return [change.days[key] for key in sorted(keys)]


def _check(project: HasSettings, db: Connection, old: str, new: str) -> None:
    if old in project.sources:
        raise SettingsError(f"'{old}' is still in logpond.yml. Rename it there first.")
    if old not in (former := former_sources(db, project)):
        raise SettingsError(f"No source '{old}' has landed anything. {suggest(old, former)}")
    if new in landed_sources(db):
        raise SettingsError(
            f"'{new}' has landed lines of its own, and two histories cannot be merged. Keep both, "
            f"or first take one out: see `logpond land --drop {new}`."
        )


def _renamed(day: Day, old: str, new: str, version: int) -> Day:
    if day.publication:
        audit = [a.changed(source=new) if a.source == old else a for a in day.publication.audit]
        day = day.changed(publication=day.publication.changed(audit=tuple(audit)))
    return day if day.sealed else day.changed(landed_version=version)
