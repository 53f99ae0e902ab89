"""The whole job in one process. The DAGs call the same steps as separate tasks."""

import logging
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module

from logpond.base.days import describe
from logpond.base.errors import EngineError, SourceError
from logpond.base.progress import SILENT, Advance, Progress
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import DayKey, load_days
from logpond.catalog.leases import Holder
from logpond.catalog.ledger import has_delivered, seen_stamps
from logpond.config.project import Source
from logpond.landing.land import land_source
from logpond.landing.reports import LandingReport, log_landing
from logpond.pipeline.plugins import HasPipeline, RunsAfterPublishing, RunsFirst
from logpond.pipeline.reports import BuildReport, log_build
from logpond.pipeline.selection import due_days, named_days
from logpond.storage.source_files import ready_files
from logpond.storage.sources import open_store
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

    @property
    def ok(self) -> bool:
        landed = not any(landing.problems for landing in self.landings)
        return landed and all(build.ok for build in self.builds) and not self.export_problems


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
    progress: Progress = SILENT,
) -> RunReport:
    """Land what is new, then build, validate and publish `days`, or else the days that are due."""
    for feature in project.features:
        if isinstance(feature, RunsFirst):
            feature.before_run(project, progress)
    report = land(project, progress=progress)
    keys = report.chosen = chosen_days(project, days, accept)
    if days:
        with project.catalog.read() as db:
            known = load_days(db, days).keys()
        if empty := set(days) - {dt for _, dt in keys | known}:
            log.info("No logs for %s: skipped.", describe(empty))
    if keys:
        report.builds = build_days(project, keys, accept=accept, progress=progress)
    elif days is None:
        log.info("Nothing to build.")
    report.export_problems = after_publishing(project, progress)
    if days is None and (still := {day.key for day in due_days(project, all_failed=True)} - keys):
        log.warning(
            "Still not published: %s. See `logpond status`.", describe(dt for _, dt in still)
        )
    return report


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
    project: HasPipeline, keys: set[DayKey], accept: str | None, advance: Advance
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


def describe_run(
    project: HasPipeline, days: Collection[str] | None, accept: str | None
) -> Iterator[str]:
    """Say what `run` would do, and change nothing."""
    if mismatch := project.find_mismatch():
        raise mismatch
    for source in project.sources.values():
        describe_landing = _describe_topic if source.settings.topic else _describe_files
        yield from describe_landing(project, source)
    keys = chosen_days(project, days, accept) if project.has_catalog else set()
    for dataset in sorted({dataset for dataset, _ in keys}):
        yield f"Would build {dataset}: {describe(dt for name, dt in keys if name == dataset)}."
    which = "the days" if days is None else "those of the named days"
    yield f"Would {'also build' if keys else 'build only'} {which} that new files touch."


def _describe_topic(project: HasCatalog, source: Source) -> Iterator[str]:
    from logpond.landing.kafka.status import topic_status

    if not source.settings.land:
        yield f"{source.name}: live only, so nothing would land."
        return
    status = topic_status(project, source)
    outlook = status.problem or f"would read up to {status.landing_lag:,} new message(s)."
    yield f"{source.name}: {outlook}"


def _describe_files(project: HasCatalog, source: Source) -> Iterator[str]:
    seen: set[int] = set()
    problems: list[str] = []
    had_files = False
    try:
        with open_store(project, source) as store:
            if project.has_catalog:
                with project.catalog.read() as db:
                    seen = seen_stamps(db, source.name)
                    had_files = has_delivered(db, source.name, store.root)
            files = ready_files(store, source.settings, problems.append, had_files=had_files)
            sizes = [file.size for file in files if file.stamp not in seen]
        yield f"{source.name}: would read {len(sizes):,} new file(s), {sum(sizes):,} bytes."
    except SourceError as error:
        problems.append(str(error))
    yield from (f"{source.name}: {problem}" for problem in problems)
