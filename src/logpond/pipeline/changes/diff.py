"""Building days aside, and comparing their marts with the published ones."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from logpond.base.days import describe
from logpond.base.errors import EngineError, SettingsError, suggest
from logpond.base.progress import SILENT, Progress
from logpond.catalog import schema
from logpond.catalog.builds import Build, close_build, load_build, update_build
from logpond.catalog.database import insert, take_numbers
from logpond.catalog.days import Day, DayKey, is_derived
from logpond.catalog.derived import DerivedMart, Windows
from logpond.catalog.leases import Holder
from logpond.catalog.partitions import load_partitions
from logpond.pipeline.changes.comparison import Files, MartDiff, compare, comparing
from logpond.pipeline.changes.grain import declared_grains
from logpond.pipeline.derived.marts import foreseen_windows
from logpond.pipeline.late_gate import load_gate
from logpond.pipeline.outputs import built_files
from logpond.pipeline.pinning import attach_inputs, batches, pin_days
from logpond.pipeline.plugins import HasPipeline
from logpond.pipeline.references import copy_references
from logpond.pipeline.reports import build_errors
from logpond.pipeline.suites import load_checks
from logpond.pipeline.transform import transform
from logpond.warehouse.change import change_warehouse
from logpond.warehouse.sync import hold_warehouse, sweep_scratch
from logpond.warehouse.tables import Table


@dataclass
class Diff:
    # Every mart that has rows in either version, whether it differs or not.
    marts: list[MartDiff] = field(default_factory=list)
    # Those that would fail or warn.
    checks: list[dict[str, Any]] = field(default_factory=list)
    # By dataset, the days whose input has changed since they were published.
    new_input: dict[str, list[str]] = field(default_factory=dict)
    # What was left out, and what else accounts for differences.
    notes: list[str] = field(default_factory=list)
    # What could not be built.
    problems: list[str] = field(default_factory=list)


def diff_days(
    project: HasPipeline, dts: Collection[str], names: Collection[str], progress: Progress = SILENT
) -> Diff:
    """Compare the marts with these `names`, or all. Nothing lands, and no day changes."""
    tables = _chosen_marts(project, names)
    load_checks(project)
    windows = foreseen_windows(project) if project.has_catalog else Windows({}, {})
    datasets = {table.dataset for table in tables} & {*project.datasets, *windows.marts}
    wanted = set(dts)
    days = [day for day in windows.days.values() if day.dataset in datasets and day.dt in wanted]
    if not days:
        raise SettingsError(
            f"No logs have landed for {'these marts on ' if names else ''}{describe(dts)}. "
            "See `logpond status`, or load new ones with `logpond land`."
        )
    found = Diff()
    keys = _buildable(found, windows, days)
    with project.catalog.read() as db:
        published = {table for table, _ in load_partitions(db)}
    marts = {
        table.name: MartDiff(table.qualified, str(table.dataset), table.qualified not in published)
        for table in tables
    }
    for group in _built_together(windows, keys):
        for batch in batches(project, group):
            which = describe(dt for _, dt in batch)
            try:
                with (
                    progress.step(f"Building {which} aside"),
                    _aside(project, batch, windows.marts) as number,
                ):
                    _build_and_compare(project, number, found, marts)
            except EngineError as error:
                found.problems.append(f"{which} could not be compared. {error}")
    # No build has spoken of a broken model that is the only mart of its dataset.
    for why in () if names else project.graph.broken.values():
        if not any(why in problem for problem in found.problems):
            found.problems.append(why)
    found.marts = [mart for mart in marts.values() if any(mart.rows.values())]
    return found


def _chosen_marts(project: HasPipeline, names: Collection[str]) -> list[Table]:
    marts = {t.name: t for t in project.models.values() if t.schema == "marts" and t.dataset}
    wanted = {name.strip().lower().removeprefix("marts.") for name in names}
    for name in sorted(wanted):
        if why := project.graph.broken.get(name):
            raise SettingsError(why)
        if name not in marts:
            raise SettingsError(f"'{name}' is no mart to compare. {suggest(name, marts)}")
    return [marts[name] for name in sorted(wanted or marts.keys() - project.graph.broken.keys())]


def _buildable(found: Diff, windows: Windows, days: list[Day]) -> set[DayKey]:
    """Also note why the others are left out, and what besides the models may differ."""
    keys = set()
    for dataset in sorted({day.dataset for day in days}):
        own = [day for day in days if day.dataset == dataset]
        if dataset in windows.marts and (why := windows.marts[dataset].broken):
            found.problems.append(f"{dataset} cannot be built. {why}")
            continue
        if sealed := describe(day.dt for day in own if day.sealed):
            found.notes.append(
                f"{dataset} is left out on {sealed}, whose landed rows have expired."
            )
        own = [day for day in own if not day.sealed]
        keys |= {day.key for day in own}
        if new := describe(day.dt for day in own if not day.publication):
            found.notes.append(f"{dataset} is not published for {new}, so all its rows are added.")
        if later := [
            day.dt
            for day in own
            if day.publication and day.publication.landed_version < day.landed_version
        ]:
            found.new_input[dataset] = later
            what = "the marts that it reads" if is_derived(dataset) else "its landed rows"
            found.notes.append(
                f"{dataset}: {what} have changed since it was published for "
                f"{describe(later)}. That may account for differences."
            )
    if derived := sorted({dataset for dataset, _ in keys if is_derived(dataset)}):
        found.notes.append(
            f"Derived marts were built on the published marts, so a change to those does not show "
            f"in {', '.join(derived)}."
        )
    return keys


def _built_together(windows: Windows, keys: set[DayKey]) -> Iterator[set[DayKey]]:
    yield {key for key in keys if not is_derived(key[0])}
    for wave in windows.waves():
        yield {key for key in keys if key[0] in {mart.dataset for mart in wave}}


@contextmanager
def _aside(
    project: HasPipeline, keys: set[DayKey], derived: Mapping[str, DerivedMart]
) -> Iterator[int]:
    """A build that no day knows of. After a kill, the next run or diff sweeps it away."""
    now = time.time()
    with change_warehouse(project, {dt for _, dt in keys}) as change:
        # The change is never committed.
        change.derived = dict(derived)
        change.days = {key: Day(dataset=key[0], dt=key[1]) for key in keys} | change.days
        with project.catalog.write() as db:
            pins = pin_days(project, db, change, keys).changed(is_for_diff=True)
            number = take_numbers(db, "build")
            holder = Holder.current()
            build = Build(number=number, pins=pins, holder=holder, started_at=now, touched_at=now)
            insert(db, schema.builds, [build.stored()])
    try:
        build = copy_references(project, build)
        with project.catalog.write() as db:
            update_build(db, build)
        yield number
    finally:
        with project.catalog.write() as db:
            close_build(db, number)
        # `abandon` would also declare the new tables and columns to the metastore.
        with suppress(EngineError), hold_warehouse(project):
            sweep_scratch(project)


def _build_and_compare(
    project: HasPipeline, number: int, found: Diff, marts: Mapping[str, MartDiff]
) -> None:
    attach_inputs(project, number)
    transform(project, number, meanwhile=load_gate)
    build, results = load_gate().judge(project, number)
    found.problems += build_errors(build)
    shown = {"dt", "dataset", "name", "outcome", "expected", "observed"}
    found.checks += [r.model_dump(include=shown) for r in results if r.outcome != "passed"]

    # Only now are the columns known that a model leaves to its query.
    tables = [project.models[name] for name in marts if name not in build.pins.held_up]
    tables = [table for table in tables if table.dataset in build.datasets]
    published = _pin_published(project, build, tables)
    grains = declared_grains(project.model_files)
    with comparing(int(project.settings.memory_limit)) as db:
        for table in tables:
            by_day = built_files(project.storage, build, table)
            built = {
                path: dt
                for dt, paths in by_day.items()
                for path in paths
                if (table.dataset, dt) in build.keys
            }
            if published[table] or built:
                with _local(project, published[table]) as before, _local(project, built) as after:
                    compare(db, marts[table.name], table, grains.get(table.name, ()), before, after)
    with project.catalog.read() as db:
        # If an erasure has cancelled the build, its examples must not be shown.
        load_build(db, number)


def _pin_published(
    project: HasPipeline, build: Build, tables: list[Table]
) -> dict[Table, dict[str, str]]:
    """Each mart's files with their days. They stay while the build lasts, whoever publishes."""
    with hold_warehouse(project), project.catalog.write() as db:
        stored = load_partitions(db, (dt for _, dt in build.keys)).values()
        own = {
            table: [
                each
                for each in stored
                if each.table_name == table.qualified and (table.dataset, each.dt) in build.keys
            ]
            for table in tables
        }
        pinned = (*build.pins.partitions, *(each for some in own.values() for each in some))
        update_build(db, build.changed(pins=build.pins.changed(partitions=pinned)))
    return {
        table: {each.path_of(file): each.dt for each in some for file in each.files}
        for table, some in own.items()
    }


@contextmanager
def _local(project: HasPipeline, days: Mapping[str, str]) -> Iterator[Files]:
    with ExitStack() as stack:
        yield {stack.enter_context(project.storage.reading(p)): dt for p, dt in days.items()}
