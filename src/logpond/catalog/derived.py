"""What each derived mart reads, and what follows from that for its days.

A derived mart is a dataset of its own in the `days` table, named like its table: `marts.NAME`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date
from graphlib import TopologicalSorter

from pydantic import Field
from sqlalchemy import Connection, select

from logpond.base.days import describe
from logpond.catalog.database import Record, insert
from logpond.catalog.days import (
    DERIVED_PREFIX,
    Day,
    DayKey,
    Publication,
    Verdict,
    is_derived,
    load_days,
)
from logpond.catalog.partitions import PartitionKey
from logpond.catalog.schema import marks

_MARK = "derived:"
_NOT_BUILT = "was not built"


class DerivedMart(Record):
    dataset: str
    lookback: int
    # Each mart by its qualified name, with its dataset. None is for one that all datasets share.
    reads: dict[str, str | None]
    # For each site mart among those, the sources that are sites. It is empty on days without them.
    sites: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # Why its model cannot be built. The rest is then as it was when the model last worked.
    broken: str | None = None

    @property
    def name(self) -> str:
        return mart_name(self.dataset)

    def window(self, dt: str) -> list[str]:
        """The days that `dt` reads, from itself backwards."""
        last = date.fromisoformat(dt).toordinal()
        return [_day(last - back) for back in range(min(self.lookback + 1, last))]

    def holding(self, dts: Iterable[str]) -> set[str]:
        """The days whose windows hold any of these."""
        firsts = {date.fromisoformat(dt).toordinal() for dt in dts}
        numbers = {first + ahead for first in firsts for ahead in range(self.lookback + 1)}
        return {_day(number) for number in numbers if number <= date.max.toordinal()}


def _day(ordinal: int) -> str:
    return date.fromordinal(ordinal).isoformat()


def mart_name(dataset: str) -> str:
    return dataset.removeprefix(DERIVED_PREFIX)


def load_derived(db: Connection) -> dict[str, DerivedMart]:
    """By dataset, as the last run recorded them. Those that are switched off are not there."""
    stored: Iterable[str] = db.scalars(select(marks.c.value).where(marks.c.name.startswith(_MARK)))
    return {mart.dataset: mart for mart in map(DerivedMart.model_validate_json, sorted(stored))}


def save_derived(db: Connection, marts: Iterable[DerivedMart]) -> None:
    db.execute(marks.delete().where(marks.c.name.startswith(_MARK)))
    insert(db, marks, [{"name": _MARK + m.dataset, "value": m.model_dump_json()} for m in marts])


class Windows:
    """The derived marts, with every day of every dataset at one moment."""

    def __init__(self, marts: Mapping[str, DerivedMart], days: Mapping[DayKey, Day]) -> None:
        self.marts, self.days = marts, dict(days)
        self._unsettled: dict[str, dict[str, list[tuple[str, str]]]] = {}

    def waves(self) -> Iterator[list[DerivedMart]]:
        """The marts in groups, each after those that it reads."""
        order = TopologicalSorter(
            {name: mart.reads.keys() & self.marts.keys() for name, mart in self.marts.items()}
        )
        order.prepare()
        while ready := order.get_ready():
            yield [self.marts[name] for name in sorted(ready)]
            order.done(*ready)

    def derived_days(self) -> list[Day]:
        """Oldest first."""
        days = (day for day in self.days.values() if day.dataset in self.marts)
        return sorted(days, key=lambda day: (day.dt, day.dataset))

    def reach(self, dts: Collection[str]) -> set[DayKey]:
        """The derived days that depend on these days, even through another derived mart."""
        reached: dict[str, set[str]] = {}
        for mart in (mart for wave in self.waves() for mart in wave):
            through = (dt for name in mart.reads for dt in reached.get(name, dts))
            reached[mart.dataset] = mart.holding(through)
        return {(name, dt) for name in reached for dt in reached[name]} & self.days.keys()

    def waits_for(self, day: Day) -> str | None:
        """What keeps a derived day from being built now."""
        mart = self.marts[day.dataset]
        if day.sealed or mart.broken:
            return None if day.sealed else mart.broken
        if mart.dataset not in self._unsettled:
            self._unsettled[mart.dataset] = defaultdict(list)
            for table, read in self.inputs(mart):
                if cause := _cause_to_wait(mart, table, read):
                    self._unsettled[mart.dataset][read.dt].append(cause)
        unsettled, found = self._unsettled[mart.dataset], defaultdict(list)
        for dt in mart.window(day.dt) if unsettled else ():
            for cause in unsettled.get(dt, ()):
                found[cause].append(dt)
        causes = [f"{what} {how} on {describe(dts)}" for (what, how), dts in sorted(found.items())]
        if any(how == _NOT_BUILT for _, how in found):
            causes.append("`logpond run --outdated` builds the days that a mart lacks")
        return "; ".join(causes) or None

    def inputs(self, mart: DerivedMart) -> list[tuple[str, Day]]:
        """Each day of each table that the mart reads."""
        return [
            (table, day)
            for table, dataset in mart.reads.items()
            for day in self.days.values()
            if (day.dataset == dataset if dataset else not is_derived(day.dataset))
        ]

    def follow(
        self, republished: Collection[DayKey], rewritten: Collection[PartitionKey]
    ) -> "Windows":
        """The same, once the derived days have taken in a change to these days and partitions.

        A mart has a day whose window holds a day of its inputs, up to the latest of those. The
        day is sealed while its window has lost a day, and else goes stale when its window changes.
        """
        after, changed = Windows(self.marts, self.days), set(republished)
        for mart in (mart for wave in self.waves() for mart in wave):
            inputs = after.inputs(mart)
            dts = {day.dt for _, day in inputs}
            latest = max(dts, default="")
            wanted = {dt for dt in mart.holding(dts) if dt <= latest}
            lost = mart.holding(day.dt for table, day in inputs if _is_lost(mart, table, day))
            outdated = mart.holding(
                day.dt
                for table, day in inputs
                if day.key in changed or (table, day.dt) in rewritten
            )
            for dt in wanted | {dt for dataset, dt in self.days if dataset == mart.dataset}:
                day = after.days.pop((mart.dataset, dt), None) or Day(dataset=mart.dataset, dt=dt)
                if dt not in lost and (dt in outdated or day.sealed):
                    day = made_stale(day)
                    changed.add(day.key)
                if dt in wanted or day.publication:
                    is_sealed = dt in lost
                    after.days[day.key] = (
                        day if day.sealed == is_sealed else day.changed(sealed=is_sealed)
                    )
        return after

    def as_if_published(self, keys: Collection[DayKey]) -> "Windows":
        """What a build of these days would leave, if all of them passed."""
        passed = {
            "verdict": Verdict(build=0, landed_version=0, settings="", failed_checks=()),
            "publication": Publication(
                build=0, landed_version=0, published_at=0, reference_versions={}, audit=()
            ),
        }
        days = {
            (dataset, dt): Day(dataset=dataset, dt=dt).changed(**passed) for dataset, dt in keys
        }
        return Windows(self.marts, self.days | days).follow(keys, ())


def built_from(
    days: Iterable[Day], keys: Collection[DayKey], partitions: Collection[PartitionKey]
) -> list[Day]:
    """The derived days whose published rows rest on these days or partitions, even through others.

    It goes by the window that each was built with, so its mart may be switched off or changed.
    """
    left = {day.key: (day, day.publication) for day in days if day.publication}
    found: list[Day] = []
    earliest = min((dt for _, dt in (*keys, *partitions)), default="")
    while keys or partitions:
        dts: dict[str | None, set[int]] = defaultdict(set)
        for name, dt in (*keys, *partitions):
            for each in (name,) if is_derived(name) else (name, None):
                dts[each].add(date.fromisoformat(dt).toordinal())
        reached = [
            day
            for day, built in left.values()
            if (day.dt >= earliest and _has_unknown_inputs(day, built))
            or any(
                0 <= date.fromisoformat(day.dt).toordinal() - read <= built.lookback
                for table, dataset in built.reads.items()
                for read in dts[table] | dts[dataset]
            )
        ]
        found += (left.pop(day.key)[0] for day in reached)
        keys, partitions = [day.key for day in reached if not day.sealed], ()
    return found


def _has_unknown_inputs(day: Day, built: Publication) -> bool:
    """The derived marts that it read may have been built again since, from other windows."""
    return day.state != "published" and any(map(is_derived, built.reads))


def made_stale(day: Day) -> Day:
    """A derived day's version counts the changes to its window. No build has tried this one."""
    return day.changed(landed_version=day.landed_version + 1, started_at=None)


def load_windows(db: Connection) -> Windows:
    marts = load_derived(db)
    return Windows(marts, load_days(db, derived=True) if marts else {})


def _why_missing(mart: DerivedMart, table: str, day: Day) -> str | None:
    """Why a published day is not in the table. A day that was built and gave no rows is in it."""
    if day.publication is None:
        return None
    if mart_name(table) in day.publication.held_up:
        return "is blocked"
    is_daily = mart.reads[table] is not None and not is_derived(day.dataset)
    return _NOT_BUILT if is_daily and day.publication.lacks(table, mart.sites.get(table)) else None


def _cause_to_wait(mart: DerivedMart, table: str, day: Day) -> tuple[str, str] | None:
    """A sealed day will never be built again, so there is nothing to wait for."""
    if day.sealed:
        return None
    if day.state != "published":
        return day.dataset, "failed" if day.state == "failed" else "is stale"
    return (table, why) if (why := _why_missing(mart, table, day)) else None


def _is_lost(mart: DerivedMart, table: str, day: Day) -> bool:
    if day.publication is None:
        return day.sealed
    return table in day.publication.expired or bool(day.sealed and _why_missing(mart, table, day))
