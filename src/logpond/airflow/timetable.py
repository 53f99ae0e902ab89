"""The daily DAG's schedule: one run for each of the warehouse's days."""

from zoneinfo import ZoneInfo

import pendulum
from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction
from airflow.timetables.interval import CronDataIntervalTimetable

from logpond.airflow.run_days import backfill_days

MIDNIGHT = "0 0 * * *"


class LocalDays(CronDataIntervalTimetable):
    """A backfill gets the dates that were picked, in whichever time zone they were picked."""

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self._timezone.name)

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        earliest, latest, is_backfill = restriction
        if (
            is_backfill
            and earliest
            and latest
            and (days := backfill_days(earliest, latest, self.zone))
        ):
            first, last = (self._start_of(day) for day in days)
            restriction = TimeRestriction(first, last, catchup=True)
        return super().next_dagrun_info(
            last_automated_data_interval=last_automated_data_interval, restriction=restriction
        )

    def _start_of(self, day: str) -> pendulum.DateTime:
        year, month, number = map(int, day.split("-"))
        return pendulum.datetime(year, month, number, tz=self._timezone).in_timezone("UTC")


def daily(timezone: str) -> CronDataIntervalTimetable:
    """Airflow refuses a timetable that no plugin has registered, and the plugin is optional."""
    from airflow.plugins_manager import get_timetables_plugins

    is_registered = LocalDays in get_timetables_plugins().values()
    return (LocalDays if is_registered else CronDataIntervalTimetable)(MIDNIGHT, timezone)
