"""The transaction that makes a landing count: the ledger, the tallies and the files at once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl
from sqlalchemy import Connection

from logpond.base.days import describe
from logpond.base.errors import EngineError, SourceError
from logpond.catalog import ledger
from logpond.catalog.database import HasCatalog, take_numbers
from logpond.catalog.days import Day, DayKey
from logpond.catalog.erasures import count_files_as_erased, with_current_endings
from logpond.catalog.leases import Lease
from logpond.catalog.ledger import Content, Delivery
from logpond.catalog.partitions import PartitionKey, StagedFile
from logpond.catalog.withdrawals import load_withdrawals, move_withdrawn, withdrawn_elsewhere
from logpond.config.project import Source
from logpond.landing.arrivals import note_arrival
from logpond.landing.history import note_reading
from logpond.landing.plans import BatchOutcome, LandedFile, Plan, confirm_plan, drop_plan
from logpond.landing.reports import LandingReport
from logpond.landing.sealed import audit_late_lines
from logpond.storage.warehouse_files import missing_files
from logpond.warehouse.change import Change, holding
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import hold_warehouse
from logpond.warehouse.tables import REJECTS

FILES_PER_INSERT = 500

# For each partition, the contents to take rows out of, each with its first line to go.
Removals = dict[PartitionKey, dict[int, int]]


@dataclass(frozen=True)
class Delta:
    """What a landing adds to the warehouse, and what it takes back."""

    dataset: str
    staged: Sequence[StagedFile]
    # The days that gain lines.
    dts: Collection[str]
    file_ids: Sequence[int]
    grown: Collection[Content] = ()
    replaced: Sequence[int] = ()


@contextmanager
def committing(
    project: HasWarehouse, warehouse: Lease, source: str, delta: Delta, report: LandingReport
) -> Iterator[Connection]:
    """The transaction that applies `delta`. The caller adds to it what was read."""
    dataset = delta.dataset
    with project.catalog.read() as db:
        redone = ledger.days_of(db, delta.replaced)
        delta = replace(delta, grown=with_current_endings(db, delta.grown))
        # No redo reads withdrawn lines, so they follow a source whose format fills another dataset.
        moved = withdrawn_elsewhere(db, source, dataset, delta.dts)
    gained = {(dataset, dt) for dt in delta.dts}
    lost = redone | {(dataset, t.dt) for parent in delta.grown for t in parent.ending.unsettled}
    lost |= {(other, dt) for _, other, dt in moved}
    dts = {dt for _, dt in gained | lost}
    leaving = {*delta.replaced, *(file_id for file_id, _, _ in moved)}
    _refuse_two_datasets(project, source, delta, leaving)

    change = Change(project, warehouse, dts)
    sealed = {key for key in gained | lost if key in change.days and change.days[key].sealed}
    for key, firsts in _removals(dataset, delta.grown, redone, delta.replaced).items():
        _take_out(project, change, source, key, firsts)
    for staged in delta.staged:
        if (dataset, staged.dt) not in sealed:
            change.append(staged)
    with project.catalog.write() as db:
        version = take_numbers(db, "landed_version")
        emptied = _emptied(db, lost - gained, delta, moved)
    _mark_stale(change, (gained | lost) - sealed, emptied, version)
    with change.commit() as db:
        ledger.drop_contents(db, source, delta.replaced)
        for file_id, _, dt in moved:
            move_withdrawn(db, file_id, dt, dataset)
        for parent in delta.grown:
            ledger.take_back_ending(db, parent)
        if delta.dts:
            note_reading(db, project.source(source))
        is_redo = report.is_redo or bool(delta.replaced)
        note_arrival(db, source, delta.staged, delta.grown, is_redo=is_redo)
        yield db
        for _, dt in sealed:
            count_files_as_erased(db, dt, delta.file_ids)
    audit_late_lines(project, warehouse, sealed)
    report.days |= dts
    report.sealed |= {dt for _, dt in sealed}


def take_out_files(
    project: HasCatalog, change: Change, source: str, keys: set[DayKey], file_ids: Sequence[int]
) -> None:
    """Write these days again without the rows and rejects of these contents."""
    for key, firsts in _removals("", (), keys, file_ids).items():
        _take_out(project, change, source, key, firsts)


def commit_landing(
    project: HasWarehouse,
    source: Source,
    plan: Plan,
    outcomes: Sequence[BatchOutcome],
    held: Lease,
    report: LandingReport,
) -> None:
    """The outcomes' files may be packed, so few of them are held at a time."""
    delta, paths = _delta_of(source, plan, outcomes)
    landed_ids = set(delta.file_ids) if plan.repeats else set()
    repeats = [r for r in plan.repeats if not r.of_new_file or r.delivery.file_id in landed_ids]
    with hold_warehouse(project) as warehouse:
        _require_staged(project, plan, delta.staged)
        with committing(project, warehouse, source.name, delta, report) as db:
            held.confirm(db)
            confirm_plan(db, plan)
            ledger.supersede_deliveries(db, source.name, paths)
            files = (file for outcome in outcomes for file in outcome.files)
            while some := list(islice(files, FILES_PER_INSERT)):
                _add_to_ledger(db, source, some)
            ledger.add_deliveries(db, source.name, [*plan.empty, *(r.delivery for r in repeats)])
            drop_plan(db, plan)
            report.withdrawn_ids |= load_withdrawals(db, source.name).keys()
        project.storage.delete(plan.folder)

    for outcome in outcomes:
        report.add_files(outcome.files)
    report.repeats += repeats
    report.kept += plan.kept
    report.excluded += plan.excluded
    report.beside_sealed += plan.beside_sealed


