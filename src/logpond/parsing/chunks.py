"""Raw lines from any number of files, gathered to be parsed in one go."""

import codecs
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import repeat
from typing import NamedTuple

import numpy as np
import polars as pl
from xxhash import xxh3_128_digest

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


def _as_text(lines: list[bytes], encoding: str) -> pl.Series:
    if (encoding := line_encoding(encoding)) == "utf-8":
        # Several times as fast, but it cannot say which bytes are bad.
        with suppress(pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError):
            return pl.Series(lines, dtype=pl.Binary).cast(pl.String)
    texts = map(bytes.decode, lines, repeat(encoding), repeat("logpond.mark"))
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
    lines: list[bytes]
    around: LineContext


@dataclass
class Chunk:
    lines: list[bytes] = field(default_factory=list)
    # For each run of lines: its file's id, its first line's number, and its length.
    runs: list[tuple[int, int, int]] = field(default_factory=list)
    surroundings: list[LineContext] = field(default_factory=list)
    size: int = 0

    def add(
        self, file_id: int, first_line: int, lines: list[bytes], around: LineContext | None = None
    ) -> None:
        self.surroundings.append(around or LineContext())
        self.lines += lines
        self.runs.append((file_id, first_line, len(lines)))
        self.size += sum(map(len, lines))

    @property
    def is_full(self) -> bool:
        return self.size >= CHUNK_BYTES or len(self.lines) >= CHUNK_LINES

    def decode(self, encoding: str, *, has_raw_bytes: bool = False) -> pl.DataFrame:
        """One row a line: its place, surroundings, `line`, `line_hash`, and `reason` if bad.

        With `has_raw_bytes`, a byte that does not decode is no fault, and is spelled as an escape.
        """
        file_ids, firsts, counts = np.array(self.runs, dtype=np.int64).T
        starts = np.cumsum(counts) - counts
        lengths = np.fromiter(map(len, self.lines), np.int64)
        lines = pl.DataFrame(
            {
                "file_id": np.repeat(file_ids, counts),
                "line_no": np.arange(len(self.lines)) + np.repeat(firsts - starts, counts),
                "line": _as_text(self.lines, encoding).str.strip_chars(PADDING),
                "too_long": lengths > LONGEST_LINE,
            }
        )
        stored = lines["line"].cast(pl.Binary)
        # The hash is of the line as stored, which in a clean UTF-8 file is the line as read.
        is_clean = encoding == "utf-8" and np.array_equal(stored.bin.size(), lengths)
        hashes = map(xxh3_128_digest, self.lines if is_clean else stored.to_list())
        line = pl.col("line")
        undecoded = line.str.contains(UNDECODED, literal=True)
        lines = lines.with_columns(
            line_hash=pl.Series(list(hashes), dtype=pl.Binary).bin.encode("hex"),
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
