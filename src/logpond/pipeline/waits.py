"""The days that are not published as they should be: why, and until when they wait."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal
from zoneinfo import ZoneInfo

from logpond.base.days import describe, end_of
from logpond.catalog.attempts import load_attempts
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import Day, is_derived, load_days
from logpond.catalog.derived import Windows, load_derived
from logpond.pipeline import selection

State = Literal["failed", "crashed", "waiting", "building"]
_WORST_FIRST: tuple[State, ...] = ("failed", "crashed", "waiting", "building")


@dataclass(frozen=True)
class OpenDay:
    dataset: str
    dt: str
    state: State
    why: str
    # When the wait ends at the latest. None if that is not known, or if it does not wait.
    until: datetime | None = None


def open_days(project: HasCatalog, now: datetime) -> list[OpenDay]:
    """Oldest first, with the derived marts' days."""
    if not project.has_catalog:
        return []
    with project.catalog.read() as db:
        windows = Windows(load_derived(db), load_days(db, derived=True))
        attempts = load_attempts(db, windows.days)
    days = [day for day in windows.days.values() if not (is_derived(day.dataset) or day.sealed)]
    days += [day for day in windows.derived_days() if not day.sealed]
    found = []
    for day in sorted(days, key=lambda day: (day.dt, day.dataset)):
        if attempt := attempts.get(day.key):
            why = "Its last build did not finish." if attempt.failed else "It is being built."
            found.append(OpenDay(*day.key, "crashed" if attempt.failed else "building", why))
        elif day.verdict and day.state == "failed":
            checks = ", ".join(day.verdict.failed_checks)
            found.append(OpenDay(*day.key, "failed", f"It failed {checks}."))
        elif is_derived(day.dataset) and day.state == "stale":
            cause = windows.waits_for(day)
            why = f"It waits because {cause}." if cause else "It is ready to be built."
            found.append(OpenDay(*day.key, "waiting", why))
        elif day.state == "stale" or selection.is_published_in_part(day):
            found.append(OpenDay(*day.key, "waiting", *_wait(project, day, now)))
    return found


def _wait(project: HasCatalog, day: Day, now: datetime) -> tuple[str, datetime | None]:
    settled = selection.settled_at(project, day.dt)
    if now < end_of(day.dt, project.settings.zone):
        return "The day has not ended.", settled
    if now < settled:
        return "Late files may still arrive.", settled
    awaited = selection.awaited_sources(project, [day.dt], now)
    if names := [source.name for source, _ in awaited if source.format.dataset == day.dataset]:
        why = f"The delivery of {', '.join(names)} has not come."
        return why, selection.patience_ends_at(project, day.dt)
    rested = datetime.fromtimestamp(day.started_at or 0, UTC) + project.settings.settle
    if now < rested:
        return "It was built a short while ago.", rested
    return "It is ready to be built.", None


def describe_open_days(days: Iterable[OpenDay], zone: ZoneInfo) -> Iterator[str]:
    """Days that are alike share a line, and the worst come first."""
    alike = defaultdict(list)
    for day in sorted(days, key=lambda day: _WORST_FIRST.index(day.state)):
        until = f" until {day.until.astimezone(zone):%Y-%m-%d %H:%M %Z}" if day.until else ""
        alike[f"{day.state.capitalize()}{until}", day.dataset, day.why].append(day.dt)
    for (state, dataset, why), dts in alike.items():
        yield f"{state}: {dataset}, {describe(dts)}. {why}"
