"""The state of each dataset's days, and which published versions Airflow has been told of."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from sqlalchemy import Connection, select

from logpond.catalog.database import Record, put, rows_in
from logpond.catalog.schema import days, marks

State = Literal["published", "stale", "failed"]
BEST_TO_WORST: tuple[State, ...] = ("published", "stale", "failed")

# A dataset's name and a day.
DayKey = tuple[str, str]
_MARK = "announced:"


class Audit(Record):
    """One row of `marts.load_audit`."""

    source: str
    records_read: int = 0
    rows_landed: int = 0
    rejected: int = 0
    skipped: int = 0
    erased: int = 0
    duplicates: int = 0
    rows_published: int = 0


class Verdict(Record):
    """What the newest build to finish made of a day."""

    build: int
    landed_version: int
    settings: str
    failed_checks: tuple[str, ...]


class Publication(Record):
    """The version of a day that analysts see."""

    build: int
    landed_version: int
    published_at: float
    reference_versions: dict[str, int]
    audit: tuple[Audit, ...]
    accepted: str | None = None


class Day(Record):
    dataset: str
    dt: str
    landed_version: int = 0
    started_at: float | None = None
    verdict: Verdict | None = None
    publication: Publication | None = None
    # Its landed rows have expired, so it can never be built again.
    sealed: bool = False

    @property
    def key(self) -> DayKey:
        return self.dataset, self.dt

    @property
    def state(self) -> State:
        if self.verdict is None or self.verdict.landed_version < self.landed_version:
            return "stale"
        passed = self.publication and self.publication.build == self.verdict.build
        return "published" if passed else "failed"


def load_days(db: Connection, dts: Iterable[str] | None = None) -> dict[DayKey, Day]:
    """The given days of every dataset, or all days, oldest first."""
    query = select(days).order_by(days.c.dt, days.c.dataset)
    loaded = (Day(**row) for row in rows_in(db, query, days.c.dt, dts))
    return {day.key: day for day in loaded}


def save_days(db: Connection, changed: Iterable[Day]) -> None:
    put(db, days, [day.stored() for day in changed])


def unannounced(db: Connection) -> list[tuple[str, str, int]]:
    """Each as its dataset, its day and the build that published it."""
    rows = db.execute(select(marks).where(marks.c.name.startswith(_MARK)))
    announced = {row.name: int(row.value) for row in rows}
    return [
        (*day.key, day.publication.build)
        for day in load_days(db).values()
        if day.publication and day.publication.build != announced.get(_mark(*day.key))
    ]


def note_announced(db: Connection, versions: Iterable[Sequence[Any]]) -> None:
    put(db, marks, [{"name": _mark(name, dt), "value": str(build)} for name, dt, build in versions])


def _mark(dataset: str, dt: str) -> str:
    return f"{_MARK}{dataset}:{dt}"
