"""The object that `logpond.open()` returns. Heavy libraries load in the methods that need them."""

import os
from collections.abc import Callable, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from logpond.api.errors import own_errors
from logpond.api.project import Project
from logpond.api.results import LandResult, RunResult, Status, land_result, run_result
from logpond.base.days import day_range, local_day
from logpond.base.errors import LogpondError, SettingsError
from logpond.base.progress import SILENT, Progress
from logpond.pipeline import run as pipeline
from logpond.pipeline.dry_run import describe_run
from logpond.pipeline.status import day_statuses, stream_statuses

if TYPE_CHECKING:
    import pyarrow as pa

    from logpond.landing.preview import Preview
    from logpond.privacy.request import Holdings

Day = str | date | None
AnyPath = str | os.PathLike[str]


class Pond:
    """A project. `start` and `end` are days, both included, as `YYYY-MM-DD` or as dates."""

    def __init__(self, path: AnyPath = ".", *, progress: Progress = SILENT) -> None:
        with own_errors():
            self._project = Project(_expanded(path))
        self._progress = progress

    def __repr__(self) -> str:
        return f"Pond({str(self._project.root)!r})"

    @own_errors()
    def run(self, start: Day = None, end: Day = None, *, accept: str | None = None) -> RunResult:
        """Land what is new, then build, check and publish the stale days, or else these days.

        With a reason in `accept`, days that fail their checks are published too.
        """
        days, accept = self._days(start, end), _reason(accept)
        return run_result(pipeline.run(self._project, days, accept=accept, progress=self._progress))

    @own_errors()
    def plan(self, start: Day = None, end: Day = None, *, accept: str | None = None) -> list[str]:
        """Say in a few sentences what `run` would do, and change nothing."""
        return list(describe_run(self._project, self._days(start, end), _reason(accept)))

    @own_errors()
    def land(self, *, redo: str | None = None) -> LandResult:
        """Load what is new into `landed.*`, or else reload the source that `redo` names."""
        sources = None if redo is None else [self._project.source(redo).name]
        report = pipeline.land(self._project, sources, redo=bool(sources), progress=self._progress)
        return land_result(report)

    @own_errors()
    def status(self, start: Day = None, end: Day = None) -> Status:
        """Each day's state, counts and checks, and each Kafka source's lag."""
        if not (days := day_statuses(self._project, self._days(start, end))):
            self._project.require_readable_warehouse()
        return Status(days, stream_statuses(self._project))

    @own_errors()
    def preview(self, source: str, limit: int = 3) -> "Preview":
        """Parse a source's first lines, and keep `limit` records and rejects. Nothing lands."""
        from logpond.landing.preview import preview_source

        if limit < 1:
            raise SettingsError(f"'limit' is {limit}. Give 1 or more.")
        return preview_source(self._project, source, limit)

    @own_errors()
    def sql(self, sql: str, parameters: Sequence[object] = ()) -> "pa.Table":
        """Query `marts.*` or `landed.*`. Each `?` stands for the next of `parameters`."""
        from logpond.warehouse.queries import query_table

        return query_table(self._project.engine, sql, parameters)

    @own_errors()
    def report(
        self,
        path: AnyPath | None = None,
        start: Day = None,
        end: Day = None,
        *,
        phone_numbers: bool = False,
    ) -> Path:
        """Write the HTML report, by default to report.html in the project, and return its path."""
        from logpond.report.page import write_report

        self._project.require_readable_warehouse()
        file = self._project.root / "report.html" if path is None else _expanded(path)
        first, last = self._day(start), self._day(end)
        write_report(self._project, file, first, last, phone_numbers=phone_numbers)
        return file

    @own_errors()
    def export(self, table: str, path: AnyPath, start: Day = None, end: Day = None) -> int:
        """Write a mart or a view to a .csv, .parquet or .xlsx file, and count its rows."""
        from logpond.export.files import export_file

        days = self._days(start, end)
        return export_file(self._project, table, days, _expanded(path), self._progress)

    @own_errors()
    def forget(
        self, subscriber: str, *, confirm: bool | Callable[["Holdings"], bool] = False
    ) -> "Holdings":
        """Return what is held on a person and, only if confirmed, erase them for good.

        `confirm` is True, or a function that is shown what is held and returns True.
        """
        from logpond.privacy import request

        found = request.look_up(self._project, subscriber, self._progress)
        # Text such as "no" is true to Python, and must not erase anyone.
        if not isinstance(answer := confirm(found) if callable(confirm) else confirm, bool):
            raise SettingsError(f"'confirm' gave {answer!r}. It must be True or False.")
        if answer and not request.forget(self._project, subscriber, self._progress):
            raise LogpondError(
                "They will be kept out, but the erasure is not complete. "
                "`logpond doctor` says what is left to do."
            )
        return found

    def _days(self, start: Day, end: Day) -> list[str] | None:
        first, last = self._day(start), self._day(end)
        if first is not None and last is not None:
            return day_range(first, last)
        if first != last:
            raise SettingsError("'start' and 'end' go together. For one day, give it as both.")
        return None

    def _day(self, day: Day) -> str | None:
        if isinstance(day, datetime):
            return local_day(day, self._project.settings.zone) if day.tzinfo else str(day.date())
        return None if day is None else str(day)


def _reason(accept: str | None) -> str | None:
    if accept is not None and not (isinstance(accept, str) and accept.strip()):
        raise SettingsError("'accept' needs a reason, which is kept with the day.")
    return accept


def _expanded(path: AnyPath) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises on an unknown ~name)
