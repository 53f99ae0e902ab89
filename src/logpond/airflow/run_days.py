"""Which local days a DAG run is for."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Any, Protocol
from zoneinfo import ZoneInfo

from logpond.base.days import day_range, end_of, local_day, parse_day, shift
from logpond.base.errors import SettingsError

# No event is older than this.
FIRST_DAY = "1990-01-01"
FIRST, LAST, ACCEPT = "First day", "Last day", "Accept failed checks because"
# The zones that people live in are less than 11 hours behind UTC, and at most 13 ahead.
_FURTHEST_EAST = timedelta(hours=13)
_FORM_STAYS_OPEN = timedelta(hours=6)
_DAY, _HOUR, _MINUTE = timedelta(days=1), timedelta(hours=1), timedelta(minutes=1)


class Run(Protocol):
    """What we need of Airflow's DAG run."""

    @property
    def run_type(self) -> str: ...
    @property
    def run_after(self) -> datetime: ...
    @property
    def logical_date(self) -> datetime | None: ...
    @property
    def data_interval_start(self) -> datetime | None: ...


@dataclass(frozen=True)
class Request:
    days: list[str]
    # A person who triggers a run wants it now. The scheduler and backfills wait for the day.
    waits: bool = False
    # The schedule has no reason to build a day that the catch-up DAG has just published.
    unless_current: bool = False
    accept: str | None = None
    # The one dataset or derived mart to build, if not all.
    dataset: str | None = None


def request_of(run: Run, params: Mapping[str, Any], zone: ZoneInfo) -> Request:
    """Airflow's `ds` is a UTC date, a day early east of Greenwich, so it is never used."""
    accept, dataset = (text_in(params, name) for name in ("accept", "dataset"))
    if run.run_type in ("scheduled", "backfill") and run.data_interval_start:
        day = local_day(run.data_interval_start, zone)
        return Request([day], True, run.run_type == "scheduled", accept, dataset)

    today = local_day(run.run_after, zone)
    if named := days_in(params, today, zone):
        return Request(named, accept=accept, dataset=dataset)
    days = _days_of_interval(run, today, zone)
    # The form fills in the time at which it was opened, which may be just before midnight.
    logical = run.logical_date or run.run_after
    is_dated = run.run_after - logical > _FORM_STAYS_OPEN and local_day(logical, zone) < today
    if accept and (days or not is_dated):
        raise SettingsError(
            f"'{ACCEPT}' is filled in, but '{FIRST}' is not. Trigger the DAG again with the day "
            "whose failed checks you accept."
        )
    if not days:
        # The CLI and the UI infer different intervals for a manual run, but agree on its date.
        dated = local_day(logical, zone)
        _require_begun("The logical date", dated, today, zone)
        days = [min(dated, shift(today, -1))]
    return Request(days, accept=accept, dataset=dataset)


def text_in(params: Mapping[str, Any], name: str) -> str | None:
    return str(params.get(name) or "").strip() or None


def days_in(params: Mapping[str, Any], today: str, zone: ZoneInfo) -> list[str]:
    """The days from the form's first to its last. None if it names none."""
    first, last = text_in(params, "from_date"), text_in(params, "to_date")
    if last and not first:
        raise SettingsError(f"'{LAST}' is filled in, but '{FIRST}' (from_date) is not. Give both.")
    if not first:
        return []
    _require_begun(f"'{FIRST}'", parse_day(first), today, zone)
    _require_begun(f"'{LAST}'", parse_day(last or first), today, zone)
    return day_range(first, last or first)


def picked_days(start: datetime, end: datetime, zone: ZoneInfo) -> tuple[str, str] | None:
    """The first and last date that a person picked, or None if they picked times of day too.

    Airflow's forms send a date as its midnight in the browser's zone, or as its last minute, and
    do not say which zone that is. Such moments are whole days apart, but for a change of clocks.
    """
    start, end = (datetime.fromtimestamp(each.timestamp(), UTC) for each in (start, end))
    ends_a_day = _ends_a_day(end)
    midnight = end.replace(second=0, microsecond=0) + _MINUTE if ends_a_day else end
    is_on_the_quarter = start.timestamp() % (15 * 60) == 0
    apart = midnight - start
    has_whole_days = apart % _DAY == timedelta() or (
        apart > _HOUR and apart % _DAY in (_HOUR, _DAY - _HOUR)
    )
    if not (is_on_the_quarter and has_whole_days):
        return None

    def day_from(moment: datetime) -> str:
        if moment.astimezone(zone).time() == time():
            return local_day(moment, zone)
        return (moment + _FURTHEST_EAST).date().isoformat()

    return day_from(start), shift(day_from(midnight), -1 if ends_a_day else 0)


def backfill_days(start: datetime, end: datetime, zone: ZoneInfo) -> tuple[str, str] | None:
    """The backfill form sends a date's last minute, and the command a midnight, often UTC's."""
    has_dates = _ends_a_day(end) or end.timestamp() % _DAY.total_seconds() == 0
    return picked_days(start, end, zone) if has_dates else None


def _ends_a_day(moment: datetime) -> bool:
    return moment.minute % 15 == 14


def _days_of_interval(run: Run, today: str, zone: ZoneInfo) -> list[str]:
    """Those of a data interval that a person gave, with the day that it ends on."""
    start, end = run.data_interval_start, getattr(run, "data_interval_end", None)
    if not (start and end) or start == end == run.logical_date:
        return []
    for moment in filter(None, (run.logical_date, run.run_after)):
        day = local_day(moment, zone)
        if (start, end) == (end_of(shift(day, -2), zone), end_of(shift(day, -1), zone)):
            return []
    first, last = picked_days(start, end, zone) or (local_day(start, zone), local_day(end, zone))
    _require_begun("The data interval's start", first, today, zone)
    _require_begun("The data interval's end", last, today, zone)
    return day_range(first, last)


def _require_begun(field: str, day: str, today: str, zone: ZoneInfo) -> None:
    if day > today:
        problem = f"has not begun: today is {today} in {zone.key}"
    elif day < FIRST_DAY:
        problem = f"is before {FIRST_DAY[:4]}, where no logs are"
    else:
        return
    raise SettingsError(f"{field} is {day}, which {problem}. Trigger the DAG with another day.")
