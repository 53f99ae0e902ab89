"""Starting builds: each takes a number and pins its days' files, counts and reference data."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from statistics import fmean

from sqlalchemy import Connection

from logpond.base.batching import batched
from logpond.base.days import end_of, shift
from logpond.base.errors import LogpondError
from logpond.catalog import schema
from logpond.catalog.attempts import note_start
from logpond.catalog.builds import Build, PinnedCounts, PinnedDay, Pins, load_build, update_build
from logpond.catalog.database import HasCatalog, insert, take_numbers
from logpond.catalog.days import Day, DayKey, Origin, is_derived
from logpond.catalog.leases import Holder
from logpond.catalog.ledger import SourceCounts, source_counts
from logpond.catalog.partitions import Partition, PartitionKey, load_moves, load_partitions
from logpond.config.project import HasSettings
from logpond.pipeline.changes.checksums import record_checksums
from logpond.pipeline.derived.inputs import attach_windows, partitions_read
from logpond.pipeline.lookups import attach_lookups
from logpond.pipeline.plugins import HasPipeline
from logpond.pipeline.references import copied_references, copy_references, references_for
from logpond.pipeline.roles import pin_site_sources
from logpond.pipeline.selection import build_settings, required_sources
from logpond.pipeline.suites import load_checks
from logpond.storage.warehouse_files import has_changed, missing_files
from logpond.warehouse.change import Change, change_warehouse
from logpond.warehouse.engine import HasWarehouse, LandedInput
from logpond.warehouse.parquet import is_readable
from logpond.warehouse.tables import REJECTS

DAYS_OF_HISTORY = 7
FEWEST_DAYS_OF_HISTORY = 3


def batches(project: HasWarehouse, keys: Collection[DayKey]) -> Iterator[set[DayKey]]:
    """`keys` in groups of bounded size, newest first. A day's datasets stay together.

    Those with a lost or unreadable landed file come last, so that their build fails alone.
    """
    incomplete = _with_lost_files(project, keys) if len(keys) > 1 else set()
    for some in (set(keys) - incomplete, incomplete):
        yield from _bounded(project, some)


def _with_lost_files(project: HasWarehouse, keys: Collection[DayKey]) -> set[DayKey]:
    storage = project.storage
    with project.catalog.read() as db:
        partitions, moving = load_partitions(db, (dt for _, dt in keys)), load_moves(db).values()

    def opens(path: str) -> bool:
        with storage.reading(path) as local:
            return is_readable(local)

    @cache
    def is_whole(key: PartitionKey) -> bool:
        if (partition := partitions.get(key)) is None:
            return True
        files = {partition.path_of(file): file for file in partition.files}
        paths = files.keys() - moving
        return not missing_files(storage, paths) and not any(
            has_changed(storage, path, files[path].checksum) and not opens(path) for path in paths
        )

    return {key for key in keys if not all(map(is_whole, landed_inputs(key)))}


def landed_inputs(key: DayKey) -> list[PartitionKey]:
    dataset, dt = key
    return [] if is_derived(dataset) else [(f"landed.{dataset}", dt), (REJECTS.qualified, dt)]


def _bounded(project: HasCatalog, keys: set[DayKey]) -> Iterator[set[DayKey]]:
    dts = sorted({dt for _, dt in keys}, reverse=True)
    rows: Counter[str] = Counter()
    of_derived = any(is_derived(dataset) for dataset, _ in keys)
    with project.catalog.read() as db:
        for counts in source_counts(db, dts):
            if of_derived or (counts.dataset, counts.dt) in keys:
                rows[counts.dt] += counts.rows_landed
    limits = project.settings.rows_per_build, project.settings.days_per_build
    for batch in batched(dts, rows.__getitem__, *limits):
        yield {(dataset, dt) for dataset, dt in keys if dt in batch}


def start_build(
    project: HasPipeline,
    keys: Collection[DayKey],
    accept: str | None = None,
    holder: Holder | None = None,
    origin: Origin | None = None,
) -> int:
    """Pin these days as they are now. The steps that follow need only the number returned."""
    load_checks(project)
    # It may start dbt, which must not keep the warehouse's lease waiting.
    _ = project.graph
    now = time.time()
    with change_warehouse(project, {dt for _, dt in keys}) as change:
        for dataset, dt in keys:
            day = change.days.get((dataset, dt), Day(dataset=dataset, dt=dt))
            if day.sealed:
                raise LogpondError(f"The landed rows of {dt} have just expired. Run again.")
            change.days[day.key] = day.changed(started_at=now)
        with change.commit() as db:
            build = Build(
                number=take_numbers(db, "build"),
                pins=pin_days(project, db, change, keys).changed(accept=accept, origin=origin),
                holder=holder,
                started_at=now,
                touched_at=now,
            )
            insert(db, schema.builds, [build.stored()])
            note_start(db, build)
        build = copy_references(project, record_checksums(project, build))
        with project.catalog.write() as db:
            update_build(db, build)
    return build.number


def attach_inputs(project: HasPipeline, number: int) -> None:
    """Show the build's pinned files to the engine, as the sources of the dbt project."""
    with project.catalog.read() as db:
        build = load_build(db, number)
    if build.pins.derived:
        attach_windows(project, build)
    else:
        attach_landed(project, build)


