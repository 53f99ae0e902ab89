"""The whole job in one process. The DAGs call the same steps as separate tasks."""

import logging
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module

from logpond.catalog.days import DayKey, load_days
from logpond.catalog.erasures import unfinished_erasures
from logpond.catalog.leases import Holder
from logpond.days import describe
from logpond.errors import EngineError
from logpond.export.send import send_exports
from logpond.landing.land import land_source
from logpond.landing.messages import log_landing
from logpond.landing.plans import LandingReport
from logpond.pipeline.reports import BuildReport, log_build
from logpond.pipeline.selection import due_days, named_days
from logpond.progress import SILENT, Advance, Progress
from logpond.project import Project
from logpond.warehouse.follow import add_partitions, replace_deleted_warehouse

log = logging.getLogger(__name__)


@dataclass
class RunReport:
    landings: list[LandingReport] = field(default_factory=list)
    builds: list[BuildReport] = field(default_factory=list)
    export_problems: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        landed = not any(landing.problems for landing in self.landings)
        return landed and all(build.ok for build in self.builds) and not self.export_problems


def land(
    project: Project,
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
    project: Project,
    days: Collection[str] | None = None,
    *,
    accept: str | None = None,
    progress: Progress = SILENT,
) -> RunReport:
    """Land what is new, then build, validate and publish `days`, or else the days that are due."""
    _finish_erasures(project, progress)
    report = land(project, progress=progress)
    keys = chosen_days(project, days, accept)
    if days:
        with project.catalog.read() as db:
            known = load_days(db, days).keys()
        if empty := set(days) - {dt for _, dt in keys | known}:
            log.info("No logs for %s: skipped.", describe(empty))
    if keys:
        report.builds = build_days(project, keys, accept=accept, progress=progress)
    elif days is None:
        log.info("Nothing to build.")
    report.export_problems = send_exports(project, progress)
    if days is None and (still := {day.key for day in due_days(project, all_failed=True)} - keys):
        log.warning(
            "Still not published: %s. See `logpond status`.", describe(dt for _, dt in still)
        )
    return report


def _finish_erasures(project: Project, progress: Progress) -> None:
    with project.catalog.read() as db:
        interrupted = unfinished_erasures(db)
    if interrupted:
        from logpond.privacy.erasure import finish_erasures

        finish_erasures(project, progress)


def chosen_days(project: Project, days: Collection[str] | None, accept: str | None) -> set[DayKey]:
    if days is not None:
        return named_days(project, days)
    return {day.key for day in due_days(project, all_failed=bool(accept))}


def build_days(
    project: Project,
    keys: Collection[DayKey],
    *,
    accept: str | None = None,
    progress: Progress = SILENT,
) -> list[BuildReport]:
    """Build, validate and publish these days, in batches."""
    from logpond.pipeline.pinning import batches

    reports = []
    for batch in batches(project, keys):
        with progress.step(
            f"Building and checking {describe(dt for _, dt in batch)}", 4
        ) as advance:
            reports.append(_build(project, batch, accept, advance))
        log_build(reports[-1])
    return reports


def _build(
    project: Project, keys: set[DayKey], accept: str | None, advance: Advance
) -> BuildReport:
    from logpond.pipeline.pinning import attach_inputs, start_build
    from logpond.pipeline.publish import abandon, publish
    from logpond.pipeline.transform import transform

    # Great Expectations takes as long to import as dbt takes over a small build.
    load_gate = partial(import_module, "logpond.pipeline.gate")
    number = start_build(project, keys, accept, Holder.current())
    try:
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
            abandon(project, number)
        return BuildReport(errors=[f"{describe(dt for _, dt in keys)} could not be built. {error}"])
