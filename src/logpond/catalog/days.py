"""The state of each dataset's days, and which published versions Airflow has been told of."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import Connection, select

from logpond.catalog.database import Record, put, rows_in
from logpond.catalog.schema import days, marks

State = Literal["published", "stale", "failed"]
BEST_TO_WORST: tuple[State, ...] = ("published", "stale", "failed")

# A dataset's name and a day.
DayKey = tuple[str, str]
_MARK = "announced:"
# A derived mart's days are filed under its table's name. No landed dataset has a dot in its own.
DERIVED_PREFIX = "marts."


def is_derived(dataset: str | None) -> bool:
    return dataset is not None and dataset.startswith(DERIVED_PREFIX)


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
    withdrawn: int = 0


class Origin(Record):
    """The DAG run that a build is part of, and the person who asked for it, if one did."""

    dag_id: str
    run_id: str
    by: str | None = None


class Verdict(Record):
    """What the newest build to finish made of a day."""

    build: int
    landed_version: int
    settings: str
    failed_checks: tuple[str, ...]
    origin: Origin | None = None
    # When that build ended, and how long it took for all of its days.
    ended_at: float | None = None
    seconds: float | None = None


class Rollback(Record):
    by: str
    at: float
    reason: str | None
    to_build: int
    origin: Origin | None = None


class Publication(Record):
    """The version of a day that analysts see."""

    build: int
    landed_version: int
    published_at: float
    reference_versions: dict[str, int]
    audit: tuple[Audit, ...]
    accepted: str | None = None
    # The marts, by their qualified names, that it was built with, even those that got no rows.
    # None until `note_earlier_marts` has seen a day that an earlier release published.
    marts: tuple[str, ...] | None = None
    # The marts, by their models' names, that lack this version because those models are broken.
    held_up: tuple[str, ...] = ()
    # The marts, by their qualified names, whose rows retention has dropped since.
    expired: tuple[str, ...] = ()
    # The digest of a record in `built_with`. Earlier releases kept none.
    built_with: str | None = None
    # How many erasures were finished when its build began.
    erasures: int = 0
    rollback: Rollback | None = None
    origin: Origin | None = None
    # Whether it was built before the day had ended.
    partial: bool = False
    # The newest file that it was built from. Earlier releases kept none.
    last_file_id: int | None = None
    # A derived day's window when it was built, as in `DerivedMart`. Its model may have changed.
    lookback: int = 0
    reads: dict[str, str | None] = Field(default_factory=dict)

    @property
    def built_by(self) -> int:
        """The build that made its rows. A rollback publishes them under a new number."""
        return self.rollback.to_build if self.rollback else self.build

    def lacks(self, mart: str, sources: Collection[str] | None = None) -> bool:
        """Whether it was built without the mart. One that reads only `sources` may not apply."""
        applies = sources is None or any(audit.source in sources for audit in self.audit)
        return applies and self.marts is not None and mart not in self.marts

    def without(self, dropped: Collection[str]) -> "Publication":
        kept = self.marts and tuple(mart for mart in self.marts if mart not in dropped)
        return self.changed(marts=kept)


class Day(Record):
    dataset: str
    dt: str
    landed_version: int = 0
    started_at: float | None = None
    verdict: Verdict | None = None
    publication: Publication | None = None
    # Its landed rows, or days of its window, have expired, so it cannot be built again.
    sealed: bool = False

    @property
    def key(self) -> DayKey:
        return self.dataset, self.dt

    @property
    def is_empty(self) -> bool:
        """Whether it is known only because a source is required on it."""
        return self.landed_version == 0 and self.publication is None

    @property
    def is_partial(self) -> bool:
        return self.publication is not None and self.publication.partial

    @property
    def state(self) -> State:
        if self.verdict is None or self.verdict.landed_version < self.landed_version:
            return "stale"
        passed = self.publication and self.publication.build == self.verdict.build
        return "published" if passed else "failed"


def load_days(
    db: Connection, dts: Iterable[str] | None = None, *, derived: bool = False
) -> dict[DayKey, Day]:
    """The given days of every dataset, or all days, oldest first. `derived` adds such marts'."""
    query = select(days).order_by(days.c.dt, days.c.dataset)
    if not derived:
        query = query.where(~days.c.dataset.startswith(DERIVED_PREFIX))
    loaded = (Day(**row) for row in rows_in(db, query, days.c.dt, dts))
    return {day.key: day for day in loaded}


def empty_days(db: Connection) -> list[Day]:
    """The datasets' days that have never had a line or a publication."""
    query = select(days).filter_by(landed_version=0)
    found = (Day(**row) for row in db.execute(query).mappings())
    return [day for day in found if day.is_empty and not is_derived(day.dataset)]


def save_days(db: Connection, changed: Iterable[Day]) -> None:
    put(db, days, [day.stored() for day in changed])


def unannounced(db: Connection, *, derived: bool = False) -> list[tuple[str, str, int]]:
    """Each as its dataset, its day and the build that published it."""
    rows = db.execute(select(marks).where(marks.c.name.startswith(_MARK)))
    announced = {row.name: int(row.value) for row in rows}
    return [
        (*day.key, day.publication.build)
        for day in load_days(db, derived=derived).values()
        if day.publication and day.publication.build != announced.get(_mark(*day.key))
    ]


def note_announced(db: Connection, versions: Iterable[Sequence[Any]]) -> None:
    put(db, marks, [{"name": _mark(name, dt), "value": str(build)} for name, dt, build in versions])


def _mark(dataset: str, dt: str) -> str:
    return f"{_MARK}{dataset}:{dt}"
