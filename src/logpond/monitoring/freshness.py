"""Each source's last record, and whether the source has been quiet for too long."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from sqlalchemy import Connection, select

from logpond.base.days import iso_moment, local_day
from logpond.catalog.database import HasCatalog
from logpond.catalog.schema import tallies
from logpond.config.project import Source
from logpond.landing.arrivals import Arrival, load_arrival, save_arrival

State = Literal["ok", "waiting", "silent", "retired"]
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


@dataclass(frozen=True)
class Freshness:
    source: Source
    arrival: Arrival
    # The newest day, up to today, on which it has records.
    last_day: str | None
    state: State

    @property
    def last_record(self) -> str:
        """In words, for the middle of a sentence."""
        if at := self.arrival.arrived_at:
            return f"its last record arrived at {local_time(self.source, at)}"
        if self.last_day:
            return f"its last records are of {self.last_day}"
        return "no record has arrived yet"


def local_time(source: Source, seconds: float) -> str:
    return datetime.fromtimestamp(seconds, source.warehouse_zone).strftime("%Y-%m-%d %H:%M:%S %Z")


def length_of(span: timedelta) -> str:
    """In its two largest units, such as `1d 12h`."""
    rest = max(int(span.total_seconds()), 0)
    parts: list[str] = []
    for unit, seconds in _UNITS.items():
        count, rest = divmod(rest, seconds)
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return " ".join(parts[:2]).strip() or "0s"


def quiet_since(source: Source, arrival: Arrival) -> float | None:
    """Silence is measured by arrival and not by the logged times, which may be wrong or old."""
    start = arrival.arrived_at or arrival.awaited_since
    if start is None or (since := source.settings.since) is None:
        return start
    return max(start, datetime(*since.timetuple()[:3], tzinfo=source.warehouse_zone).timestamp())


def is_silent(source: Source, arrival: Arrival, now: float) -> bool:
    limit, since = source.settings.expect_every, quiet_since(source, arrival)
    if limit is None or since is None or source.is_retired:
        return False
    return now - since > limit.total_seconds()


def start_waiting(project: HasCatalog) -> None:
    """Start the clock of each source that is expected to deliver and has no arrival yet."""
    names = [name for name, source in project.sources.items() if source.settings.expect_every]
    if not names:
        return
    with project.catalog.write() as db:
        for name in names:
            known = load_arrival(db, name)
            if not (known.arrived_at or known.awaited_since):
                save_arrival(db, name, known.changed(awaited_since=time.time()))


def load_freshness(db: Connection, source: Source, now: float) -> Freshness:
    today = local_day(datetime.fromtimestamp(now, UTC), source.warehouse_zone)
    has_records = (tallies.c.source == source.name, tallies.c.rows_landed > 0)
    newest = select(tallies.c.dt).where(*has_records, tallies.c.dt <= today)
    last_day = db.scalar(newest.order_by(tallies.c.dt.desc()).limit(1))
    arrival = load_arrival(db, source.name)
    state: State = "ok" if arrival.arrived_at or last_day else "waiting"
    if source.is_retired:
        state = "retired"
    elif is_silent(source, arrival, now):
        state = "silent"
    return Freshness(source, arrival, last_day, state)


def freshness_of_sources(project: HasCatalog) -> list[Freshness]:
    """One for each source that lands. A project that has never run has none."""
    if not project.has_catalog:
        return []
    sources = (source for source in project.sources.values() if source.settings.land)
    with project.catalog.read() as db:
        return [load_freshness(db, source, time.time()) for source in sources]


def source_statuses(project: HasCatalog) -> list[dict[str, Any]]:
    return [
        {
            "source": each.source.name,
            "state": each.state,
            "last_record_at": arrival.arrived_at and iso_moment(arrival.arrived_at),
            "newest_event_at": arrival.newest_event and iso_moment(arrival.newest_event),
            "last_day": each.last_day,
            "required": settings.required,
            "expect_every_seconds": settings.expect_every and settings.expect_every.total_seconds(),
            "until": settings.until and str(settings.until),
        }
        for each in freshness_of_sources(project)
        for settings, arrival in [(each.source.settings, each.arrival)]
    ]
