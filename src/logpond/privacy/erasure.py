"""Forgetting a person: record them, then take their rows out, a day at a time.

Once recorded, they are kept out of every landing. The rest can be repeated, so whoever comes next
finishes an erasure that a crash interrupted.
"""

import time
from collections.abc import Collection

import polars as pl
from sqlalchemy import Connection, select

from logpond.catalog import schema
from logpond.catalog.database import slices, take_numbers
from logpond.catalog.days import DayKey
from logpond.catalog.erasures import (
    Erasure,
    count_as_erased,
    load_erasures,
    save_erasure,
    unfinished_erasures,
)
from logpond.catalog.leases import lease
from logpond.catalog.ledger import days_of
from logpond.errors import SettingsError
from logpond.landing.plans import drop_all_plans
from logpond.privacy.forgotten import Forgotten
from logpond.privacy.traces import Traces, find_traces, origins, personal_tables
from logpond.progress import SILENT, Progress
from logpond.project import Project
from logpond.warehouse.change import change_warehouse, holding
from logpond.warehouse.follow import add_partitions
from logpond.warehouse.tables import REJECTS

LONGEST_ID = 256
ERASED = "(erased)"


def ids_of(project: Project, typed: str) -> tuple[str, ...]:
    """Every spelling in which the tables may hold this subscriber."""
    if not 0 < len(typed := typed.strip()) <= LONGEST_ID:
        raise SettingsError(f"A subscriber is a number or an id of 1 to {LONGEST_ID} characters.")
    return tuple(sorted(project.numbering.stored_as(typed)))


def recorded(db: Connection, ids: Collection[str]) -> list[Erasure]:
    return [each for each in load_erasures(db) if not set(each.ids).isdisjoint(ids)]


def record_erasure(project: Project, ids: tuple[str, ...]) -> None:
    """Work in progress has read the person's lines, so it is cancelled, to be done again."""
    with project.catalog.write() as db:
        number = take_numbers(db, "erasure")
        save_erasure(db, Erasure(erasure_id=number, ids=ids, requested_at=time.time()))
        drop_all_plans(db)
        _cancel_builds(db)


def finish_erasures(project: Project, progress: Progress = SILENT) -> set[DayKey]:
    """Carry out those that are recorded and not finished. Gives the days that became stale."""
    with lease(project.catalog, "erasure"):
        with project.catalog.read() as db:
            unfinished = unfinished_erasures(db)
        return {key for each in unfinished for key in _erase(project, each, progress)}


def _erase(project: Project, erasure: Erasure, progress: Progress) -> set[DayKey]:
    person = Forgotten.of(project, erasure.ids)
    add_partitions(project)
    traces = find_traces(project, person, progress)
    with project.catalog.write() as db:
        names = origins(project, db, traces)
        erasure = erasure.changed(files=tuple(sorted(names.union(erasure.files))))
        save_erasure(db, erasure)

    dts, stale = sorted({dt for _, dt in traces.rows}), set()
    with progress.step("Erasing", len(dts)) as advance:
        for dt in dts:
            stale |= _erase_day(project, person, traces, dt)
            advance(1)
    with project.catalog.write() as db:
        _erase_from_checks(db, person)
        _end_grace(db, [table.qualified for table in personal_tables(project)])
    add_partitions(project)
    with project.catalog.write() as db:
        save_erasure(db, erasure.changed(finished=True))
    return stale


def _erase_day(project: Project, person: Forgotten, traces: Traces, dt: str) -> set[DayKey]:
    """Marts lose the rows at once, since a sealed or failing day is not going to be rebuilt."""
    with change_warehouse(project, [dt]) as change:
        lines: dict[str, list[tuple[int, int]]] = {"rows_landed": [], "rejected": []}
        for table in personal_tables(project):
            key = table.qualified, dt
            theirs = person.in_text("line") if table == REJECTS else person.in_row(table)
            if table.schema == "marts":
                # A build may have published the day since we looked.
                if key in traces.rows or (f"landed.{table.dataset}", dt) in traces.rows:
                    change.write_without(*key, theirs, lambda file: True)
            elif key in traces.rows:
                count = "rejected" if table == REJECTS else "rows_landed"
                change.write_without(
                    *key, theirs, holding(traces.file_ids[key]), removed=lines[count]
                )
        with project.catalog.write() as db:
            file_ids = sorted({file_id for some in lines.values() for file_id, _ in some})
            datasets = {dataset for dataset, _ in days_of(db, file_ids)}
            version = take_numbers(db, "landed_version")
        stale = {key for key, day in change.days.items() if key[0] in datasets and not day.sealed}
        for key in stale:
            change.days[key] = change.days[key].changed(landed_version=version)
        with change.commit() as db:
            for count, some in lines.items():
                count_as_erased(db, dt, count, some)
            _cancel_builds(db)
    return stale


def _cancel_builds(db: Connection) -> None:
    db.execute(schema.builds.delete())


def _erase_from_checks(db: Connection, person: Forgotten) -> None:
    """A failed check quotes rows."""
    results = schema.check_results
    rows = db.execute(
        select(results.c.result_id, results.c.observed).where(results.c.observed != "")
    )
    quotes = pl.DataFrame(list(map(tuple, rows)), {"id": pl.Int64, "text": pl.String}, orient="row")
    for some in slices(quotes.filter(person.in_text("text"))["id"].to_list()):
        db.execute(results.update().where(results.c.result_id.in_(some)).values(observed=ERASED))


def _end_grace(db: Connection, tables: Collection[str]) -> None:
    """Any replaced version may hold the person, even of a day that no longer does."""
    replaced = schema.replaced_folders
    db.execute(replaced.update().where(replaced.c.table_name.in_(tables)).values(replaced_at=0))
