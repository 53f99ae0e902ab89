"""The transaction that makes a landing count: the ledger, the tallies and the files at once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

import polars as pl
from sqlalchemy import Connection

from logpond.catalog import ledger
from logpond.catalog.database import take_numbers
from logpond.catalog.days import Day, DayKey
from logpond.catalog.leases import Lease
from logpond.catalog.ledger import Content, Delivery
from logpond.catalog.partitions import DataFile, PartitionKey
from logpond.landing.plans import BatchOutcome, LandedFile, LandingReport, Plan, drop_plan
from logpond.project import Project, Source
from logpond.warehouse.change import Change, change_warehouse
from logpond.warehouse.tables import REJECTS

# For each partition, the contents to take rows out of, each with its first line to go.
Removals = dict[PartitionKey, dict[int, int]]


def commit_landing(
    project: Project,
    source: Source,
    plan: Plan,
    outcomes: Sequence[BatchOutcome],
    held: Lease,
    report: LandingReport,
) -> None:
    dataset = source.format.dataset
    files = [file for outcome in outcomes for file in outcome.files]
    landed_ids = {file.content.file_id for file in files}
    repeats = [r for r in plan.repeats if not r.of_new_file or r.delivery.file_id in landed_ids]
    grown = {f.parent.file_id: f.parent for f in files if f.parent and not f.parent.continued}
    with project.catalog.read() as db:
        redone = ledger.days_of(db, plan.replaced)
    gained = {(dataset, tally.dt) for file in files for tally in file.tallies}
    lost = redone | {(dataset, t.dt) for parent in grown.values() for t in parent.ending.unsettled}
    dts = {dt for _, dt in gained | lost}

    with change_warehouse(project, dts) as change:
        _take_out(change, _removals(dataset, grown.values(), redone, plan.replaced))
        for outcome in outcomes:
            for staged in outcome.staged:
                change.append(staged)
        with project.catalog.write() as db:
            version = take_numbers(db, "landed_version")
            emptied = _emptied(db, lost - gained, plan, grown.values(), dataset)
        _mark_stale(change, gained | lost, emptied, version)
        with change.commit() as db:
            held.confirm(db)
            _update_ledger(db, source, plan, files, grown.values())
            ledger.add_deliveries(db, source.name, [*plan.empty, *(r.delivery for r in repeats)])
            drop_plan(db, plan)
        project.storage.delete(plan.folder)

    report.files += files
    report.repeats += repeats
    report.kept += plan.kept
    report.days |= dts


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


def _take_out(change: Change, removals: Removals) -> None:
    for (table, dt), first_lines in removals.items():
        file_ids = sorted(first_lines)

        def may_hold(file: DataFile, file_ids: list[int] = file_ids) -> bool:
            low, high = file.file_ids or (0, file_ids[-1])
            return bisect_left(file_ids, low) < bisect_left(file_ids, high + 1)

        first = pl.col("file_id").replace_strict(first_lines, default=None, return_dtype=pl.Int64)
        change.write_without(table, dt, pl.col("line_no") >= first, may_hold)


def _emptied(
    db: Connection, losing: set[DayKey], plan: Plan, grown: Iterable[Content], dataset: str
) -> set[DayKey]:
    """Those of `losing` that this landing leaves with no lines at all."""
    remaining = ledger.lines_by_file(db, losing)
    for parent in grown:
        for tally in parent.ending.unsettled:
            if (dataset, tally.dt) in losing:
                remaining[dataset, tally.dt][parent.file_id] -= tally.records_read
    replaced = set(plan.replaced)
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


def _update_ledger(
    db: Connection,
    source: Source,
    plan: Plan,
    files: Sequence[LandedFile],
    grown: Iterable[Content],
) -> None:
    ledger.drop_contents(db, source.name, plan.replaced)
    for parent in grown:
        ledger.take_back_ending(db, parent)
    ledger.add_contents(db, source.name, (file.content for file in files))
    counted = ((file.content, file.tallies) for file in files)
    ledger.add_tallies(db, source.name, source.format.dataset, counted, dedupe=source.format.dedupe)
    deliveries = (
        Delivery(stamp=f.stamp, path=f.content.path, file_id=f.content.file_id) for f in files
    )
    ledger.add_deliveries(db, source.name, deliveries)
