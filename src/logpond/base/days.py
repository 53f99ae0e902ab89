"""Calendar days, which are `YYYY-MM-DD` strings everywhere in the warehouse."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from logpond.base.errors import SettingsError

LONGEST_RANGE = 20_000


def parse_day(text: str) -> str:
    try:
        return date.fromisoformat(text.strip()).isoformat()
    except ValueError:
        raise SettingsError(f"'{text}' is not a date. Write it as YYYY-MM-DD.") from None


def shift(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days=days)).isoformat()


def day_range(first: str, last: str) -> list[str]:
    """Every day from `first` to `last`, both included."""
    first, last = parse_day(first), parse_day(last)
    length = (date.fromisoformat(last) - date.fromisoformat(first)).days + 1
    if length < 1:
        raise SettingsError(f"The range starts on {first}, after its end on {last}. Swap them.")
    if length > LONGEST_RANGE:
        raise SettingsError(f"{first} to {last} is over {LONGEST_RANGE:,} days. Check the years.")
    return [shift(first, offset) for offset in range(length)]


def local_day(moment: datetime, zone: ZoneInfo) -> str:
    return moment.astimezone(zone).date().isoformat()


def end_of(day: str, zone: ZoneInfo) -> datetime:
    """The midnight that ends `day`, in UTC so that adding to it is safe across clock changes."""
    return datetime.combine(date.fromisoformat(shift(day, 1)), time(), zone).astimezone(UTC)


def iso_moment(seconds: float) -> str:
    """A moment of the catalog as JSON output has it: in UTC, to the second."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def describe(days: Iterable[str]) -> str:
    ordered = sorted(set(days))
    if len(ordered) <= 3:
        return ", ".join(ordered)
    return f"{len(ordered)} days from {ordered[0]} to {ordered[-1]}"


def ranges(days: Iterable[str]) -> list[tuple[str, str]]:
    """The first and last day of each stretch that has no gap."""
    found: list[tuple[str, str]] = []
    for day in sorted(set(days)):
        first = found.pop()[0] if found and shift(found[-1][1], 1) == day else day
        found.append((first, day))
    return found


_DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-/_.]?(?:month=)?(\d\d)[-/_.]?(?:day=)?(\d\d)(?=(?:\d\d){0,3}(?!\d))"
)


def date_in_path(path: str) -> date | None:
    """The last date that a path spells, as in `2024-03-02`, `20240302` or `2024/03/02`."""
    for year, month, day in reversed(_DATE.findall(path)):
        with suppress(ValueError):
            return date(int(year), int(month), int(day))
    return None


DASHED_DATE = re.compile(r"(?<![0-9A-Za-z])20\d\d-\d\d-\d\d(?!\d)")
_DATE_IN_KEY = re.compile(rf"{DASHED_DATE.pattern}|(?<![0-9A-Za-z])20\d{{6}}(?=T\d)")


def date_in_key(name: str) -> date | None:
    """The first `2024-03-02` or `20240302T…` in an object's name. Bare digits may be random."""
    if found := _DATE_IN_KEY.search(name):
        with suppress(ValueError):
            return date.fromisoformat(found[0])
    return None
