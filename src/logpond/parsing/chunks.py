"""Raw lines from any number of files, gathered to be parsed in one go."""

import codecs
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import repeat
from typing import NamedTuple

import numpy as np
import polars as pl
import polars_hash
import pyarrow as pa

from logpond.config.formats import LONGEST_LINE, UNDECODED
from logpond.config.sources import line_encoding

CHUNK_BYTES = 16 * 1024**2
CHUNK_LINES = 200_000
KEPT_OF_LONG_LINE = 4096

# NULs fill the hole that logrotate's `copytruncate` leaves before the next line written.
PADDING = " \r\ufeff\0"


def _mark_byte(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return f"{UNDECODED}\\x{error.object[error.start]:02x}", error.start + 1


codecs.register_error("logpond.mark", _mark_byte)


def as_column(text: bytes) -> pl.Series:
    """`text.split(b"\\n")` as a column that points into `text`. No line is copied."""
    newlines = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    # Arrow's values lie end to end, so each newline is a value too, and is then left out.
    offsets = np.concatenate([[0], (newlines[:, None] + [0, 1]).ravel(), [len(text)]])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    values = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)
    return pl.Series(values).gather_every(2)


def some_of(lines: list[bytes] | pl.Series, start: int, stop: int) -> list[bytes] | pl.Series:
    """A slice of a column is copied, or it would keep its whole block in memory uncounted."""
    return lines if stop - start == len(lines) else list(lines[start:stop])


def _as_text(lines: pl.Series, encoding: str) -> pl.Series:
    if (encoding := line_encoding(encoding)) == "utf-8":
        # Several times as fast, but it cannot say which bytes are bad.
        with suppress(pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError):
            return lines.cast(pl.String)
    texts = map(bytes.decode, lines.to_list(), repeat(encoding), repeat("logpond.mark"))
    return pl.Series(list(texts), dtype=pl.String)


class LineContext(NamedTuple):
    """What a line cannot say for itself."""

    # The nearest header row at or above it, in a format that finds its columns by name.
    header: str | None = None
    folder_day: date | None = None
    # Whether its file's dates have the day or the month first.
    date_order: str | None = None
    # Why no line here can be a record.
    foreign: str | None = None


class Run(NamedTuple):
    first_line: int
    lines: list[bytes] | pl.Series
    around: LineContext


@dataclass
class Chunk:
    lines: list[bytes] = field(default_factory=list)
    # For each run of lines: its file's id, its first line's number, and its length.
    runs: list[tuple[int, int, int]] = field(default_factory=list)
    surroundings: list[LineContext] = field(default_factory=list)
    size: int = 0
    # Once lines have been added as a column, `lines` holds only those that came after these.
    columns: list[pl.Series] = field(default_factory=list)

    def add(
        self,
        file_id: int,
        first_line: int,
        lines: list[bytes] | pl.Series,
        around: LineContext | None = None,
    ) -> None:
        self.surroundings.append(around or LineContext())
        self.runs.append((file_id, first_line, len(lines)))
        if isinstance(lines, pl.Series):
            self.columns, self.lines = [*self._pieces(), lines], []
            self.size += int(lines.bin.size().sum())
        else:
            self.lines += lines
            self.size += sum(map(len, lines))

    def _pieces(self) -> list[pl.Series]:
        if self.columns and not self.lines:
            return self.columns
        return [*self.columns, pl.Series(self.lines, dtype=pl.Binary)]

    @property
    def line_count(self) -> int:
        return sum(map(len, self.columns)) + len(self.lines)

    @property
    def is_full(self) -> bool:
        return self.size >= CHUNK_BYTES or self.line_count >= CHUNK_LINES

    def decode(self, encoding: str, *, has_raw_bytes: bool = False) -> pl.DataFrame:
        """One row a line: its place, surroundings, `line`, `line_hash`, and `reason` if bad.

        With `has_raw_bytes`, a byte that does not decode is no fault, and is spelled as an escape.
        """
        file_ids, firsts, counts = np.array(self.runs, dtype=np.int64).T
        starts = np.cumsum(counts) - counts
        pieces = self._pieces()
        # Piece by piece, so that a bad byte slows only the lines near it.
        texts = pl.concat([_as_text(piece, encoding) for piece in pieces], rechunk=True)
        lines = pl.DataFrame(
            {
                "file_id": np.repeat(file_ids, counts),
                "line_no": np.arange(len(texts)) + np.repeat(firsts - starts, counts),
                "line": texts.str.strip_chars(PADDING),
                "too_long": pl.concat(pieces, rechunk=True).bin.size() > LONGEST_LINE,
            }
        )
        digest = polars_hash.col("line").nchash.xxh3_128(return_binary=True, byte_order="big")
        line = pl.col("line")
        undecoded = line.str.contains(UNDECODED, literal=True)
        lines = lines.with_columns(
            line_hash=digest.bin.encode("hex"),
            reason=pl.when("too_long")
            .then(pl.lit("the line is over 1 MB"))
            .when(undecoded & (not has_raw_bytes))
            .then(pl.lit(f"the line is not {encoding} text; set the source's 'encoding'"))
            .when(line.str.contains("\r", literal=True))
            .then(pl.lit("a carriage return is inside the line; lines must end in LF or CRLF")),
        )
        if has_raw_bytes or lines["reason"].null_count() < len(lines):
            readable = line.str.replace_all(UNDECODED, "", literal=True)
            cut = pl.when("too_long").then(readable.str.head(KEPT_OF_LONG_LINE)).otherwise(readable)
            lines = lines.with_columns(line=cut)
        schema = dict.fromkeys(LineContext._fields, pl.String) | {"folder_day": pl.Date}
        around = pl.DataFrame(self.surroundings, schema=schema, orient="row")
        around = around.with_columns(
            around[name].cast(pl.Enum(around[name].drop_nulls().unique()))
            for name in ("header", "date_order", "foreign")
        )
        of_line = np.repeat(np.arange(len(counts)), counts)
        return lines.drop("too_long").hstack(around[of_line])
