"""The days that someone should look at, wherever they are in the calendar."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from logpond.pipeline.waits import OpenDay
from logpond.report.days.marks import Mark, marks_named
from logpond.report.masking import mask


@dataclass(frozen=True)
class Concern:
    mark: Mark
    why: str
    until: datetime | None
    # Oldest first.
    dts: list[str]
    # Each dataset, with the first of those days that it has.
    firsts: dict[str, str]


def concerns(open_days: Iterable[OpenDay]) -> list[Concern]:
    """Waiting days last, and else the newest first. Days that wait for one thing share an entry."""
    alike = defaultdict(list)
    for each in sorted(open_days, key=lambda each: (each.dt, each.dataset)):
        if each.state != "building":
            apart = None if each.state == "waiting" else each.dt
            alike[each.state, each.why, each.until, apart].append(each)
    found = [_concern(days) for days in alike.values()]
    return sorted(found, key=lambda each: (each.mark.key != "waiting", each.dts[-1]), reverse=True)


def _concern(days: list[OpenDay]) -> Concern:
    firsts = {each.dataset: each.dt for each in reversed(days)}
    return Concern(
        marks_named([days[0].state])[0],
        mask(days[0].why),
        days[0].until,
        sorted({each.dt for each in days}),
        dict(sorted(firsts.items())),
    )
