"""Taking out everything that a source has landed."""

from sqlalchemy import Connection

from logpond.base.days import describe
from logpond.base.errors import SettingsError, suggest
from logpond.catalog import ledger
from logpond.catalog.database import HasCatalog
from logpond.catalog.leases import lease
from logpond.landing.commit import Delta, committing
from logpond.landing.history import forget_readings, landed_sources
from logpond.landing.plans import drop_open_plan
from logpond.landing.reports import LandingReport
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import add_partitions, hold_warehouse


def describe_drop(project: HasCatalog, name: str) -> str:
    with project.catalog.read() as db:
        dts = {dt for _, dt in ledger.days_of(db, _file_ids(db, name))}
        counts = [each for each in ledger.source_counts(db, dts) if each.source == name]
    return (
        f"{name} has {sum(each.rows_landed for each in counts):,} landed row(s) and "
        f"{sum(each.rejected for each in counts):,} reject(s), on {describe(dts)}."
    )


def drop_source(project: HasWarehouse, name: str) -> LandingReport:
    """The source need not be in the settings. If it is, its files are new again."""
    report = LandingReport(name)
    with lease(project.catalog, f"source {name}") as held, hold_warehouse(project) as warehouse:
        with project.catalog.read() as db:
            delta = Delta(dataset="", staged=(), dts=(), file_ids=(), replaced=_file_ids(db, name))
        with committing(project, warehouse, name, delta, report) as db:
            held.confirm(db)
            forget_readings(db, name)
            drop_open_plan(db, name)
    add_partitions(project)
    return report


def _file_ids(db: Connection, name: str) -> list[int]:
    if name not in (landed := landed_sources(db)):
        raise SettingsError(f"No source '{name}' has landed anything. {suggest(name, landed)}")
    return sorted(ledger.all_file_ids(db, name))
