"""What the methods of a `Pond` return. A day is a `YYYY-MM-DD` string."""

from dataclasses import dataclass
from typing import Any

from logpond.pipeline.reports import describe_check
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
class RunResult:
    """The days that a run built. One has failed if any of its datasets was not published."""

    published: list[str]
    failed: list[str]
    # Why days failed, and the troubles of sources and exports.
    problems: list[str]
    landed: LandResult

    @property
    def ok(self) -> bool:
        return not self.failed and not self.problems


@dataclass(frozen=True)
class Status:
    """One entry for each day, oldest first, and one for each Kafka source."""

    days: list[dict[str, Any]]
    streams: list[dict[str, Any]]


def land_result(report: RunReport) -> LandResult:
    return LandResult(
        days=sorted({dt for each in report.landings for dt in each.days}),
        rows_landed=sum(each.total("rows_landed") for each in report.landings),
        rejected=sum(each.total("rejected") for each in report.landings),
        problems=[f"{each.source}: {text}" for each in report.landings for text in each.problems],
    )


def run_result(report: RunReport) -> RunResult:
    published = {key for build in report.builds for key in build.published}
    superseded = {key for build in report.builds for key in build.superseded}
    failed = report.chosen - published - superseded
    failed_days = {dt for _, dt in failed}
    landed = land_result(report)
    checks = [
        describe_check(check)
        for build in report.builds
        for check in build.objections
        if check.outcome == "failed" and (check.dataset, check.dt) in failed
    ]
    errors = [error for build in report.builds for error in build.errors]
    return RunResult(
        published=sorted({dt for _, dt in published} - failed_days),
        failed=sorted(failed_days),
        problems=[*landed.problems, *checks, *errors, *report.export_problems],
        landed=landed,
    )
