"""Finding the delivery that a person means by a path or an id."""

import os
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Connection

from logpond.base.days import describe
from logpond.base.errors import InputError, SettingsError, suggest
from logpond.catalog.erasures import sources_of
from logpond.catalog.ledger import days_of, tallies_of
from logpond.landing.history import landed_sources
from logpond.landing.lineage import GrownFile, Lineage

FILES_LISTED = 10
LARGEST_ID = 2**63 - 1


def find_file(
    db: Connection, root: Path, name: str, source: str | None, *, withdrawn: bool = False
) -> GrownFile:
    """With `withdrawn`, it must be a file that has been withdrawn."""
    sources = landed_sources(db)
    if source is not None and source not in sources:
        raise SettingsError(f"No source '{source}' has landed anything. {suggest(source, sources)}")
    lineages = {each: Lineage(db, each) for each in sorted([source] if source else sources)}
    files = [file for lineage in lineages.values() for file in lineage.files()]
    found = _with_id(db, files, name, source) or _at_path(db, files, root, name)
    if not found:
        raise InputError(
            f"No file '{name}' has landed. `logpond files --date DAY` lists a day's files, with "
            "their paths and ids."
        )
    if withdrawn and not (found := [file for file in found if file.withdrawal]):
        raise InputError(f"'{name}' has not been withdrawn, so there is nothing to restore.")
    if len(found) == 1:
        _refuse_shared_start(lineages[found[0].source], found[0], name)
        return found[0]
    if not withdrawn and len({file.source for file in found}) == 1:
        is_replaced = lineages[found[0].source].is_replaced
        # Once a file at this path is withdrawn, the path never means another: that may be the
        # good one, and the command may only have been run again.
        meant = [file for file in found if file.withdrawal or is_replaced(file)]
        # It may also be the good one that was overwritten, which no restore could bring back.
        if len(meant) == 1 and (meant[0].withdrawal or _has_most_rejects(db, meant[0], found)):
            return meant[0]
    raise _ambiguous(db, name, found)


def _has_most_rejects(db: Connection, file: GrownFile, among: Sequence[GrownFile]) -> bool:
    def rejects(each: GrownFile) -> int:
        by_day = tallies_of(db, each.file_ids).values()
        return sum(tally.rejected for days in by_day for tally in days.values())

    return rejects(file) > max(rejects(each) for each in among if each is not file)


def _refuse_shared_start(lineage: Lineage, file: GrownFile, name: str) -> None:
    if name.isdecimal() and int(name) in set(file.file_ids) - set(lineage.own_ids(file)):
        raise InputError(
            f"{name} is the start of several files. Give the id of one of them, as "
            "`logpond files --date DAY` lists it."
        )


def _with_id(
    db: Connection, files: Sequence[GrownFile], name: str, source: str | None
) -> list[GrownFile]:
    if not (name.isdecimal() and (file_id := int(name)) <= LARGEST_ID):
        return []
    found = [f for f in files if file_id in (f.withdrawal or f).file_ids]
    if not found and source in (None, *(owners := sources_of(db, [file_id]))) and owners:
        raise InputError(f"{name} is a landing from Kafka. Only a file can be withdrawn.")
    return found


def _at_path(db: Connection, files: Sequence[GrownFile], root: Path, name: str) -> list[GrownFile]:
    """As it is listed, or else from the working folder, or else by the end of its path."""
    known = {path for file in files for path in file.paths}
    typed = os.path.expanduser(name)  # noqa: PTH111
    from_project, from_here = (_spellings(root, base / typed) for base in (root, Path.cwd()))
    paths = (
        known & {name}
        or known & from_here
        or known & from_project
        or {path for path in known if path.endswith(f"/{name}")}
    )
    found = [file for file in files if not paths.isdisjoint(file.paths)]
    if len(paths) > 1 and len(found) > 1:
        raise _ambiguous(db, name, found)
    return found


def _spellings(root: Path, path: Path) -> set[str]:
    """Landing keeps a path that is inside the project relative to it."""
    absolute = {os.path.normpath(path), os.path.realpath(path)}
    return absolute | {each.removeprefix(f"{root}/") for each in absolute}


def _ambiguous(db: Connection, name: str, files: Sequence[GrownFile]) -> InputError:
    newest = sorted(files, key=lambda file: -file.file_id)[:FILES_LISTED]
    lines = [
        f"  {file.file_id}: {file.path} of {file.source}, with lines on "
        f"{describe(dt for _, dt in days_of(db, file.file_ids)) or 'no day'}"
        + (", withdrawn" if file.withdrawal else "")
        for file in newest
    ]
    return InputError(
        f"'{name}' could mean {len(files):,} deliveries. Give the id of one instead. "
        "`logpond files --date DAY` shows their counts. The newest are:\n" + "\n".join(lines)
    )
