"""What the catalog says of the report's days: their states, checks and record counts."""

from calendar import Calendar
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from logpond.base.days import day_range, parse_day
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import load_days
from logpond.pipeline.status import TOTALS, day_statuses

Status = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    day: date
    # None for a day with no logs.
    status: Status | None


@dataclass(frozen=True)
class Month:
    first: date
    cells: list[Cell]


@dataclass(frozen=True)
class Sighting:
    dt: str
    dataset: str
    observed: str
    # The reason that someone gave for publishing the day anyway.
    accepted: str


@dataclass(frozen=True)
class FailedCheck:
    """One check, with the days on which it failed or warned, newest first."""

    name: str
    outcome: str
    expected: str
    sightings: list[Sighting] = field(default_factory=list)


def chosen_statuses(
    project: HasCatalog, first: str | None, last: str | None, most: int
) -> list[Status]:
    """The days with logs in a range. One with no first day has only the newest `most`."""
    first, last = (parse_day(day) if day else None for day in (first, last))
    if first and last:
        return day_statuses(project, day_range(first, last))
    if not project.has_catalog:
        return []
    with project.catalog.read() as db:
        days = sorted({dt for _, dt in load_days(db) if (first or dt) <= dt <= (last or dt)})
    return day_statuses(project, days if first else days[-most:])


def shown_state(status: Status) -> str:
    """A day's state, or `warned` if it was published in spite of a check."""
    objected = status["warnings"] or status["failed_checks"]
    state: str = status["state"]
    return "warned" if state == "published" and objected else state


def months(statuses: Sequence[Status]) -> Iterator[Month]:
    """Only months with logs, so that one stray date does not add years of empty ones."""
    by_day = {date.fromisoformat(status["dt"]): status for status in statuses}
    for first in sorted({day.replace(day=1) for day in by_day}):
        days = Calendar().itermonthdates(first.year, first.month)
        yield Month(first, [Cell(day, by_day.get(day)) for day in days if day.month == first.month])


def failed_checks(
    statuses: Sequence[Status], clean: Callable[[str], str], clean_observed: Callable[[str], str]
) -> list[FailedCheck]:
    """Failures before warnings."""
    found: dict[tuple[str, ...], FailedCheck] = {}
    for status in reversed(statuses):
        for dataset in status["datasets"]:
            accepted = dataset["state"] == "published" and dataset["accepted"]
            for check in dataset["checks"]:
                if check["outcome"] == "passed":
                    continue
                key = check["name"], check["outcome"], clean(check["expected"])
                reason = clean(accepted) if accepted and check["outcome"] == "failed" else ""
                found.setdefault(key, FailedCheck(*key)).sightings.append(
                    Sighting(
                        status["dt"], dataset["dataset"], clean_observed(check["observed"]), reason
                    )
                )
    return sorted(found.values(), key=lambda each: (each.outcome != "failed", each.name))


def record_counts(statuses: Sequence[Status]) -> dict[str, Counter[str]]:
    """Where each source's records went. `waiting` rows have landed and are not published."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for status in statuses:
        for dataset in status["datasets"]:
            for source in dataset["sources"]:
                counts = {name: source[name] for name in TOTALS}
                settled = counts["rows_published"] + counts["duplicates"]
                waiting = max(0, counts["rows_landed"] - settled)
                totals[source["source"]].update(counts, waiting=waiting)
    return dict(sorted(totals.items()))


def sealed_days(statuses: Sequence[Status]) -> set[str]:
    return {s["dt"] for s in statuses if any(each["sealed"] for each in s["datasets"])}


def partial_days(statuses: Sequence[Status], dataset: str | None = None) -> list[str]:
    """The days that were published before they had ended, of one dataset or of any."""
    return [
        status["dt"]
        for status in statuses
        if any(
            each["partial"] and dataset in (None, each["dataset"]) for each in status["datasets"]
        )
    ]


def published_days(statuses: Sequence[Status], dataset: str) -> list[str]:
    """The days of which analysts see a version, even if a newer one failed."""
    return [
        status["dt"]
        for status in statuses
        if any(each["dataset"] == dataset and each["build"] for each in status["datasets"])
    ]
