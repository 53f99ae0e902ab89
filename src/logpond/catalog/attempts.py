"""Each day's newest build that has started and not ended, so that a crash leaves a trace."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, select

from logpond.catalog.builds import Build, open_builds
from logpond.catalog.database import Record, put, rows_in
from logpond.catalog.days import Day, DayKey, Origin
from logpond.catalog.schema import attempts


class Attempt(Record):
    dataset: str
    dt: str
    build: int
    started_at: float
    origin: Origin | None = None
    # Whether nothing is at work on it any more.
    failed: bool = False


def note_start(db: Connection, build: Build) -> None:
    about = {"build": build.number, "started_at": build.started_at, "origin": build.pins.origin}
    put(db, attempts, [Attempt(dataset=name, dt=dt, **about).stored() for name, dt in build.keys])


def note_end(db: Connection, build: Build) -> None:
    """The datasets whose models broke keep their attempts, since nothing was built for them."""
    judged = attempts.c.dataset.in_(build.datasets)
    db.execute(attempts.delete().where(attempts.c.build == build.number, judged))


def note_failed(db: Connection, numbers: Iterable[int], *, failed: bool = True) -> None:
    db.execute(attempts.update().where(attempts.c.build.in_(list(numbers))).values(failed=failed))


def builds_of(db: Connection, run: Origin) -> list[int]:
    return [build.number for build in open_builds(db) if build.pins.origin == run]


def load_attempts(db: Connection, days: Mapping[DayKey, Day]) -> dict[DayKey, Attempt]:
    """Those of these days that no later build or rollback has overtaken."""
    rows = list(rows_in(db, select(attempts), attempts.c.dt, {dt for _, dt in days}))
    alive = {build.number for build in open_builds(db) if not build.is_abandoned} if rows else ()
    found = {}
    for attempt in (Attempt(**row) for row in rows):
        day = days.get((attempt.dataset, attempt.dt))
        if day and not day.sealed and attempt.build > (day.verdict.build if day.verdict else 0):
            found[day.key] = attempt.changed(failed=attempt.failed or attempt.build not in alive)
    return found
