"""The fast way to split delimited lines: a CSV reader that copies only the fields in use.

It takes a line with the usual number of fields and no quotes. `delimited` splits the others.
"""

import string

import polars as pl

from logpond.parsing.column_names import Layout

# With fewer, starting the reader costs more than it saves.
FEWEST_LINES = 2000
# Their text stays in the processor's cache, and in memory that the allocator already has.
LINES_AT_ONCE = 6000
# The reader does not count fields, so each line gets one more that holds this. A line has the
# usual number if that is found in its place.
END_MARK = "\x03"
DELIMITERS = {*string.punctuation, " ", "\t", "\x01"}


def read_plain_lines(
    lines: pl.Series, layout: Layout, quote: str | None
) -> tuple[pl.DataFrame, pl.Series] | None:
    """Each line's wanted cells, and which lines must be split otherwise. None if most must."""
    delimiter = layout.delimiters[0]
    if len(lines) < FEWEST_LINES or delimiter not in DELIMITERS:
        return None
    count = min(layout.field_counts, default=lines[len(lines) // 2].count(delimiter) + 1)
    if count < 2 or not all(-count <= index < count for index in layout.wanted):
        return None
    is_odd = lines.str.contains_any([END_MARK, "\n", "\r", *filter(None, [quote])])
    if is_odd.sum() > len(lines) / 2:
        return None
    if is_odd.any():
        lines = pl.select(pl.when(is_odd).then(pl.lit("")).otherwise(lines)).to_series()
    # The header row also keeps the reader from taking the first line for a compressed file.
    header = delimiter.join(f"c{place}" for place in range(count))
    places = sorted({count, *(index % count for index in layout.wanted)})
    pieces = (lines[at : at + LINES_AT_ONCE] for at in range(0, len(lines), LINES_AT_ONCE))
    read = pl.concat([_read(header, piece, delimiter, places) for piece in pieces], rechunk=True)
    cells = read.select(
        *(pl.col(f"c{i % count}").alias(str(i)) for i in layout.wanted),
        _format_error=pl.lit(None, pl.String),
        count=pl.repeat(count, pl.len(), dtype=pl.get_index_type()),
    )
    return cells, read[END_MARK].ne_missing(END_MARK)


def _read(header: str, lines: pl.Series, delimiter: str, places: list[int]) -> pl.DataFrame:
    rows = pl.concat([pl.Series([header]), lines, pl.Series([""])])
    return pl.read_csv(
        rows.str.join(f"{delimiter}{END_MARK}\n").cast(pl.Binary).item(),
        separator=delimiter,
        quote_char=None,
        columns=places,
        infer_schema=False,
        truncate_ragged_lines=True,
    )
