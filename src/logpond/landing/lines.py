"""A file's lines in groups, each with what the file's path, headers and dates say about it."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

import polars as pl

from logpond.base.days import date_in_path
from logpond.config.project import Source
from logpond.landing.reading import split_lines, whole_lines
from logpond.parsing.chunks import Chunk, LineContext, Run, as_column, some_of
from logpond.parsing.column_names import ZEEK_PATH, header_finder, zeek_paths
from logpond.parsing.dates import EITHER_ORDER, SHOWS, leaves_order_open, orders_shown
from logpond.parsing.parser import logged_times
from logpond.parsing.wrappers import MOST_LINES_APART, unwrapped

# A block of very short lines would otherwise overfill a chunk several times.
LINES_AT_ONCE = 50_000
# Below this many bytes, making a column of a block's lines costs more than a list of them.
SMALLEST_COLUMN = 64 * 1024
# Only a file with such a date this near its start is read twice.
LOOKED_AT_BYTES = 8192
_HAS_DATE = re.compile(f"(?<![0-9/.-]){EITHER_ORDER}".encode()).search
_MAY_SHOW_ORDER = re.compile("|".join(SHOWS.values()).encode()).search
_Lines = TypeVar("_Lines", list[bytes], pl.Series)


class LineReader:
    def __init__(self, source: Source, *, in_columns: bool = False) -> None:
        """With `in_columns`, a block that needs no look at each line becomes one column."""
        self.source = source
        self._in_columns = in_columns
        self._headers = header_finder(source.format, source.settings.encoding)

    def runs(
        self, path: str, blocks: Iterable[bytes], first_line: int = 1, date_order: str | None = None
    ) -> Iterator[list[Run]]:
        """For each block, the runs of its lines from `first_line` on. A header starts a new run."""
        around = LineContext(folder_day=date_in_path(path), date_order=date_order)
        # The header of a file that has grown is among the lines that were landed before.
        line_no = 1 if self._headers else first_line
        if self.source.settings.wrapper:
            # So may be the first pieces of a split line.
            line_no = max(1, line_no - MOST_LINES_APART)
        for lines, problems in self._groups(blocks, skip=line_no - 1):
            headers, paths = {}, {}
            if isinstance(lines, list):
                headers = dict(self._headers.find(lines)) if self._headers else {}
                paths = dict(zeek_paths(lines, self.source.format))
            starts = sorted({0, *headers, *paths, *problems, *(n + 1 for n in problems)})
            runs = []
            for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
                around = around._replace(
                    header=headers.get(start, around.header),
                    foreign=paths.get(start, around.foreign),
                )
                wanted = max(start, first_line - line_no)
                if wanted < end:
                    own = around._replace(foreign=problems.get(start, around.foreign))
                    runs.append(Run(line_no + wanted, some_of(lines, wanted, end), own))
            line_no += len(lines)
            if runs:
                yield runs

    def _groups(
        self, blocks: Iterable[bytes], skip: int
    ) -> Iterator[tuple[list[bytes] | pl.Series, dict[int, str]]]:
        """Each group of lines, and why some of them cannot be records."""
        if self.source.settings.wrapper:
            groups = unwrapped(_in_groups(split_lines(blocks, skip)), self.source)
            return ((group.texts, group.problems) for group in groups)
        return ((lines, {}) for text in whole_lines(blocks, skip) for lines in self._split(text))

    def _split(self, text: bytes) -> Iterable[list[bytes] | pl.Series]:
        if (
            self._in_columns
            and len(text) >= SMALLEST_COLUMN
            and not (self._headers and self._headers.may_be_in(text))
            and not (self.source.format.zeek_path and ZEEK_PATH in text)
        ):
            return _in_groups([as_column(text)])
        return _in_groups([text.split(b"\n")])


def _in_groups(blocks: Iterable[_Lines]) -> Iterator[_Lines]:
    for lines in blocks:
        for start in range(0, len(lines), LINES_AT_ONCE):
            yield lines[start : start + LINES_AT_ONCE]


def with_date_order(
    read: Callable[[], Iterator[bytes]], path: str, source: Source
) -> tuple[Iterator[bytes], str | None]:
    """The blocks that `read` gives, and the order of their dates if they show just one."""
    blocks = read()
    if not leaves_order_open(source.format) or (first := next(blocks, None)) is None:
        return blocks, None
    if not _HAS_DATE(first, 0, LOOKED_AT_BYTES):
        return chain([first], blocks), None
    orders: set[str] = set()
    for chunk in _telling_lines(chain([first], blocks), path, source):
        orders.update(orders_shown(logged_times(chunk, source)).drop_nulls().unique())
    return read(), orders.pop() if len(orders) == 1 else None


def _telling_lines(blocks: Iterable[bytes], path: str, source: Source) -> Iterator[Chunk]:
    chunk = Chunk()
    for runs in LineReader(source).runs(path, blocks):
        for run in runs:
            chunk.add(0, run.first_line, list(filter(_MAY_SHOW_ORDER, run.lines)), run.around)
        if chunk.is_full:
            yield chunk
            chunk = Chunk()
    if chunk.lines:
        yield chunk
