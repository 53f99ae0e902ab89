"""Landing one batch of files into a staging folder. Nothing here touches the catalog."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import TypeVar

import polars as pl

from logpond.base.errors import SourceError
from logpond.base.progress import Advance
from logpond.config.project import Source
from logpond.landing.forgotten import Forgotten, screened
from logpond.landing.line_counts import LineCounter, ReadFile
from logpond.landing.lines import LineReader, with_date_order
from logpond.landing.plans import BatchOutcome, PlannedFile
from logpond.landing.reading import Digester, FileChangedError, read_blocks
from logpond.landing.writer import DayWriter
from logpond.parsing.chunks import Chunk, Run, some_of
from logpond.parsing.parser import IS_RECORD, parse_chunk
from logpond.storage.source_files import FileStore
from logpond.storage.warehouse_files import Storage
from logpond.warehouse.tables import REJECTS, landed_table

CHUNKS_IN_FLIGHT = 2

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass
class BatchReader:
    """Reads files into chunks, and notes how each of them ended."""

    store: FileStore
    lines: LineReader
    advance: Advance
    read: list[ReadFile] = field(default_factory=list)
    failed_ids: set[int] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)

    def chunks(self, files: Iterable[PlannedFile]) -> Iterator[Chunk]:
        chunk = Chunk()
        for file in files:
            try:
                for runs in self._runs(file):
                    for run in runs:
                        chunk.add(file.file_id, *run)
                    if chunk.is_full:
                        yield chunk
                        chunk = Chunk()
                    if file.file_id in self.failed_ids:
                        break
            except FileChangedError:
                self.failed_ids.add(file.file_id)
            except SourceError as error:
                self.failed_ids.add(file.file_id)
                self.problems.append(str(error))
        if chunk.line_count:
            yield chunk

    def refuse(self, file_id: int, problem: str) -> None:
        """Give up a file, which may or may not have been read to its end."""
        self.failed_ids.add(file_id)
        self.problems.append(problem)
        self.read = [each for each in self.read if each.planned.file_id != file_id]

    def _runs(self, file: PlannedFile) -> Iterator[list[Run]]:
        seen_length, seen_digest = file.seen
        digester = Digester([seen_length])
        read = partial(read_blocks, self.store, file.path, seen_length if file.seen_whole else None)
        blocks, order = with_date_order(read, file.path, self.lines.source)
        line_no, shown = file.first_line, 0
        for runs in self.lines.runs(file.path, digester.watch(blocks), file.first_line, order):
            yield _unlanded(runs, file) if file.parts else runs
            line_no = runs[-1].first_line + len(runs[-1].lines)
            # Progress is in bytes on disk, which a compressed file's text outgrows.
            self.advance(min(digester.length, file.size) - shown)
            shown = min(digester.length, file.size)
        self.advance(file.size - shown)
        if digester.prefixes.get(seen_length) != seen_digest:
            raise FileChangedError(file.path)
        self.read.append(
            ReadFile(
                file, digester.length, digester.digest, line_no - 1, digester.ends_with_newline
            )
        )


def _unlanded(runs: Iterable[Run], file: PlannedFile) -> list[Run]:
    return [
        Run(wanted.start, some_of(lines, wanted.start - first, wanted.stop - first), around)
        for first, lines, around in runs
        for wanted in file.unlanded(range(first, first + len(lines)))
    ]


def stage_batch(
    source: Source,
    store: FileStore,
    files: Sequence[PlannedFile],
    storage: Storage,
    folder: str,
    forgotten: Forgotten,
    advance: Advance,
) -> BatchOutcome:
    reader = BatchReader(store, LineReader(source, in_columns=True), advance)
    table = landed_table(source.format.dataset, source.dataset)
    with (
        storage.writing(folder) as local,
        storage.scratch(f"{folder}-spool") as spool,
        closing(DayWriter(table, source.name, local)) as records,
        closing(DayWriter(REJECTS, source.name, local)) as rejects,
    ):
        counter = LineCounter(spool)
        parse = partial(parse_chunk, source=source)
        parsing = _map_ahead(parse, reader.chunks(files), CHUNKS_IN_FLIGHT)

        def store_lines(lines: pl.DataFrame) -> None:
            parsed = screened(lines, source, forgotten)
            counter.add(parsed)
            records.add(parsed.filter(IS_RECORD))

        # Reading, parsing and writing each have threads of their own, so no core waits for another.
        for _ in _map_ahead(store_lines, _within_day_limit(parsing, files, reader, source), 1):
            pass
        for rejected in counter.settle(reader.read):
            rejects.add(rejected.with_columns(source=pl.lit(source.name)))
        staged = [*records.finish(folder, reader.failed_ids), *rejects.finish(folder, ())]
    return BatchOutcome(
        files=tuple(map(counter.landed, reader.read)),
        staged=tuple(staged),
        problems=tuple(reader.problems),
        complete=not reader.failed_ids,
    )


def _within_day_limit(
    chunks: Iterable[pl.DataFrame],
    files: Sequence[PlannedFile],
    reader: BatchReader,
    source: Source,
) -> Iterator[pl.DataFrame]:
    """Each day costs a partition in every table, so a file with too many is refused."""
    limit, paths = source.settings.max_days_per_file, {f.file_id: f.path for f in files}
    days: dict[int, set[date]] = defaultdict(set)
    for lines in chunks:
        for file_id, dt in lines.select("file_id", "dt").drop_nulls().unique().iter_rows():
            days[file_id].add(dt)
            if len(days[file_id]) > limit and file_id not in reader.failed_ids:
                reader.refuse(
                    file_id,
                    f"{paths[file_id]} holds lines of over {limit:,} days, which is the limit. "
                    "None of it was landed. Check its times with `logpond preview`. If they are "
                    "right, raise the source's 'max_days_per_file', or split the file.",
                )
        failed = list(reader.failed_ids)
        yield lines.filter(~pl.col("file_id").is_in(failed)) if failed else lines


def _map_ahead(
    work: Callable[[_Item], _Result], items: Iterable[_Item], threads: int
) -> Iterator[_Result]:
    """`map` in other threads, a bounded way ahead, in order. Leaving early drops what waits."""
    pool, working = ThreadPoolExecutor(threads), deque[Future[_Result]]()
    try:
        for item in items:
            working.append(pool.submit(work, item))
            if len(working) > threads:
                yield working.popleft().result()
        while working:
            yield working.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
