"""The whole job in one process. The DAGs call the same steps as separate tasks."""

import logging
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

from logpond.base.days import describe
from logpond.base.errors import EngineError
from logpond.base.progress import SILENT, Advance, OnWork, Progress
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import Day, DayKey, Origin, empty_days, load_days
from logpond.catalog.derived import Windows, load_windows
from logpond.catalog.leases import Holder
from logpond.landing.land import land_source
from logpond.landing.reports import LandingReport, log_landing
from logpond.pipeline.changes.outdated import mention_outdated, with_outdated
from logpond.pipeline.dbt.process import start_importing_dbt
from logpond.pipeline.derived.marts import record_derived
from logpond.pipeline.held_up import refusals
from logpond.pipeline.late_gate import load_gate
from logpond.pipeline.missing_days import record_missing_days
from logpond.pipeline.plugins import HasPipeline, RunsAfterPublishing, RunsFirst
from logpond.pipeline.reports import (
    BuildReport,
    DerivedReport,
    describe_waits,
    log_build,
    log_errors,
)
from logpond.pipeline.selection import chosen_derived, due_days, named_days, patience_ends_at
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import add_partitions, replace_deleted_warehouse

log = logging.getLogger(__name__)


@dataclass
class RunReport:
    landings: list[LandingReport] = field(default_factory=list)
    builds: list[BuildReport] = field(default_factory=list)
    export_problems: list[str] = field(default_factory=list)
    # The days that the run set out to build.
    chosen: set[DayKey] = field(default_factory=set)
    derived: DerivedReport = field(default_factory=DerivedReport)
    # Why each model that cannot be built at all was refused.
    refused: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        landed = not any(landing.problems for landing in self.landings)
        built = all(build.ok for build in self.builds) and self.derived.ok
        return landed and built and not (self.export_problems or self.refused)


def land(
    project: HasWarehouse,
    sources: Iterable[str] | None = None,
    *,
    redo: bool = False,
    progress: Progress = SILENT,
) -> RunReport:
    """Land these sources, or all. One that fails does not stop the others."""
    if redo:
        replace_deleted_warehouse(project)
    project.require_own_warehouse()
    report = RunReport()
    if not project.sources:
        log.warning("There are no sources yet. Add one under 'sources:' in logpond.yml.")
    for name in project.sources if sources is None else sources:
        report.landings.append(land_source(project, name, redo=redo, progress=progress))
        log_landing(report.landings[-1])
    add_partitions(project)
    return report


def run(
    project: HasPipeline,
    days: Collection[str] | None = None,
    *,
    accept: str | None = None,
    outdated: bool = False,
    progress: Progress = SILENT,
) -> RunReport:
    """Land what is new, then build, validate and publish `days`, or else the days that are due.

    With `outdated`, it builds the due and the outdated days, or those that are among `days`.
    """
    for feature in project.features:
        if isinstance(feature, RunsFirst):
            feature.before_run(project, progress)
    report = land(project, progress=OnWork(progress, partial(start_importing_dbt, project)))
    record_missing_days(project, datetime.now(UTC))
    # If dbt itself fails, each build says so.
    with suppress(EngineError):
        report.refused = refusals(project)
    said = report.refused
    log_errors(said)
    keys, choose = select_days(project, days, accept, outdated=outdated)
    report.chosen = keys
    if days:
        with project.catalog.read() as db:
            known = load_days(db, days).keys()
        if empty := set(days) - {dt for _, dt in keys | known}:
            log.info("No logs for %s: skipped.", describe(empty))
    if keys:
        report.builds = build_days(project, keys, accept=accept, progress=progress, said=said)
    report.derived = build_derived(project, choose, accept=accept, progress=progress, said=said)
    is_outdated = days is None and not outdated and mention_outdated(project)
    if (days is None or outdated) and not (keys or report.derived.chosen or is_outdated):
        log.info("Nothing to build.")
    report.export_problems = after_publishing(project, progress)
    if days is None:
        _warn_of_unpublished(project, keys)
        _warn_of_failed_derived(project, report.derived.chosen)
    return report


def select_days(
    project: HasPipeline, days: Collection[str] | None, accept: str | None, *, outdated: bool
) -> tuple[set[DayKey], Callable[[Windows], Iterable[Day]]]:
    """The datasets' days to build, and what picks the derived days once those are published."""
    if outdated:
        return with_outdated(project, days, all_failed=bool(accept))
    choose = partial(chosen_derived, project, dts=days, all_failed=bool(accept))
    return chosen_days(project, days, accept), choose


