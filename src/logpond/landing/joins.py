"""Noticing that a staged file holds other files whole, or is itself part of a landed one.

Searching every file for every other would cost more than landing it. So the staged rows show which
few are worth a search: those with the first records of another file. If the search finds
something, the landing is planned again.

A landing may have a million files. They stay packed, and are passed over rather than listed.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import NamedTuple

import polars as pl
from sqlalchemy import Connection

from logpond.base.errors import SourceError
from logpond.catalog import ledger
from logpond.catalog.database import HasCatalog
from logpond.catalog.erasures import delivered_as
from logpond.catalog.ledger import Content
from logpond.catalog.partitions import DataFile
from logpond.catalog.versions import Version, landed_versions, version_of
from logpond.catalog.withdrawals import load_withdrawals
from logpond.config.project import Source
from logpond.landing.history import former_sources
from logpond.landing.packed import PackedList
from logpond.landing.parts import Identity, Part, Texts, can_be_joined, find_parts, outside
from logpond.landing.plans import BatchOutcome, LandedFile
from logpond.landing.reading import Digester, FileChangedError, read_blocks
from logpond.storage.source_files import FileStore
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.tables import REJECTS

log = logging.getLogger(__name__)

# A file's first records are looked for in this many lines.
FIRST_LINES = 100
# A landed file with lines on this many days is an archive, and is always searched for new files.
ARCHIVE_DAYS = 3
# Of the other landed files, a landing reads again at most this much.
MOST_SEARCHED_FILES = 10
MOST_SEARCHED_BYTES = 16 * 1024**2


@dataclass
class Joins:
    # The paths of the staged files that hold others.
    archives: set[str] = field(default_factory=set)
    # The staged files that are inside a landed one, by their path.
    inside: dict[str, Version] = field(default_factory=dict)


class _Text(NamedTuple):
    head: str
    identity: Identity


@dataclass
class _Shortest:
    """The length of the shortest text that starts with each record."""

    by_record: dict[str, int] = field(default_factory=dict)
    # Where a text's first records are not known, of the shortest on each of its days.
    by_day: dict[str, int] = field(default_factory=dict)
    texts: int = 0

    def add(self, content: Content, dts: Iterable[str]) -> None:
        self.texts += 1
        _lower(self.by_record, content.ending.first_records, content.length)
        if not content.ending.first_records and content.parent_id is None:
            _lower(self.by_day, dts, content.length)


def _lower(lengths: dict[str, int], keys: Iterable[str], length: int) -> None:
    for key in keys:
        lengths[key] = min(length, lengths.get(key, length))


def with_first_records(project: HasWarehouse, outcome: BatchOutcome) -> BatchOutcome:
    """Two for each file, since `cat` glues the first to a line that has no newline."""
    found = defaultdict(list)
    early = _staged_rows(project, outcome, lambda _: pl.col("line_no") <= FIRST_LINES)
    for rows in early:
        firsts = rows.sort("line_no").group_by("file_id").head(2)
        for file_id, line_no, line_hash in firsts.iter_rows():
            found[file_id].append((line_no, line_hash))

    def noted(file: LandedFile) -> LandedFile:
        hashes = tuple(line_hash for _, line_hash in sorted(found[file.content.file_id])[:2])
        ending = file.content.ending.changed(first_records=hashes, joined=bool(file.parts))
        return file.changed(content=file.content.changed(ending=ending))

    return outcome.changed(files=tuple(map(noted, outcome.files)))


def find_joins(
    project: HasWarehouse,
    source: Source,
    store: FileStore,
    outcomes: Sequence[BatchOutcome],
    searched: Collection[str],
) -> Joins:
    if not can_be_joined(source):
        return Joins()

    def is_open(file: LandedFile) -> bool:
        return not file.parts and file.content.path not in searched

    def staged() -> Iterator[LandedFile]:
        return (file for outcome in outcomes for file in outcome.files)

    shortest, dts = _Shortest(), set()
    for file in staged():
        shortest.add(file.content, days := _days_with_rows(file))
        if is_open(file):
            dts |= days
    with project.catalog.read() as db:
        own = ledger.contents_on(db, source.name, dts)
        former = [
            each
            for name in former_sources(db, project)
            for each in ledger.contents_on(db, name, dts)
        ]
        withdrawn, fewest_rejects = _withdrawn(db, source.name)
    landed = [*own, *former, *withdrawn]
    for content, days in landed:
        shortest.add(content, days)
    kept_out = {content.identity: content for content, _ in withdrawn}
    inside = _inside_landed(project, store, lambda: filter(is_open, staged()), own, kept_out)
    joins = Joins(inside=dict(inside))
    if shortest.texts > 1 and (
        suspects := PackedList(
            LandedFile, filter(is_open, _suspects(project, outcomes, shortest, fewest_rejects))
        )
    ):
        with project.catalog.read() as db:
            versions = landed_versions(db, source.name)
        texts = _texts(
            versions,
            (file.parent for file in suspects if file.parent),
            (content for content, _ in landed),
            (file.content for file in staged()),
        )
        joins.archives = {f.content.path for f in suspects if _holds_others(store, f, texts)}
    return joins


def _texts(*contents: Iterable[Content]) -> Texts:
    return Texts([_Text(content.head, content.identity) for content in chain(*contents)])


def _withdrawn(db: Connection, source: str) -> tuple[list[tuple[Content, set[str]]], int | None]:
    """Each with its days. Junk has no first records, so only a file's many rejects give it away."""
    records = load_withdrawals(db, source)
    contents, days = ledger.contents_by_id(db, records), ledger.tallies_of(db, records)
    junk = (records[each.file_id].rejected for each in contents if not each.ending.first_records)
    # Its first and last lines may be glued to their neighbours.
    fewest_rejects = min((max(1, rejected - 2) for rejected in junk if rejected), default=None)
    return [(each, {dt for _, dt in days[each.file_id]}) for each in contents], fewest_rejects


