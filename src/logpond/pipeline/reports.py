"""What a build did, and how to tell the user."""

import logging
from collections import defaultdict
from dataclasses import dataclass, field

from logpond.base.days import describe
from logpond.catalog.checks import CheckResult
from logpond.catalog.days import DayKey

log = logging.getLogger(__name__)

EXAMPLES = 5


@dataclass
class BuildReport:
    published: list[DayKey] = field(default_factory=list)
    failed: list[DayKey] = field(default_factory=list)
    # Days that a newer build got to first.
    superseded: list[DayKey] = field(default_factory=list)
    # The checks that failed or warned.
    objections: list[CheckResult] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.failed and not self.errors


def describe_check(result: CheckResult) -> str:
    return (
        f"{result.dt} {result.dataset}: {result.name} {result.outcome}. "
        f"Expected: {result.expected} Seen: {result.observed}."
    )


def log_build(report: BuildReport) -> None:
    by_check = defaultdict(list)
    for result in report.objections:
        by_check[result.name].append(result)
    for name, results in by_check.items():
        level = logging.ERROR if results[0].outcome == "failed" else logging.WARNING
        for each in results[:EXAMPLES]:
            log.log(level, "%s", describe_check(each))
        if rest := results[EXAMPLES:]:
            log.log(level, "%s also %s on %s.", name, rest[0].outcome, describe(r.dt for r in rest))

    for dataset, days in _by_dataset(report.published).items():
        log.info("Published %s: %s.", dataset, describe(days))
    for dataset, days in _by_dataset(report.superseded).items():
        log.info("Left %s to a newer build: %s.", dataset, describe(days))
    for dataset, days in _by_dataset(report.failed).items():
        log.error(
            "Not published, %s: %s. Analysts keep the last good version. Fix the cause and run "
            "again, or publish anyway with `logpond run --date %s --accept REASON`.",
            dataset,
            describe(days),
            days[0],
        )
    for error in report.errors:
        log.error("%s", error)


def _by_dataset(keys: list[DayKey]) -> dict[str, list[str]]:
    days = defaultdict(list)
    for dataset, dt in keys:
        days[dataset].append(dt)
    return days
