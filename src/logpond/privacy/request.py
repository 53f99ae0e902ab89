"""A request to be forgotten, from the first look to the rebuilt days and exports."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from logpond.base.days import describe
from logpond.base.progress import SILENT, Progress
from logpond.catalog.days import is_derived, load_days
from logpond.catalog.derived import built_from
from logpond.catalog.partitions import load_partitions, load_replaced
from logpond.landing.forgotten import Forgotten
from logpond.pipeline.derived.marts import switched_off
from logpond.pipeline.plugins import Gap, HasPipeline
from logpond.pipeline.run import after_publishing, build_days, build_following
from logpond.privacy.erasure import finish_erasures, ids_of, record_erasure, recorded
from logpond.privacy.pending import days_to_rebuild, gaps
from logpond.privacy.traces import find_traces, origins
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import hold_warehouse
from logpond.warehouse.unknown_files import unknown_data

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Holdings:
    # A table's name, the person's rows in it, and their days.
    tables: list[tuple[str, int, str]]
    files: list[str]
    # Tables that still have files, but are no longer declared, so that no engine searches them.
    unsearched: list[str]
    # Days whose landed rows have expired, and with them all trace of who was in which file.
    sealed: set[str]
    was_erased: bool
    # Tables with the id in an undeclared column, where it may as well be some other value.
    uncertain: Sequence[str] = ()
    # Derived marts that are no longer built, with rows on days whose windows held the person.
    switched_off: Sequence[str] = ()


def look_up(project: HasPipeline, subscriber: str, progress: Progress = SILENT) -> Holdings:
    """What is held on a person. The files include those that an earlier erasure found."""
    ids = ids_of(project, subscriber)
    project.require_own_warehouse()
    traces = find_traces(project, Forgotten.in_warehouse(project, ids), progress)
    by_table: dict[str, dict[str, int]] = defaultdict(dict)
    for (table, dt), rows in sorted(traces.rows.items()):
        by_table[table][dt] = rows
    with project.catalog.read() as db:
        files = origins(project, db, traces)
        earlier = recorded(db, ids)
        files |= {name for each in earlier for name in each.files}
        known, present = load_days(db, derived=True).values(), load_partitions(db).keys()
    sealed = {day.dt for day in known if day.sealed and not is_derived(day.dataset)}
    unsearched = {table for table, _ in present} - project.tables.keys()
    landed = {(table.removeprefix("landed."), dt) for table, dt in traces.rows}
    counting = {day.dataset for day in built_from(known, landed, traces.rows) if day.key in present}
    tables = [(name, sum(days.values()), describe(days)) for name, days in by_table.items()]
    return Holdings(
        tables,
        sorted(files),
        sorted(unsearched),
        sealed,
        bool(earlier),
        sorted(traces.uncertain),
        sorted(counting & switched_off(project)),
    )


def forget(project: HasPipeline, subscriber: str, progress: Progress = SILENT) -> bool:
    """Erase a person. False if that is not complete, with the reasons logged."""
    ids = ids_of(project, subscriber)
    record_erasure(project, ids)
    finish_erasures(project, progress)
    with project.catalog.read() as db:
        numbers = [each.erasure_id for each in recorded(db, ids)]
        days = {day.key for number in numbers for day in days_to_rebuild(project, db, number)}
    build_days(project, {key for key in days if not is_derived(key[0])}, progress=progress)
    build_following(project, days, progress)
    after_publishing(project, progress)
    left = dict.fromkeys(gap for number in numbers for gap in gaps(project, number))
    left |= dict.fromkeys(_unknown_files(project))
    for gap in left:
        log.error("The erasure is not complete: %s %s", gap.what, gap.remedy)
    return not left


def _unknown_files(project: HasWarehouse) -> Iterator[Gap]:
    """Under the lease, no file that a run has just added passes for one."""
    with hold_warehouse(project):
        with project.catalog.read() as db:
            partitions, replaced = load_partitions(db).values(), load_replaced(db)
        path = next(unknown_data(project.storage, partitions, replaced), None)
    if path:
        yield Gap(
            f"the warehouse has files that the catalog does not know, such as {path}.",
            "Run `logpond doctor --repair --yes`, then this command again.",
        )
