"""What a build did, and how to tell the user."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from logpond.base.days import describe
from logpond.catalog.builds import Build
from logpond.catalog.checks import CheckResult
from logpond.catalog.days import DayKey, is_derived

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
    # Those of the published days that had not ended.
    partial: list[DayKey] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.failed and not self.errors


@dataclass
class DerivedReport:
    builds: list[BuildReport] = field(default_factory=list)
    # The days that the run set out to build.
    chosen: set[DayKey] = field(default_factory=set)
    # The days that could not be built yet, each with the reason.
    waiting: dict[DayKey, str] = field(default_factory=dict)
    # One for each mart whose model cannot be built.
    errors: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.errors and all(build.ok for build in self.builds)


def describe_waits(waiting: Mapping[DayKey, str]) -> Iterator[str]:
    by_reason = defaultdict(list)
    for (dataset, dt), reason in sorted(waiting.items()):
        by_reason[dataset, reason].append(dt)
    shown: Counter[str] = Counter()
    rest: dict[str, list[str]] = defaultdict(list)
    for (dataset, reason), dts in by_reason.items():
        shown[dataset] += 1
        if shown[dataset] <= EXAMPLES:
            yield f"{dataset} waits on {describe(dts)}, because {reason}."
        else:
            rest[dataset] += dts
    for dataset, dts in rest.items():
        yield f"{dataset} also waits on {describe(dts)}. See marts.derived_status."


def build_errors(build: Build) -> list[str]:
    """Why datasets and models were set aside."""
    held = defaultdict(list)
    for name, each in sorted(build.pins.held_up.items()):
        held[each.reason].append(name)
    return [
        *dict.fromkeys(build.pins.broken.values()),
        *(f"Built without {', '.join(names)}. {reason}" for reason, names in held.items()),
    ]


def describe_check(result: CheckResult) -> str:
    return (
        f"{result.dt} {result.dataset}: {result.name} {result.outcome}. "
        f"Expected: {result.expected} Seen: {result.observed.removesuffix('.')}."
    )


def log_build(report: BuildReport, said: Collection[str] = (), *, in_airflow: bool = False) -> None:
    by_check: dict[str, list[CheckResult]] = defaultdict(list)
    for result in report.objections:
        by_check[result.name].append(result)
    for name, results in by_check.items():
        level = logging.ERROR if results[0].outcome == "failed" else logging.WARNING
        for each in results[:EXAMPLES]:
            log.log(level, "%s", describe_check(each))
        if rest := results[EXAMPLES:]:
            log.log(level, "%s also %s on %s.", name, rest[0].outcome, describe(r.dt for r in rest))

    for line in describe_outcome(report):
        log.info("%s", line)
    for dataset, days in _by_dataset(report.failed).items():
        log.error(
            "Not published, %s: %s. Analysts keep the last good version. %s",
            dataset,
            describe(days),
            remedy(dataset, days[0], in_airflow=in_airflow),
        )
    log_errors(report.errors, said)


def remedy(dataset: str, dt: str, *, in_airflow: bool) -> str:
    """What a person can do about a failed day, where they are."""
    command = f"`logpond run --date {dt} --accept REASON`"
    if not in_airflow:
        return f"Fix the cause and run again, or publish anyway with {command}."
    return (
        f"Fix the cause and clear {'build_derived' if is_derived(dataset) else 'plan_builds'}, or "
        f"accept the failure under Browse > Logpond days. On the command line: {command}."
    )


def describe_outcome(report: BuildReport) -> Iterator[str]:
    """The days that were built and did not fail."""
    for dataset, days in _by_dataset(report.published).items():
        yield f"Published {dataset}: {describe(days)}."
    for dataset, days in _by_dataset(report.superseded).items():
        yield f"Left {dataset} to a newer build: {describe(days)}."
    if report.partial:
        yield f"Partial, as the day had not ended: {describe(dt for _, dt in report.partial)}."


def log_errors(errors: Iterable[str], said: Collection[str] = ()) -> None:
    """Each less its reason, if that is one of those already `said`."""
    for error in errors:
        if new := error.removesuffix(next(filter(error.endswith, said), "")).strip():
            log.error("%s", new)


def _by_dataset(keys: list[DayKey]) -> dict[str, list[str]]:
    days = defaultdict(list)
    for dataset, dt in keys:
        days[dataset].append(dt)
    return days
