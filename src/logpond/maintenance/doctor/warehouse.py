"""Whether the catalog and the warehouse agree.

No lease is taken. The catalog is read before and after looking, and whatever a run changed in
between is left out.
"""

from collections.abc import Iterator

from logpond.base.errors import LogpondError
from logpond.base.findings import Finding
from logpond.catalog.partitions import PartitionKey
from logpond.config.project import HasSettings
from logpond.maintenance.doctor.rows import damaged_files, damaged_files_anywhere, miscounts
from logpond.maintenance.doctor.survey import LostFile, Records, Survey, read_records, survey
from logpond.storage.warehouse_files import BUILDS, STAGING, missing_files
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.unknown_files import find_set_aside

MEND = "See what `logpond doctor --repair` would do, then run `logpond doctor --repair --yes`."
FROM_BACKUP = "Copy the day's files back from a backup of the warehouse."

Located = tuple[PartitionKey, Finding]


def check_warehouse(project: HasWarehouse, *, deep: bool = False) -> Iterator[Finding]:
    if mismatch := project.find_mismatch():
        yield Finding(mismatch.what, mismatch.remedy)
        if not mismatch.follows_restore:
            return
    before = read_records(project)
    found = survey(project, before)
    located = list(_disagreements(project, before, found))
    gone = _staged_and_gone(project, before)
    counted, unreadable = _count_rows(project, before)
    if deep or unreadable:
        find = damaged_files_anywhere if deep else damaged_files
        damaged = find(project, before, {lost.path for lost in found.missing})
        located += [_lost(project, before, lost) for lost in damaged]
    after = read_records(project)

    unsettled = before.unsettled(after)
    # Where the files are wrong, so are the counts, and those need no remedy of their own.
    explained = {key for key, _ in located}
    located += [(key, finding) for key, finding in counted if key not in explained]
    findings = [finding for key, finding in located if key not in unsettled]
    yield from findings
    if unreadable and not unsettled:
        yield _uncounted(unreadable, is_explained=bool(findings))
    yield from _work_in_progress(project, after, gone)


def _disagreements(project: HasWarehouse, records: Records, found: Survey) -> Iterator[Located]:
    kept = find_set_aside(project.storage, [lost.path for lost in found.missing])
    for lost in found.missing:
        if lost.path in kept:
            yield lost.partition.key, Finding(f"{lost.path} was set aside.", MEND)
        else:
            yield _lost(project, records, lost)
    for path, key in found.strays.items():
        yield key, Finding(f"{path} is not in the catalog.", MEND)
    for key, shown in found.mispointed.items():
        wanted = records.partitions[key].folder if key in records.partitions else "nothing"
        what = f"{key[0]} on {key[1]} points at {shown or 'nothing'}, and should at {wanted}."
        yield key, Finding(what, MEND)


def _count_rows(
    project: HasWarehouse, records: Records
) -> tuple[list[Located], LogpondError | None]:
    try:
        wrong = miscounts(project, records)
    except LogpondError as error:
        return [], error
    return [
        (
            (each.table, each.dt),
            Finding(
                f"{each.table} has {each.found:,} rows of '{each.source}' on {each.dt}, where the "
                f"ledger counts {each.tallied:,}.",
                _redo(project, records, each.source, each.dt),
            ),
        )
        for each in wrong
    ], None


def _uncounted(error: LogpondError, *, is_explained: bool) -> Finding:
    if is_explained:
        return Finding(
            "The rows could not be counted.", "Fix the rest, then check again.", "warning"
        )
    return Finding(f"The rows could not be counted. {error}", "Fix that, then check again.")


def _lost(project: HasWarehouse, records: Records, lost: LostFile) -> Located:
    name, dt = lost.partition.key
    table = project.tables.get(name)
    if lost.file.source:
        remedy = _redo(project, records, lost.file.source, dt)
    elif table is None or table.schema != "marts" or (table.dataset, dt) in records.sealed:
        remedy = FROM_BACKUP
    elif table.dataset is None:
        remedy = MEND
    else:
        remedy = f"Build the day again with `logpond run --date {dt}`."
    return lost.partition.key, Finding(f"{lost.path} is {lost.how}.", remedy)


def _redo(project: HasSettings, records: Records, source: str, dt: str) -> str:
    known = project.sources.get(source)
    if known is None or (known.format.dataset, dt) in records.sealed:
        return FROM_BACKUP
    return (
        f"Run `logpond land --redo {source}`, then `logpond run`. If the source no longer has "
        "those lines, copy the files back from a backup instead."
    )


def _staged_and_gone(project: HasWarehouse, records: Records) -> set[str]:
    staged = {path for landing in records.landings for path in landing.staged}
    # A file is looked for where it goes only once it has left where it was.
    left = missing_files(project.storage, records.moves)
    not_arrived = missing_files(project.storage, (records.moves[path] for path in left))
    lost_on_the_way = {path for path in left if records.moves[path] in not_arrived}
    return missing_files(project.storage, staged) | lost_on_the_way


def _work_in_progress(project: HasWarehouse, records: Records, gone: set[str]) -> Iterator[Finding]:
    def at_work(what: str, remedy: str) -> Finding:
        return Finding(f"{what}: a run is at work, or was interrupted.", remedy, "warning")

    carry_on = "The next `logpond run` clears this."
    give_up = f"{carry_on} If it stays, run `logpond doctor --repair --yes`."
    for landing in records.landings:
        what = f"A landing of '{landing.plan.source}' is open"
        if landing.staged & gone:
            yield Finding(f"{what}, and files that it staged are gone.", MEND)
        else:
            yield at_work(what, give_up)
    for build in (build for build in records.builds if not build.pins.development):
        yield at_work(f"Build {build.number} is open", give_up)
    for path in sorted(gone & records.moves.keys()):
        yield Finding(f"{path} was lost on its way to {records.moves[path]}.", MEND)
    if records.unfinished:
        yield at_work(f"{len(records.unfinished):,} partition(s) are being moved in", carry_on)
    owned = {each.plan.folder for each in records.landings} | {b.folder for b in records.builds}
    for folder in (STAGING, BUILDS):
        for name in project.storage.names(folder):
            if f"{folder}/{name}" not in owned and (folder == STAGING or name.isdigit()):
                yield at_work(f"{folder}/{name} is there", carry_on)
