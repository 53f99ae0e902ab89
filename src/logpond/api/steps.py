"""A run cut into steps for a scheduler. They pass each other ids; the catalog holds the rest.

Heavy libraries are imported inside the steps, so that parsing a DAG stays quick.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime

from logpond.api.project import Project
from logpond.base.days import describe
from logpond.base.errors import LogpondError, SettingsError, suggest
from logpond.catalog import attempts
from logpond.catalog.builds import open_builds
from logpond.catalog.days import Day, DayKey, Origin, is_derived, load_days
from logpond.catalog.derived import Windows, load_derived
from logpond.landing import land as landing
from logpond.landing.reports import LandingReport, log_landing
from logpond.pipeline import run, selection
from logpond.pipeline.late_gate import load_gate
from logpond.pipeline.missing_days import record_missing_days
from logpond.pipeline.reports import BuildReport, DerivedReport, log_build
from logpond.pipeline.transform import transform
from logpond.warehouse import sync

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class NamedDays:
    to_build: set[DayKey]
    sealed: set[str]
    # A sentence for each reason to pass days over.
    passed_over: list[str]


def has_settled(project: Project, day: str) -> bool:
    if too_early := datetime.now(UTC) < (settled := selection.settled_at(project, day)):
        log.info("Late files may arrive until %s.", settled)
    return not too_early


def have_arrived(project: Project, days: list[str]) -> bool:
    """Whether the required sources have delivered these days. It lands those that had not."""
    now = datetime.now(UTC)
    if missing := sorted({each.name for each, _ in selection.awaited_sources(project, days, now)}):
        log.info("Looking for %s.", ", ".join(missing))
        run.land(project, missing)
    return not selection.awaited_sources(project, days, now)


def plan_landing(project: Project) -> list[list[int]]:
    """Find the new files, and cut a large delivery into batches for several workers."""
    return [list(each) for name in project.sources for each in landing.share_landing(project, name)]


def land_batch(project: Project, batch: list[int]) -> None:
    """Parse one batch of a large delivery."""
    landing.land_batch(project, *batch)


def land(
    project: Project, source: str, landed: Callable[[LandingReport], None] = lambda report: None
) -> None:
    """Land whatever is still new in one source, and commit it. `landed` is told before it fails."""
    log_landing(report := landing.land_source(project, source))
    landed(report)
    if report.problems:
        raise LogpondError("\n".join(report.problems))


def add_partitions(project: Project) -> None:
    """Show the landed days to the engine, even if a source failed."""
    sync.add_partitions(project)


def named_days(
    project: Project, days: list[str], dataset: str | None, *, unless_current: bool = False
) -> NamedDays:
    with project.catalog.read() as db:
        names = {*project.datasets, *load_derived(db)}
        known = load_days(db, days, derived=is_derived(dataset)).values()
    if dataset is not None and dataset not in names:
        raise SettingsError(f"There is no dataset '{dataset}'. {suggest(dataset, names)}")
    known_here = [day for day in known if dataset in (None, day.dataset)]
    keys = selection.named_days(project, days, unless_current=unless_current)
    keys |= {day.key for day in known_here if is_derived(day.dataset) and not day.sealed}
    keys = {key for key in keys if dataset in (None, key[0])}
    left = set(days) - {dt for _, dt in keys}
    sealed = {day.dt for day in known_here if day.sealed}
    passed_over = {
        f"There are no {f'{dataset} ' if dataset else ''}logs for": left
        - {d.dt for d in known_here},
        "Retention has deleted the logs of": sealed,
        "Already published and up to date:": (left & {day.dt for day in known_here}) - sealed,
    }
    reasons = [f"{why} {describe(dts)}." for why, dts in passed_over.items() if dts]
    return NamedDays(keys, sealed, reasons)


def plan_ready_builds(
    project: Project, origin: Origin | None = None, *, again: bool = False
) -> list[int]:
    """Pin the stale days that are ready, and have not been built within `settle`.

    With `again`, also the days that this run has failed on.
    """
    record_missing_days(project, now := datetime.now(UTC))
    keys = selection.ready_days(project, now)
    if again and origin:
        keys |= selection.days_to_try_again(project, origin)
    return start_builds(project, keys, origin=origin)


def start_builds(
    project: Project, keys: set[DayKey], accept: str | None = None, origin: Origin | None = None
) -> list[int]:
    if not keys:
        log.info("There is nothing to build.")
        return []
    from logpond.pipeline.pinning import batches, start_build

    log.info("Building %s.", describe(dt for _, dt in keys))
    return [start_build(project, batch, accept, origin=origin) for batch in batches(project, keys)]


def running_builds(project: Project) -> dict[Origin, list[str]]:
    """The days of each DAG run whose builds have not ended, as far as the catalog knows."""
    with project.catalog.read() as db:
        dts = {day.dt for build in open_builds(db) if build.pins.origin for day in build.days}
        found = attempts.load_attempts(db, load_days(db, dts, derived=True)).values()
    running = defaultdict(list)
    for attempt in found:
        if attempt.origin and not attempt.failed:
            running[attempt.origin].append(attempt.dt)
    return running


def note_crash(project: Project, origin: Origin) -> None:
    """The run's builds stay open, so that clearing the task that failed can carry one on."""
    if project.has_catalog:
        with project.catalog.write() as db:
            attempts.note_failed(db, attempts.builds_of(db, origin))


def _carry_on(project: Project, number: int) -> None:
    with project.catalog.write() as db:
        attempts.note_failed(db, [number], failed=False)


def dbt_build(project: Project, number: int) -> None:
    from logpond.pipeline.pinning import attach_inputs

    _carry_on(project, number)
    attach_inputs(project, number)
    transform(project, number)


def validate(project: Project, number: int) -> int:
    """Check each day with Great Expectations. A day that fails is held back by `publish`."""
    _carry_on(project, number)
    for result in load_gate().validate(project, number):
        log.info("%s %s %s %s", result.dt, result.name, result.outcome, result.observed)
    return number


def publish(project: Project, number: int) -> BuildReport:
    from logpond.pipeline import publish as publishing

    log_build(report := publishing.publish(project, number), in_airflow=True)
    return report


def build_derived(
    project: Project,
    days: Collection[str] = (),
    accept: str | None = None,
    origin: Origin | None = None,
    *,
    only: str | None = None,
    again: bool = False,
) -> DerivedReport:
    """Build the derived days that are due, but not those whose model broke within `settle`.

    Those that depend on `days` are built at once, and `accept` is for them alone. With `only`,
    those are that mart's days, due or not. With `again`, so are those that this run has failed on.
    """
    rested = (datetime.now(UTC) - project.settings.settle).timestamp()
    named = {(only, dt) for dt in days} if only else set()
    failed = (
        selection.days_to_try_again(project, origin, derived=True) if again and origin else set()
    )

    def choose(windows: Windows) -> list[Day]:
        asked = set() if only and accept else windows.reach(days)
        due = selection.chosen_derived(project, windows, None, all_failed=bool(accept))
        keys = named | (failed & asked if days else failed)
        keys |= {
            day.key
            for day in due
            if day.key in asked or (not accept and (day.started_at or 0) <= rested)
        }
        return [day for day in windows.derived_days() if day.key in keys and not day.sealed]

    return run.build_derived(project, choose, accept=accept, origin=origin)


def send_exports(project: Project) -> None:
    """Send the pending days, even if nothing was built or a day failed."""
    if problems := run.after_publishing(project):
        raise LogpondError("\n".join(problems))
