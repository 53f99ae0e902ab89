"""The object that `logpond.open()` returns. Heavy libraries load in the methods that need them."""

import getpass
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date, datetime
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING

from logpond.api.errors import own_errors
from logpond.api.project import Project
from logpond.api.results import LandResult, RunResult, Status, land_result, run_result
from logpond.base.days import day_range, local_day, parse_day
from logpond.base.errors import IncompleteErasureError, SettingsError
from logpond.base.progress import SILENT, Progress
from logpond.monitoring.freshness import source_statuses, start_waiting
from logpond.monitoring.runs import run_and_notify
from logpond.pipeline import run as pipeline
from logpond.pipeline.dry_run import describe_run
from logpond.pipeline.status import day_statuses, derived_statuses, stream_statuses

if TYPE_CHECKING:
    import pyarrow as pa

    from logpond.api.changes import Plan, RollbackResult
    from logpond.landing.deliveries import DeliveredFile
    from logpond.landing.preview import Preview
    from logpond.landing.withdrawal import WithdrawalPlan
    from logpond.maintenance.deleted_tables import DeletedTable
    from logpond.pipeline.changes.diff import Diff
    from logpond.privacy.request import Holdings

Day = str | date | None
AnyPath = str | os.PathLike[str]


class Pond:
    """A project. `start` and `end` are days, both included, as `YYYY-MM-DD` or as dates."""

    def __init__(self, path: AnyPath = ".", *, progress: Progress = SILENT) -> None:
        with own_errors():
            self._root = Project(_expanded(path)).root
        self._progress = progress

    def __repr__(self) -> str:
        return f"Pond({str(self._root)!r})"

    def run(
        self,
        start: Day = None,
        end: Day = None,
        *,
        accept: str | None = None,
        outdated: bool = False,
    ) -> RunResult:
        """Land what is new, then build, check and publish the stale days, or else these days.

        With a reason in `accept`, days that fail their checks are published too. With `outdated`,
        it builds the stale and the outdated days, or those among these days. Failures, warnings and
        silent sources are told to the URLs under `notify:`.
        """
        with self._opened() as project:
            days, accept = _days(project, start, end), _reason(accept)
            run = partial(
                pipeline.run,
                project,
                days,
                accept=accept,
                outdated=outdated,
                progress=self._progress,
            )
            return run_result(run_and_notify(project, run))

    def plan(
        self,
        start: Day = None,
        end: Day = None,
        *,
        accept: str | None = None,
        outdated: bool = False,
    ) -> list[str]:
        """Say in a few sentences what `run` would do, and change nothing."""
        with self._opened() as project:
            days, accept = _days(project, start, end), _reason(accept)
            return list(describe_run(project, days, accept, outdated=outdated))

    def outdated(self, start: Day = None, end: Day = None) -> "Plan":
        """The published days that were built with older models, rules or settings."""
        from logpond.api import changes

        with self._opened() as project:
            return changes.plan(project, _days(project, start, end))

    def diff(
        self, start: Day, end: Day, *, marts: str | Sequence[str] = (), phone_numbers: bool = False
    ) -> "Diff":
        """Build these days aside, and compare each mart, or these, with what is published."""
        from logpond.api import changes
        from logpond.pipeline.changes.diff import diff_days

        with self._opened() as project:
            if (days := _days(project, start, end)) is None:
                raise SettingsError("Give 'start' and 'end', the days to compare.")
            names = [marts] if isinstance(marts, str) else list(map(str, marts))
            found = diff_days(project, days, names, self._progress)
            return found if phone_numbers else changes.masked(project, found)

    def rollback(
        self,
        day: str | date,
        reason: str | None = None,
        *,
        dataset: str | None = None,
        by: str | None = None,
    ) -> "RollbackResult":
        """Put back the version before the day's last build, or before that of one dataset."""
        from logpond.api import changes

        with self._opened() as project:
            dt = parse_day(str(_day(project, day)))
            by, reason = _text("by", by), _text("reason", reason)
            return changes.roll_back(project, dt, dataset, by, reason, self._progress)

    def files(self, day: str | date) -> list["DeliveredFile"]:
        """The files that have lines on this day."""
        from logpond.landing.deliveries import delivered_files

        with self._opened() as project:
            return delivered_files(project, parse_day(str(_day(project, day))))

    def withdraw(
        self,
        file: str | int | Path,
        reason: str | None = None,
        *,
        source: str | None = None,
        by: str | None = None,
        confirm: bool = False,
    ) -> "WithdrawalPlan":
        """Say what a delivered file has landed, and with `confirm` take that out."""
        from logpond.landing import withdrawal

        with self._opened() as project:
            if confirm is not True:
                return withdrawal.plan_withdrawal(project, str(file), source)
            by, reason = _text("by", by) or getpass.getuser(), _text("reason", reason)
            return withdrawal.withdraw(project, str(file), source=source, by=by, reason=reason)

    def drop_table(self, name: str, *, confirm: bool = False) -> "DeletedTable":
        """Return what a deleted model's table holds and, only if confirmed, drop it for good."""
        from logpond.maintenance import deleted_tables

        if not isinstance(confirm, bool):
            raise SettingsError(f"'confirm' is {confirm!r}. It must be True or False.")
        with self._opened() as project:
            found = deleted_tables.find_deleted_table(project, str(name))
            if confirm:
                deleted_tables.drop_table(project, found.table)
            return found

    def land(self, *, redo: str | None = None) -> LandResult:
        """Load what is new into `landed.*`, or else reload the source that `redo` names."""
        with self._opened() as project:
            sources = None if redo is None else [project.source(str(redo)).name]
            report = pipeline.land(project, sources, redo=bool(sources), progress=self._progress)
            start_waiting(project)
            return land_result(report)

    def status(self, start: Day = None, end: Day = None) -> Status:
        """Each day's state, counts and checks, each source's last record, and Kafka's lag."""
        with self._opened() as project:
            dts = _days(project, start, end)
            if not (days := day_statuses(project, dts)):
                project.require_readable_warehouse()
            streams, derived = stream_statuses(project), derived_statuses(project, dts)
            return Status(days, streams, derived, source_statuses(project))

    def metrics(self) -> str:
        """The project's metrics, in Prometheus' text format."""
        from logpond.monitoring.metrics import render_metrics

        with self._opened() as project:
            return render_metrics(project)

    def preview(self, source: str, limit: int = 3) -> "Preview":
        """Parse a source's first lines, and keep `limit` records and rejects. Nothing lands."""
        from logpond.landing.preview import preview_source

        if not isinstance(limit, Integral) or limit < 1:
            raise SettingsError(f"'limit' is {limit!r}. Give a whole number, 1 or more.")
        with self._opened() as project:
            return preview_source(project, str(source), limit)

    def sql(self, sql: str, parameters: Sequence[object] = ()) -> "pa.Table":
        """Query `marts.*` or `landed.*`. Each `?` stands for the next of `parameters`."""
        from logpond.warehouse.queries import query_table

        with self._opened() as project:
            return query_table(project.engine, sql, parameters)

    def report(
        self,
        path: AnyPath | None = None,
        *,
        start: Day = None,
        end: Day = None,
        host: str | None = None,
        source: str | None = None,
        phone_numbers: bool = False,
    ) -> Path:
        """Write the HTML report, by default to report.html in the project, and return its path."""
        from logpond.report.page import write_report

        with self._opened() as project:
            project.require_readable_warehouse()
            file = project.root / "report.html" if path is None else _expanded(path)
            first, last = _day(project, start), _day(project, end)
            write_report(
                project, file, first, last, host=host, source=source, phone_numbers=phone_numbers
            )
            return file

    def export(self, table: str, path: AnyPath, start: Day = None, end: Day = None) -> int:
        """Write a mart or a view to a .csv, .parquet or .xlsx file, and count its rows."""
        from logpond.export.files import export_file

        with self._opened() as project:
            days = _days(project, start, end)
            return export_file(project, table, days, _expanded(path), self._progress)

    def forget(
        self, subscriber: str | int, *, confirm: bool | Callable[["Holdings"], bool] = False
    ) -> "Holdings":
        """Return what is held on a person and, only if confirmed, erase them for good.

        `confirm` is True, or a function that is shown what is held and returns True.
        """
        from logpond.privacy import request

        # The text of None, of a list or of a rounded float would name someone else.
        if not isinstance(subscriber, str | Integral):
            raise SettingsError(f"'subscriber' is {subscriber!r}. Give one id, as text.")
        with self._opened() as project:
            found = request.look_up(project, str(subscriber), self._progress)
            # Text such as "no" is true to Python, and must not erase anyone.
            if not isinstance(answer := confirm(found) if callable(confirm) else confirm, bool):
                raise SettingsError(f"'confirm' gave {answer!r}. It must be True or False.")
            if answer and not request.forget(project, str(subscriber), self._progress):
                raise IncompleteErasureError(
                    "They will be kept out, but the erasure is not complete. "
                    "`logpond doctor` says what is left to do."
                )
            return found

    @contextmanager
    def _opened(self) -> Iterator[Project]:
        """Afresh for each call: settings, models and the catalog's file may all have changed."""
        with own_errors(), closing(Project(self._root)) as project:
            yield project


def _days(project: Project, start: Day, end: Day) -> list[str] | None:
    first, last = _day(project, start), _day(project, end)
    if first is not None and last is not None:
        return day_range(first, last)
    if first != last:
        raise SettingsError("'start' and 'end' go together. For one day, give it as both.")
    return None


def _day(project: Project, day: Day) -> str | None:
    if isinstance(day, datetime):
        return local_day(day, project.settings.zone) if day.tzinfo else str(day.date())
    return None if day is None else str(day)


def _reason(accept: str | None) -> str | None:
    if accept is not None and not (isinstance(accept, str) and accept.strip()):
        raise SettingsError("'accept' needs a reason, which is kept with the day.")
    return accept


def _text(name: str, given: str | None) -> str | None:
    if given is not None and not (isinstance(given, str) and given.strip()):
        raise SettingsError(f"'{name}' is {given!r}. Give some text, which is kept with the day.")
    return given


def _expanded(path: AnyPath) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises on an unknown ~name)
