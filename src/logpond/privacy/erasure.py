"""Forgetting a person: record them, then take their rows out, a day at a time.

Once recorded, they are kept out of every landing. The rest can be repeated, so whoever comes next
finishes an erasure that a crash interrupted.
"""

import re
import time
from collections.abc import Collection

import polars as pl
from sqlalchemy import Connection, select

from logpond.base.errors import SettingsError
from logpond.base.fingerprints import fingerprint
from logpond.base.progress import SILENT, Progress
from logpond.catalog import erasures, schema
from logpond.catalog.database import slices, take_numbers
from logpond.catalog.days import DayKey, is_derived, load_days
from logpond.catalog.derived import built_from, made_stale
from logpond.catalog.erasures import Erasure, Pending
from logpond.catalog.leases import lease
from logpond.catalog.ledger import days_of
from logpond.catalog.partitions import PartitionKey, load_partitions
from logpond.catalog.schema import check_results as results
from logpond.config.project import HasSettings
from logpond.landing.forgotten import Forgotten, any_of, holds_any
from logpond.landing.plans import drop_all_plans
from logpond.parsing.clients import IPV4
from logpond.pipeline.derived.marts import switched_off
from logpond.pipeline.plugins import HasPipeline
from logpond.privacy.traces import (
    Traces,
    find_in_tables,
    find_traces,
    in_undeclared,
    origins,
    personal_tables,
)
from logpond.warehouse.change import Change, change_warehouse, holding
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import add_partitions
from logpond.warehouse.tables import REJECTS

LONGEST_ID = 256
ERASED = "(erased)"


def ids_of(project: HasSettings, typed: str) -> tuple[str, ...]:
    """Every spelling in which the tables may hold this subscriber."""
    if not 0 < len(typed := typed.strip()) <= LONGEST_ID:
        raise SettingsError(f"A subscriber is a number or an id of 1 to {LONGEST_ID} characters.")
    try:
        # In an ASCII locale, that is how an argument's other bytes arrive.
        typed = typed.encode(errors="surrogateescape").decode()
    except UnicodeError:
        raise SettingsError("The id is not UTF-8 text. Type it in a UTF-8 terminal.") from None
    # A server that listens on IPv6 too may log an IPv4 address in this way.
    plain = typed.removeprefix("::ffff:")
    spellings = (plain, f"::ffff:{plain}") if re.fullmatch(IPV4, plain) else (typed,)
    return tuple(sorted({id_ for each in spellings for id_ in project.numbering.stored_as(each)}))


def recorded(db: Connection, ids: Collection[str]) -> list[Erasure]:
    return [each for each in erasures.load_erasures(db) if not set(each.ids).isdisjoint(ids)]


def record_erasure(project: HasWarehouse, ids: tuple[str, ...]) -> None:
    """Work in progress has read the person's lines, so it is cancelled, to be done again."""
    project.require_own_warehouse()
    with project.catalog.write() as db:
        number = take_numbers(db, "erasure")
        erasures.save_erasure(db, Erasure(erasure_id=number, ids=ids, requested_at=time.time()))
        drop_all_plans(db)
        _cancel_builds(db)


def finish_erasures(project: HasPipeline, progress: Progress = SILENT) -> set[DayKey]:
    """Carry out those that are recorded and not finished. Gives the days that became stale."""
    with lease(project.catalog, "erasure"):
        with project.catalog.read() as db:
            unfinished = erasures.unfinished_erasures(db)
            due = [each for each in unfinished if not _is_held_up(project, db, each)]
        return {key for each in due for key in _erase(project, each, progress)}


def _is_held_up(project: HasPipeline, db: Connection, erasure: Erasure) -> bool:
    """Whether it waits for tables to be declared again, and nothing about those has changed."""
    pending = erasures.load_pending(db, erasure.erasure_id) or Pending()
    return bool(pending.tables) and (
        pending.tables_fingerprint == _fingerprint(project, db, pending.tables)
    )


def _erase(project: HasPipeline, erasure: Erasure, progress: Progress) -> set[DayKey]:
    person = Forgotten.in_warehouse(project, erasure.ids)
    add_partitions(project)
    traces = find_traces(project, person, progress)
    with project.catalog.write() as db:
        names = origins(project, db, traces)
        erasure = erasure.changed(files=tuple(sorted(names.union(erasure.files))))
        erasures.save_erasure(db, erasure)

    dts, stale = sorted({dt for _, dt in traces.rows}), set()
    with progress.step("Erasing", len(dts)) as advance:
        for dt in dts:
            stale |= _erase_day(project, erasure, person, traces, dt)
            advance(1)
    # A build may have copied the person into a derived mart before they left what it reads.
    while dts and (copies := _in_derived(project, person)).rows:
        for dt in sorted({dt for _, dt in copies.rows}):
            _erase_day(project, erasure, person, copies, dt)
    with project.catalog.write() as db:
        erase_quotes(project, db, person, ERASED)
        # Any replaced or unknown file may hold them, whatever columns its table has today.
        db.execute(schema.replaced_folders.update().values(replaced_at=0))
    add_partitions(project)
    with project.catalog.write() as db:
        tables = tuple(sorted(traces.uncertain))
        pending = (erasures.load_pending(db, erasure.erasure_id) or Pending()).changed(
            tables=tables, tables_fingerprint=_fingerprint(project, db, tables)
        )
        erasures.save_pending(db, erasure.erasure_id, pending)
        erasures.save_erasure(db, erasure.changed(finished=not tables))
    return stale