def _warn_of_unpublished(project: HasPipeline, just_built: set[DayKey]) -> None:
    days = [day for day in due_days(project, all_failed=True) if day.key not in just_built]
    if still := describe(day.dt for day in days if day.state != "published"):
        log.warning("Still not published: %s. See `logpond status`.", still)
    with project.catalog.read() as db:
        awaited = [day for day in empty_days(db) if not day.verdict]
    for dt in sorted({day.dt for day in awaited} - {day.dt for day in days}):
        ends = patience_ends_at(project, dt).astimezone(project.settings.zone)
        log.warning(
            "A required source has nothing for %s yet. The day fails if that is still so at %s.",
            dt,
            f"{ends:%Y-%m-%d %H:%M %Z}",
        )
    held = [(n, day.dt) for day in days if day.publication for n in day.publication.held_up]
    for name in sorted({name for name, _ in held}):
        log.warning(
            "marts.%s lacks %s, where its model failed. Fix it, or try again with "
            "`logpond run --outdated`.",
            name,
            describe(dt for each, dt in held if each == name),
        )


def _warn_of_failed_derived(project: HasCatalog, just_built: set[DayKey]) -> None:
    with project.catalog.read() as db:
        days = load_windows(db).derived_days()
    failed = {day.key for day in days if day.state == "failed" and not day.sealed} - just_built
    for mart in sorted({mart for mart, _ in failed}):
        dts = describe(dt for name, dt in failed if name == mart)
        log.warning("Still not published, %s: %s. See `logpond status`.", mart, dts)


def after_publishing(project: HasPipeline, progress: Progress = SILENT) -> list[str]:
    """Let the features catch up with the warehouse, as exports do. Returns their problems."""
    features = (each for each in project.features if isinstance(each, RunsAfterPublishing))
    return [problem for each in features for problem in each.after_publishing(project, progress)]


def chosen_days(
    project: HasPipeline, days: Collection[str] | None, accept: str | None
) -> set[DayKey]:
    if days is not None:
        return named_days(project, days)
    return {day.key for day in due_days(project, all_failed=bool(accept))}


def build_days(
    project: HasPipeline,
    keys: Collection[DayKey],
    *,
    accept: str | None = None,
    progress: Progress = SILENT,
    said: Collection[str] = (),
    origin: Origin | None = None,
) -> list[BuildReport]:
    """Build, validate and publish these days, in batches. Errors that were `said` are not again."""
    from logpond.pipeline.pinning import batches

    start_importing_dbt(project)
    reports = []
    for batch in batches(project, keys):
        with progress.step(
            f"Building and checking {describe(dt for _, dt in batch)}", 4
        ) as advance:
            reports.append(_build(project, batch, accept, advance, origin))
        log_build(reports[-1], said, in_airflow=origin is not None)
    return reports


def build_derived(
    project: HasPipeline,
    choose: Callable[[Windows], Iterable[Day]],
    *,
    accept: str | None = None,
    progress: Progress = SILENT,
    said: Collection[str] = (),
    origin: Origin | None = None,
) -> DerivedReport:
    """Build the derived days that `choose` picks, but for those that must wait.

    Marts that read none of each other share a build. `choose` is asked again before each such wave.
    """
    report = DerivedReport()
    try:
        record_derived(project)
    except EngineError as error:
        report.errors.append(f"The derived marts could not be built. {error}")
        log_errors(report.errors)
        return report
    with project.catalog.read() as db:
        waves = list(load_windows(db).waves())
    for wave in waves:
        with project.catalog.read() as db:
            windows = load_windows(db)
        report.errors += [f"{m.dataset} cannot be built. {m.broken}" for m in wave if m.broken]
        names = {mart.dataset for mart in wave if not mart.broken}
        waits = {day.key: windows.waits_for(day) for day in choose(windows) if day.dataset in names}
        report.waiting |= {key: why for key, why in waits.items() if why}
        if ready := {key for key, why in waits.items() if not why}:
            report.chosen |= ready
            report.builds += build_days(
                project, ready, accept=accept, progress=progress, origin=origin
            )
    log_errors(report.errors, said)
    for wait in describe_waits(report.waiting):
        log.warning("%s", wait)
    return report


def build_following(
    project: HasPipeline, keys: Collection[DayKey], progress: Progress = SILENT
) -> DerivedReport:
    """Build the due derived days that depend on these days."""
    dts = {dt for _, dt in keys}

    def choose(windows: Windows) -> list[Day]:
        reached = windows.reach(dts)
        return [day for day in chosen_derived(project, windows, None) if day.key in reached]

    return build_derived(project, choose, progress=progress)


def _build(
    project: HasPipeline,
    keys: set[DayKey],
    accept: str | None,
    advance: Advance,
    origin: Origin | None,
) -> BuildReport:
    from logpond.pipeline.pinning import attach_inputs, start_build
    from logpond.pipeline.publish import abandon, publish
    from logpond.pipeline.transform import transform

    number = None
    try:
        number = start_build(project, keys, accept, Holder.current(), origin)
        attach_inputs(project, number)
        advance(1)
        transform(project, number, meanwhile=load_gate)
        advance(2)
        load_gate().validate(project, number)
        advance(1)
        return publish(project, number)
    except EngineError as error:
        # If the server is gone, the next run clears the build's scratch tables away.
        with suppress(EngineError):
            if number is not None:
                abandon(project, number)
        return BuildReport(errors=[f"{describe(dt for _, dt in keys)} could not be built. {error}"])
