"""All that the catalog knows of one dataset's day. Logged text is masked here."""

import time
from dataclasses import dataclass, field, replace
from typing import Any

from logpond.catalog.checks import CheckResult, load_results
from logpond.catalog.days import is_derived, load_days
from logpond.catalog.derived import mart_name
from logpond.catalog.previous_versions import holds_withdrawn_lines, load_previous
from logpond.landing.deliveries import DeliveredFile, delivered_files
from logpond.pipeline.plugins import HasPipeline
from logpond.pipeline.status import day_statuses, derived_statuses
from logpond.report.masking import mask, observation_mask

MOST_FILES = 50
_WORST_FIRST = ("failed", "warned", "passed")


@dataclass(frozen=True)
class Details:
    # As `pipeline.status` gives it.
    status: dict[str, Any]
    checks: list[CheckResult]
    # When the version that a rollback would put back was published, and when it goes.
    previous: tuple[float, float] | None
    files: list[DeliveredFile] = field(default_factory=list)
    file_count: int = 0

    @property
    def failed(self) -> list[CheckResult]:
        return [check for check in self.checks if check.outcome == "failed"]

    @property
    def can_be_accepted(self) -> bool:
        is_open = self.status["state"] == "failed" and not self.status["sealed"]
        return is_open and bool(self.failed) and all(check.waivable for check in self.failed)

    @property
    def rejected(self) -> int:
        return sum(source["rejected"] for source in self.status.get("sources", ()))


def load_details(project: HasPipeline, dataset: str, dt: str) -> Details | None:
    """None if nothing has landed."""
    status = _status(project, dataset, dt)
    if status is None:
        return None
    status["accepted"] = status["accepted"] and mask(status["accepted"])
    if rollback := status["rollback"]:
        rollback["reason"] = mask(rollback["reason"] or "")
    files = [] if is_derived(dataset) else delivered_files(project, dt, dataset)
    return Details(
        status,
        _checks(project, dataset, dt),
        None if status["sealed"] else _previous(project, dataset, dt),
        [_masked(each) for each in sorted(files, key=_most_suspect_first)[:MOST_FILES]],
        len(files),
    )


def _status(project: HasPipeline, dataset: str, dt: str) -> dict[str, Any] | None:
    if is_derived(dataset):
        found = [s for s in derived_statuses(project, [dt]) if s["mart"] == mart_name(dataset)]
    else:
        days = day_statuses(project, [dt])
        found = [each for day in days for each in day["datasets"] if each["dataset"] == dataset]
    return found[0] if found else None


def _checks(project: HasPipeline, dataset: str, dt: str) -> list[CheckResult]:
    with project.catalog.read() as db:
        day = load_days(db, [dt], derived=True).get((dataset, dt))
        results = load_results(db, [day.verdict.build]) if day and day.verdict else []
    clean_observed = observation_mask(project)
    return [
        each.changed(expected=mask(each.expected), observed=clean_observed(each.observed))
        for each in sorted(results, key=lambda each: _WORST_FIRST.index(each.outcome))
        if (each.dataset, each.dt) == (dataset, dt)
    ]


def _previous(project: HasPipeline, dataset: str, dt: str) -> tuple[float, float] | None:
    with project.catalog.read() as db:
        versions = [each for each in load_previous(db, [dt]) if each.dataset == dataset]
        if not versions or holds_withdrawn_lines(db, versions[-1]):
            return None
    until = versions[-1].replaced_at + project.settings.keep_replaced.total_seconds()
    return (versions[-1].publication.published_at, until) if until > time.time() else None


def _most_suspect_first(file: DeliveredFile) -> tuple[bool, bool, int, str]:
    return not file.replaced or bool(file.withdrawn), not file.withdrawn, -file.rejected, file.path


def _masked(file: DeliveredFile) -> DeliveredFile:
    gone = file.withdrawn and replace(file.withdrawn, reason=mask(file.withdrawn.reason or ""))
    return replace(file, path=mask(file.path), withdrawn=gone)