def _in_derived(project: HasWarehouse, person: Forgotten) -> Traces:
    if tables := [table for table in personal_tables(project) if is_derived(table.dataset)]:
        add_partitions(project)
    return find_in_tables(project, person, tables)


def _erase_day(
    project: HasWarehouse, erasure: Erasure, person: Forgotten, traces: Traces, dt: str
) -> set[DayKey]:
    """Marts lose the rows at once, since a sealed or failing day is not going to be rebuilt."""
    names = {table for table, day in traces.rows if day == dt}
    # A build may have published the day since we looked.
    names |= {
        table.qualified
        for table in personal_tables(project)
        if table.schema == "marts" and f"landed.{table.dataset}" in names
    }
    with change_warehouse(project, [dt]) as change:
        lines: dict[str, list[tuple[int, int]]] = {"rows_landed": [], "rejected": []}
        for name in sorted(names):
            theirs = _their_rows(project, person, traces, (name, dt))
            if name.startswith("marts."):
                change.write_without(name, dt, theirs, lambda file: True)
            else:
                removed = lines["rejected" if name == REJECTS.qualified else "rows_landed"]
                may_hold = holding(traces.file_ids[name, dt])
                change.write_without(name, dt, theirs, may_hold, removed=removed)
        with project.catalog.write() as db:
            file_ids = sorted({file_id for some in lines.values() for file_id, _ in some})
            datasets = {dataset for dataset, _ in days_of(db, file_ids)} & project.datasets.keys()
            version = take_numbers(db, "landed_version")
        # After a withdrawal only the marts have the person, and their totals still count them.
        in_marts = (project.tables.get(name) for name in names if name.startswith("marts."))
        datasets |= {table.dataset or "" for table in in_marts if table} & project.datasets.keys()
        stale = {key for key, day in change.days.items() if key[0] in datasets and not day.sealed}
        for key in stale:
            change.days[key] = change.days[key].changed(landed_version=version)
        change.outdated |= stale
        _make_derived_stale(project, change, {(n, dt) for n in names if n.startswith("marts.")})
        with change.commit() as db:
            for count, some in lines.items():
                erasures.count_as_erased(db, dt, count, some)
            for key in stale:
                erasures.save_pending_day(db, erasure.erasure_id, key, version)
            for day in change.made_stale:
                erasures.save_pending_day(db, erasure.erasure_id, day.key, day.landed_version)
            _cancel_builds(db)
    return stale


def _make_derived_stale(
    project: HasWarehouse, change: Change, rewritten: Collection[PartitionKey]
) -> None:
    """The change follows today's windows by itself, but a day may be published with another."""
    with project.catalog.read() as db:
        days = load_days(db, derived=True) if change.derived else {}
    for day in built_from(days.values(), change.outdated, rewritten):
        if day.dataset in change.derived and not day.sealed:
            change.days[day.key] = made_stale(day)


def _their_rows(
    project: HasWarehouse, person: Forgotten, traces: Traces, key: PartitionKey
) -> pl.Expr:
    name, dt = key
    if name == REJECTS.qualified:
        of_files = pl.col("file_id").is_in(traces.file_ids[key])
        return of_files & holds_any(["line"], traces.rejected_lines[dt])
    theirs = in_undeclared(person, traces.undeclared_columns[key])
    return theirs | person.in_row(project.tables[name]) if name in project.tables else theirs


def _fingerprint(project: HasPipeline, db: Connection, tables: Collection[str]) -> str:
    folders = [each.folder for each in load_partitions(db).values() if each.table_name in tables]
    off = switched_off(project)
    return fingerprint([None if n in off else project.tables.get(n) for n in tables], folders)


def _cancel_builds(db: Connection) -> None:
    db.execute(schema.builds.delete())


def erase_quotes(project: HasPipeline, db: Connection, person: Forgotten, instead: str) -> None:
    """Erase them from what checks saw. A failed check quotes rows, as `column value, …`."""
    rows = db.execute(
        select(results.c.result_id, results.c.observed).where(results.c.observed != "")
    )
    quotes = pl.DataFrame(list(map(tuple, rows)), {"id": pl.Int64, "text": pl.String}, orient="row")
    theirs = quotes.filter(person.in_text("text") | _has_short_id(project, person))
    for some in slices(theirs["id"].to_list()):
        db.execute(results.update().where(results.c.result_id.in_(some)).values(observed=instead))


def _has_short_id(project: HasPipeline, person: Forgotten) -> pl.Expr:
    """In a list of values, or as the value of a column that is not known to hold something else."""
    if not person.short_ids:
        return pl.lit(False)
    text, ids = pl.col("text"), any_of(person.short_ids)
    columns = [column for table in project.models.values() for column in table.columns]
    people = {column.name for column in columns if column.identity == "person"}
    others = {"observed", *(column.name for column in columns)} - people
    quoted = text.str.extract_all(rf"\w+ {ids}(?:$|[,;])")
    name = pl.element().str.extract(r"^(\w+)")
    return quoted.list.eval(~name.is_in(sorted(others))).list.any() | text.str.contains(
        rf"""^observed (?:.*[\[(,] ?)['"]?{ids}['"]?[\]),]"""
    )
