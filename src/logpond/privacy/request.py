"""A request to be forgotten, from the first look to the rebuilt days and exports."""

from collections import defaultdict
from dataclasses import dataclass

from logpond.catalog.days import load_days
from logpond.catalog.partitions import load_partitions
from logpond.days import describe
from logpond.export.send import send_exports
from logpond.pipeline.run import build_days
from logpond.privacy.erasure import finish_erasures, ids_of, record_erasure, recorded
from logpond.privacy.forgotten import Forgotten
from logpond.privacy.traces import find_traces, origins
from logpond.progress import SILENT, Progress
from logpond.project import Project


@dataclass(frozen=True)
class Holdings:
    # A table's name, the person's rows in it, and their days.
    tables: list[tuple[str, int, str]]
    files: list[str]
    # Tables that still have files, but are no longer declared, so that their ids are unknown.
    unsearched: list[str]
    # Days whose landed rows have expired, and with them all trace of who was in which file.
    sealed: set[str]
    was_erased: bool


def look_up(project: Project, subscriber: str, progress: Progress = SILENT) -> Holdings:
    """What is held on a person. The files include those that an earlier erasure found."""
    ids = ids_of(project, subscriber)
    traces = find_traces(project, Forgotten.of(project, ids), progress)
    by_table: dict[str, dict[str, int]] = defaultdict(dict)
    for (table, dt), rows in sorted(traces.rows.items()):
        by_table[table][dt] = rows
    with project.catalog.read() as db:
        files = origins(project, db, traces)
        earlier = recorded(db, ids)
        files |= {name for each in earlier for name in each.files}
        sealed = {day.dt for day in load_days(db).values() if day.sealed}
        unsearched = {table for table, _ in load_partitions(db)} - project.tables.keys()
    tables = [(name, sum(days.values()), describe(days)) for name, days in by_table.items()]
    return Holdings(tables, sorted(files), sorted(unsearched), sealed, was_erased=bool(earlier))


def forget(project: Project, subscriber: str, progress: Progress = SILENT) -> bool:
    """Erase a person. False if a day could not be rebuilt, or an export could not be reached."""
    record_erasure(project, ids_of(project, subscriber))
    stale = finish_erasures(project, progress)
    with project.catalog.read() as db:
        days = load_days(db, (dt for _, dt in stale))
    # Totals still count the person until their days are built again.
    builds = build_days(project, {key for key in stale if days[key].publication}, progress=progress)
    return not send_exports(project, progress) and all(build.ok for build in builds)
