"""What the methods of a `Pond` return. A day is a `YYYY-MM-DD` string."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from logpond.catalog.days import DayKey
from logpond.catalog.derived import mart_name
from logpond.pipeline.reports import BuildReport, DerivedReport, describe_check
from logpond.pipeline.run import RunReport


@dataclass(frozen=True)
class LandResult:
    """The days that changed, the lines that were added, and what could not be read."""

    days: list[str]
    rows_landed: int
    rejected: int
    problems: list[str]

    @property
    def ok(self) -> bool:
        return not self.problems


@dataclass(frozen=True)
class DerivedResult:
    """The days of each derived mart, by its name, that a run built or left waiting."""

    published: dict[str, list[str]] = field(default_factory=dict)
    failed: dict[str, list[str]] = field(default_factory=dict)
    # Each day with the reason.
    waiting: dict[str, dict[str, str]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.failed and not self.problems


@dataclass(frozen=True)
class RunResult:
    """The days that a run built. One has failed if any of its datasets was not published."""

    published: list[str]
    failed: list[str]
    # Why days failed, and the troubles of sources and exports.
    problems: list[str]
    landed: LandResult
    derived: DerivedResult = field(default_factory=DerivedResult)
    # Those of the problems that are models refused before anything was built.
    refused: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.failed and not self.problems and self.derived.ok


@dataclass(frozen=True)
class Status:
    """One entry for each day, oldest first, each Kafka source, derived day and source."""

    days: list[dict[str, Any]]
    streams: list[dict[str, Any]]
    derived: list[dict[str, Any]] = field(default_factory=list)
    sources: list[dict[str, Any]] = field(default_factory=list)


def land_result(report: RunReport) -> LandResult:
    return LandResult(
        days=sorted({dt for each in report.landings for dt in each.days}),
        rows_landed=sum(each.total("rows_landed") for each in report.landings),
        rejected=sum(each.total("rejected") for each in report.landings),
        problems=[f"{each.source}: {text}" for each in report.landings for text in each.problems],
    )


def run_result(report: RunReport) -> RunResult:
    published, failed, problems = _outcome(report.chosen, report.builds)
    failed_days = {dt for _, dt in failed}
    landed = land_result(report)
    return RunResult(
        published=sorted({dt for _, dt in published} - failed_days),
        failed=sorted(failed_days),
        problems=[*landed.problems, *report.refused, *problems, *report.export_problems],
        refused=report.refused,
        landed=landed,
        derived=_derived_result(report.derived),
    )


def _derived_result(report: DerivedReport) -> DerivedResult:
    published, failed, problems = _outcome(report.chosen, report.builds)
    waiting: dict[str, dict[str, str]] = {}
    for (dataset, dt), reason in sorted(report.waiting.items()):
        waiting.setdefault(mart_name(dataset), {})[dt] = reason
    return DerivedResult(_by_mart(published), _by_mart(failed), waiting, problems + report.errors)


def _outcome(
    chosen: set[DayKey], builds: list[BuildReport]
) -> tuple[set[DayKey], set[DayKey], list[str]]:
    """The days that were published, those that failed, and why."""
    published = {key for build in builds for key in build.published}
    failed = chosen - published - {key for build in builds for key in build.superseded}
    checks = [
        describe_check(check)
        for build in builds
        for check in build.objections
        if check.outcome == "failed" and (check.dataset, check.dt) in failed
    ]
    return published, failed, checks + [error for build in builds for error in build.errors]


def _by_mart(keys: Iterable[DayKey]) -> dict[str, list[str]]:
    days: dict[str, list[str]] = {}
    for dataset, dt in sorted(keys):
        days.setdefault(mart_name(dataset), []).append(dt)
    return days