def _days_with_rows(file: LandedFile) -> set[str]:
    return {tally.dt for tally in file.tallies if tally.rows_landed}


def _staged_rows(
    project: HasWarehouse, outcome: BatchOutcome, wanted: Callable[[DataFile], pl.Expr]
) -> Iterator[pl.DataFrame]:
    for staged in outcome.staged:
        if staged.table_name == REJECTS.qualified:
            continue
        try:
            with project.storage.reading(staged.path) as local:
                rows = pl.scan_parquet(local, glob=False, hive_partitioning=False)
                found = rows.select("file_id", "line_no", "line_hash").filter(wanted(staged.file))
                yield found.collect(engine="streaming")
        except (FileNotFoundError, pl.exceptions.PolarsError) as error:
            raise SourceError(
                f"{staged.path} cannot be read back: {error}. Nothing is lost: run again."
            ) from None


def _suspects(
    project: HasWarehouse,
    outcomes: Sequence[BatchOutcome],
    shortest: _Shortest,
    fewest_rejects: int | None,
) -> Iterator[LandedFile]:
    by_record, by_day = shortest.by_record, shortest.by_day
    is_first = pl.col("line_hash").is_in(pl.Series(list(by_record), dtype=pl.String).implode())

    def wanted(file: DataFile) -> pl.Expr:
        # Each use of the filter hashes every first record, which costs more than a few rows do.
        return pl.lit(True) if 0 < file.rows < len(by_record) else is_first

    for outcome in outcomes:
        lengths = defaultdict(list)
        for rows in _staged_rows(project, outcome, wanted):
            for file_id, line_hash in rows.select("file_id", "line_hash").unique().iter_rows():
                if line_hash in by_record:
                    lengths[file_id].append(by_record[line_hash])
        for file in outcome.files:
            of_days = [by_day[dt] for dt in _days_with_rows(file) if dt in by_day]
            may_be_glued = file.rejected and file.parent and file.parent.ending.unsettled
            may_hold_junk = fewest_rejects and file.rejected >= fewest_rejects
            held = lengths[file.content.file_id] + of_days
            if may_be_glued or may_hold_junk or any(n < file.content.length for n in held):
                yield file


def _holds_others(store: FileStore, file: LandedFile, texts: Texts) -> bool:
    known = file.parent.length if file.parent else 0
    try:
        parts = find_parts(read_blocks(store, file.content.path, file.content.length), texts)
    except (FileChangedError, SourceError):
        # The new plan sees whatever is there now, or reports it.
        return True
    return any(part.start and part.stop > known for part in parts)


def _inside_landed(
    project: HasCatalog,
    store: FileStore,
    files: Callable[[], Iterable[LandedFile]],
    landed: Sequence[tuple[Content, set[str]]],
    kept_out: Mapping[Identity, Content],
) -> Iterator[tuple[str, Version]]:
    if not landed:
        return
    # A file that grows in the usual way is no copy, unless an archive has brought its new lines.
    has_archive = any(whole.ending.joined for whole, _ in landed)

    def new() -> Iterator[LandedFile]:
        return (f for f in files() if has_archive or f.parent is None or f.parent.continued)

    shortest: dict[str, int] = {}
    for file in new():
        _lower(shortest, _days_with_rows(file), file.content.length)
    longer = [
        (whole, dts)
        for whole, dts in landed
        if any(shortest.get(dt, whole.length) < whole.length for dt in dts)
    ]
    texts = cache(lambda: _texts((file.content for file in new()), kept_out.values()))
    wholes: dict[Identity, Content] = {}
    for whole, dts in _worth_searching(longer):
        with project.catalog.read() as db:
            paths = sorted(delivered_as(db, [whole.file_id]))
        parts = _parts_of_landed(store, whole, paths, texts, is_one_day=len(dts) == 1)
        wholes.update((part.identity, whole) for part in outside(parts, kept_out))
    for content in (file.content for file in new()) if wholes else ():
        if holder := wholes.get(content.identity):
            yield content.path, version_of(content, holder.head, holder.digest)


def _worth_searching(
    landed: Sequence[tuple[Content, set[str]]],
) -> Iterator[tuple[Content, set[str]]]:
    files, size = MOST_SEARCHED_FILES, MOST_SEARCHED_BYTES
    for whole, dts in sorted(landed, key=lambda each: -each[0].length):
        if len(dts) >= ARCHIVE_DAYS:
            yield whole, dts
        elif files and whole.length <= size:
            files, size = files - 1, size - whole.length
            yield whole, dts


def _parts_of_landed(
    store: FileStore,
    whole: Content,
    paths: Sequence[str],
    texts: Callable[[], Texts],
    *,
    is_one_day: bool,
) -> list[Part]:
    """Empty if it is gone. A plain file of one day is an ordinary log, and no archive."""
    for path in paths:
        try:
            with suppress(FileChangedError, FileNotFoundError):
                if is_one_day and _is_plain(store, path):
                    continue
                digester = Digester()
                parts = find_parts(digester.watch(read_blocks(store, path, whole.length)), texts())
                if digester.digest == whole.digest:
                    return parts
        except (SourceError, OSError):
            log.warning("%s cannot be read, so new files were not compared with it.", path)
    return []


def _is_plain(store: FileStore, path: str) -> bool:
    text = b"".join(read_blocks(store, path, 64))
    with store.open(path) as raw:
        return raw.read(len(text)) == text
