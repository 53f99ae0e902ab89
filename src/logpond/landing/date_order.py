"""Finding out whether a file's dates put the day or the month first, before it is parsed."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from logpond.config.project import Source
from logpond.landing.lines import LineReader
from logpond.parsing.chunks import Chunk
from logpond.parsing.dates import EITHER_ORDER, SHOWS, leaves_order_open, orders_shown
from logpond.parsing.parser import logged_times

# Only a file with such a date this near its start is read twice.
LOOKED_AT_BYTES = 8192

_HAS_DATE = re.compile(f"(?<![0-9/.-]){EITHER_ORDER}".encode()).search
_MAY_SHOW_ORDER = re.compile("|".join(SHOWS.values()).encode()).search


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