def _delta_of(
    source: Source, plan: Plan, outcomes: Iterable[BatchOutcome]
) -> tuple[Delta, set[str]]:
    """With the paths of the files that land."""
    staged: list[StagedFile] = []
    grown: dict[int, Content] = {}
    dts: set[str] = set()
    file_ids, paths = [], set()
    for outcome in outcomes:
        staged += outcome.staged
        for file in outcome.files:
            file_ids.append(file.content.file_id)
            paths.add(file.content.path)
            dts.update(tally.dt for tally in file.tallies)
            grown.update((each.file_id, each) for each in file.continues if not each.continued)
    dataset = source.format.dataset
    return Delta(dataset, staged, dts, sorted(file_ids), grown.values(), plan.replaced), paths


def _require_staged(project: HasWarehouse, plan: Plan, staged: Iterable[StagedFile]) -> None:
    if gone := missing_files(project.storage, (each.path for each in staged)):
        with project.catalog.read() as db:
            confirm_plan(db, plan)
        raise SourceError(
            f"The warehouse has lost {min(gone)}, which this landing had staged. None of it was "
            "landed. Run again."
        )


def _refuse_two_datasets(project: HasCatalog, source: str, delta: Delta, leaving: set[int]) -> None:
    """Rejects and audits are kept by source and day, so such a day could never add up."""
    dts = {*delta.dts, *(t.dt for parent in delta.grown for t in parent.ending.unsettled)}
    with project.catalog.read() as db:
        others = ledger.in_other_datasets(db, source, delta.dataset, dts)
    if mixed := {dt for file_id, dt in others if file_id not in leaving}:
        raise SourceError(
            f"Its lines for {describe(mixed)} landed in another dataset than {delta.dataset}, and "
            f"one day of a source cannot be in two. Nothing was changed. `logpond land --redo "
            f"{source}` moves them, if their files are still there. If not, give the source a new "
            f"name, or first take out all that it has landed with `logpond land --drop {source}`."
        )


def _removals(
    dataset: str, grown: Iterable[Content], redone: set[DayKey], replaced: Sequence[int]
) -> Removals:
    removals: Removals = defaultdict(dict)
    for parent in grown:
        for tally in parent.ending.unsettled:
            counts = {f"landed.{dataset}": tally.rows_landed, REJECTS.qualified: tally.rejected}
            for table in (table for table, count in counts.items() if count):
                removals[table, tally.dt][parent.file_id] = parent.ending.unsettled_from
    whole_files = dict.fromkeys(replaced, 1)
    for old_dataset, dt in redone:
        for table in (f"landed.{old_dataset}", REJECTS.qualified):
            some = removals.get((table, dt))
            removals[table, dt] = some | whole_files if some else whole_files
    return removals


def _take_out(
    project: HasCatalog, change: Change, source: str, key: PartitionKey, firsts: dict[int, int]
) -> None:
    with project.catalog.read() as db:
        staying = holding(n for n in ledger.file_ids_on(db, source, key[1]) if firsts.get(n) != 1)
    first = pl.col("file_id").replace_strict(firsts, default=None, return_dtype=pl.Int64)
    try:
        change.write_without(
            *key,
            unwanted=pl.col("line_no") >= first,
            may_hold=holding(firsts),
            holds_only=lambda file: file.source == source and not staying(file),
        )
    except (OSError, EngineError, pl.exceptions.PolarsError) as error:
        raise SourceError(
            f"{key[0]} cannot be rewritten for {key[1]}: {error}. Nothing was changed. If a landed "
            "file is lost or damaged, restore it or redo its source. For that redo, deliver the "
            "source's missing files again, or give their rows up with 'exclude'."
        ) from None


def _emptied(
    db: Connection, losing: set[DayKey], delta: Delta, moved: Iterable[tuple[int, str, str]]
) -> set[DayKey]:
    """Those of `losing` that this landing leaves with no lines at all."""
    remaining, dataset = ledger.lines_by_file(db, losing), delta.dataset
    for parent in delta.grown:
        for tally in parent.ending.unsettled:
            if (dataset, tally.dt) in losing:
                remaining[dataset, tally.dt][parent.file_id] -= tally.records_read
    for file_id, other, dt in moved:
        remaining[other, dt][file_id] = 0
    replaced = set(delta.replaced)
    return {
        key
        for key in losing
        if not any(lines for file_id, lines in remaining[key].items() if file_id not in replaced)
    }


def _mark_stale(change: Change, keys: set[DayKey], emptied: set[DayKey], version: int) -> None:
    for dataset, dt in keys:
        day = change.days.pop((dataset, dt), Day(dataset=dataset, dt=dt))
        # A day that only ever held misread lines is forgotten. A published one must be replaced.
        if day.publication or day.key not in emptied:
            change.days[day.key] = day.changed(landed_version=version)


def _add_to_ledger(db: Connection, source: Source, files: Sequence[LandedFile]) -> None:
    ledger.add_contents(db, source.name, (file.content for file in files))
    ledger.add_tallies(
        db,
        source.name,
        source.format.dataset,
        {file.content.file_id: file.tallies for file in files},
        dedupe=source.format.dedupe,
        recordless={file.content.file_id for file in files if not file.has_record},
    )
    deliveries = (
        Delivery(stamp=f.stamp, path=f.content.path, file_id=f.content.file_id) for f in files
    )
    ledger.put_deliveries(db, source.name, deliveries)