def attach_landed(project: HasPipeline, build: Build) -> Build:
    """Returns the build less the datasets whose look-ups could not be made."""
    pinned: dict[str, list[Partition]] = defaultdict(list)
    for partition in build.pins.partitions:
        pinned[partition.table_name].append(partition)
    names = [
        REJECTS.qualified,
        *(f"landed.{dataset}" for dataset in build.datasets if not is_derived(dataset)),
    ]
    project.engine.attach(
        build,
        [LandedInput(project.tables[name], pinned[name]) for name in names],
        copied_references(build, references_for(project, build.datasets)),
    )
    return attach_lookups(project, build)


def pin_days(
    project: HasPipeline, db: Connection, change: Change, keys: Collection[DayKey]
) -> Pins:
    wanted = {partition for key in keys for partition in landed_inputs(key)}
    counts = pinned_counts(project, db, keys)
    derived = [change.derived[name] for name in sorted(change.derived.keys() & dict(keys).keys())]
    read = partitions_read(derived, keys)
    published = load_partitions(db, (dt for _, dt in read))
    partitions = [*(change.partition(*key) for key in sorted(wanted)), *map(published.get, read)]
    return Pins(
        days=tuple(_pinned_day(project, change, key) for key in sorted(keys)),
        counts=counts,
        partitions=tuple(filter(None, partitions)),
        settings=build_settings(project, derived=bool(derived)),
        derived=tuple(derived),
        site_sources=pin_site_sources(project, db, counts),
    )


def _is_under_way(project: HasSettings, dt: str) -> bool:
    return time.time() < end_of(dt, project.settings.zone).timestamp()


def _pinned_day(project: HasSettings, change: Change, key: DayKey) -> PinnedDay:
    """A derived day is as partial as what it reads."""
    dataset, dt = key
    mart = change.derived.get(dataset)
    inputs = (change.days.get((name or "", dt)) for name in (mart.reads.values() if mart else ()))
    is_partial = _is_under_way(project, dt) or any(day and day.is_partial for day in inputs)
    return PinnedDay(**change.days[key].stored(), partial=is_partial)


def pinned_counts(
    project: HasSettings, db: Connection, keys: Collection[DayKey]
) -> tuple[PinnedCounts, ...]:
    with_history = {shift(dt, -back) for _, dt in keys for back in range(DAYS_OF_HISTORY + 1)}
    ledger = {(each.source, each.dt): each for each in source_counts(db, with_history)}
    for dataset, dt in keys:
        for source in required_sources(project, dt):
            if source.format.dataset == dataset:
                absent = SourceCounts(dt=dt, source=source.name, dataset=dataset)
                ledger.setdefault((source.name, dt), absent)
    counts = (each for each in ledger.values() if (each.dataset, each.dt) in keys)
    return tuple(_with_settings(project, each, ledger) for each in counts)


def _with_settings(
    project: HasSettings, counts: SourceCounts, ledger: Mapping[tuple[str, str], SourceCounts]
) -> PinnedCounts:
    before = (ledger.get((counts.source, shift(counts.dt, -n - 1))) for n in range(DAYS_OF_HISTORY))
    history = [day.good_records for day in before if day and day.good_records]
    source = project.sources.get(counts.source)
    is_comparable = len(history) >= FEWEST_DAYS_OF_HISTORY and not _is_under_way(project, counts.dt)
    return PinnedCounts(
        **counts.stored() | ({"dedupe": source.format.dedupe} if source else {}),
        required=source in required_sources(project, counts.dt),
        usual_rows=fmean(history) if is_comparable else None,
    )
