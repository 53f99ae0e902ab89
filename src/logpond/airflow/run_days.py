"""Which local days a DAG run is for."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol
from zoneinfo import ZoneInfo

from logpond.base.days import day_range, local_day, shift
from logpond.base.errors import SettingsError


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


def request_of(run: Run, params: Mapping[str, Any], zone: ZoneInfo) -> Request:
    """Airflow's `ds` is a UTC date, a day early east of Greenwich, so it is never used."""
    accept = (params.get("accept") or "").strip() or None
    if run.run_type in ("scheduled", "backfill") and run.data_interval_start:
        day = local_day(run.data_interval_start, zone)
        return Request([day], waits=True, unless_current=run.run_type == "scheduled", accept=accept)

    first, last = params.get("from_date"), params.get("to_date")
    if last and not first:
        raise SettingsError("to_date is set but from_date is not. Fill in from_date too.")
    if first:
        return Request(day_range(first, last or first), accept=accept)
    # The CLI and the UI infer different intervals for a manual run, but agree on its date.
    yesterday = shift(local_day(run.run_after, zone), -1)
    dated = local_day(run.logical_date, zone) if run.logical_date else yesterday
    return Request([min(dated, yesterday)], accept=accept)
