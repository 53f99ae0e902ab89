"""One month of every dataset's days. Only that month's rows are read."""

from calendar import monthrange
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection, select

from logpond.catalog import schema
from logpond.catalog.attempts import load_attempts
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import Day, DayKey, is_derived, load_days
from logpond.catalog.derived import load_derived
from logpond.pipeline.waits import OpenDay
from logpond.report.days.marks import MARKS, Mark, marks_named, marks_of


@dataclass(frozen=True)
class Calendars:
    # As 2024-03.
    month: str
    # Those that have days, oldest first.
    months: list[str]
    datasets: list[str]
    marks: Mapping[DayKey, list[Mark]]

    @property
    def dates(self) -> list[date]:
        return _dates(self.month)

    @property
    def earlier(self) -> str | None:
        return max((each for each in self.months if each < self.month), default=None)

    @property
    def later(self) -> str | None:
        return min((each for each in self.months if each > self.month), default=None)

    @property
    def legend(self) -> list[Mark]:
        shown = {marks[0] for marks in self.marks.values()}
        return [mark for mark in reversed(MARKS) if mark in shown]


def load_calendars(
    project: HasCatalog, month: str | None, today: str, open_days: Sequence[OpenDay]
) -> Calendars:
    """With no `month`, the newest that has days. A line with a stray date in the future is none."""
    datasets, dts = _extent(project)
    datasets |= {each.dataset for each in open_days}
    months = sorted({dt[:7] for dt in (*dts, *(each.dt for each in open_days))})
    past = [each for each in months if each <= today[:7]]
    month = month or (past[-1] if past else min(months, default=today[:7]))
    found = _marks(project, month) if dts else defaultdict(set)
    for each in open_days:
        if each.dt.startswith(month):
            found[each.dataset, each.dt].add(each.state)
    return Calendars(
        month,
        months,
        sorted(datasets, key=lambda name: (is_derived(name), name)),
        {key: marks_named(keys) for key, keys in found.items() if key[0] in datasets},
    )


def _extent(project: HasCatalog) -> tuple[set[str], list[str]]:
    """The datasets that have days, but for marts that are switched off, and all those days."""
    if not project.has_catalog:
        return set(), []
    with project.catalog.read() as db:
        derived = load_derived(db)
        names: Sequence[str] = db.scalars(select(schema.days.c.dataset).distinct()).all()
        dts: list[str] = list(db.scalars(select(schema.days.c.dt).distinct()))
    return {name for name in names if name in derived or not is_derived(name)}, dts


def _marks(project: HasCatalog, month: str) -> defaultdict[DayKey, set[str]]:
    with project.catalog.read() as db:
        days = load_days(db, map(str, _dates(month)), derived=True)
        attempts, warned = load_attempts(db, days), _warned(db, days)
    found = defaultdict(set, {key: marks_of(day) for key, day in days.items()})
    for key, attempt in attempts.items():
        found[key].add("crashed" if attempt.failed else "building")
    for key in warned:
        found[key].add("warned")
    return found


def _warned(db: Connection, days: Mapping[DayKey, Day]) -> set[DayKey]:
    latest = {(*key, day.verdict.build) for key, day in days.items() if day.verdict}
    results = schema.check_results.c
    query = select(results.dataset, results.dt, results.build).where(
        results.build.in_({build for *_, build in latest}), results.outcome == "warned"
    )
    return {(row.dataset, row.dt) for row in db.execute(query) if tuple(row) in latest}


def _dates(month: str) -> list[date]:
    first = date.fromisoformat(f"{month}-01")
    return [first.replace(day=n + 1) for n in range(monthrange(first.year, first.month)[1])]
