"""The ended days on which a required source is all there should be, and has delivered nothing.

No line lands on such a day, so nothing else would ever bring it up for a build.
"""

from datetime import datetime
from functools import cache

from sqlalchemy import Connection, func, select

from logpond.base.days import day_range, local_day, shift
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import Day, DayKey, empty_days, load_days
from logpond.catalog.schema import tallies
from logpond.config.project import HasSettings, Source
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import add_partitions

# One stray record with an old date must not make years of days fail.
DAYS_LOOKED_BACK = 31


def required_sources(project: HasSettings, dt: str) -> list[Source]:
    return [
        source
        for source in project.sources.values()
        if source.settings.required and source.settings.is_expected_on(dt)
    ]


def expected_days(db: Connection, source: Source, now: datetime) -> list[str]:
    """The recent ended days on which a required source should have records."""
    yesterday = shift(local_day(now, source.warehouse_zone), -1)
    last = min(yesterday, str(source.settings.until or yesterday))
    first = _first_day(db, source) or last
    return day_range(max(first, shift(last, 1 - DAYS_LOOKED_BACK)), last) if first <= last else []


def _first_day(db: Connection, source: Source) -> str | None:
    first_landed = select(func.min(tallies.c.dt)).filter_by(source=source.name)
    first = source.settings.since or db.scalar(first_landed)
    return str(first) if first else None


def missing_days(project: HasCatalog, now: datetime) -> set[DayKey]:
    """Those that the catalog does not have yet."""
    expected = set[DayKey]()
    with project.catalog.read() as db:
        for source in (each for each in project.sources.values() if each.settings.required):
            expected |= {(source.format.dataset, dt) for dt in expected_days(db, source, now)}
        return expected - load_days(db, {dt for _, dt in expected}).keys()


def record_missing_days(project: HasWarehouse, now: datetime) -> None:
    """Add them to the catalog as stale, and remove those that no source is required on any more."""
    missing = missing_days(project, now)
    with project.catalog.read() as db:
        retired = needless_days(project, db)
    if not (missing or retired):
        return
    from logpond.warehouse.change import change_warehouse

    with change_warehouse(project, {dt for _, dt in missing | retired}) as change:
        for dataset, dt in missing:
            change.days.setdefault((dataset, dt), Day(dataset=dataset, dt=dt))
        for key in retired & change.days.keys():
            if change.days[key].is_empty:
                del change.days[key]
        with change.commit():
            pass
    add_partitions(project)


def needless_days(project: HasSettings, db: Connection) -> set[DayKey]:
    """The empty days before each required source's first day, or after its last."""
    first_day = cache(lambda name: _first_day(db, project.sources[name]) or "")
    return {
        day.key
        for day in empty_days(db)
        if not any(
            source.format.dataset == day.dataset and first_day(source.name) <= day.dt
            for source in required_sources(project, day.dt)
        )
    }
