"""Recognising header rows, and titles above them, among the lines that are not records."""

import polars as pl

from logpond.project import Source

TITLE_WITHIN_LINES = 20
NAMES_IN_A_HEADER = 3

_USUAL_NAMES = {"time", "timestamp", "date", "ip", "user", "phone", "size", "ident", "referer"}


def headers_and_titles(lines: pl.DataFrame, source: Source) -> pl.Series:
    """Which of `lines` to skip. They have `line`, `misfit`, `reason`, `dt` and `is_header`."""
    names = {word for name in source.dataset.field_names for word in name.split("_")}
    suspect = pl.col("reason").is_not_null() & pl.col("dt").is_null() & ~pl.col("ignored")
    # Only the few suspects are split into words.
    text = pl.when(suspect).then("line")
    words = text.str.to_lowercase().str.extract_all(r"[a-z]+")
    has_names = (
        words.list.set_intersection(list(names | _USUAL_NAMES)).list.len() >= NAMES_IN_A_HEADER
    )
    has_shape = pl.col("misfit").is_null() & (source.format.kind == "delimited")
    has_values = text.str.contains(r"\b[0-9]+\b|://")
    # With the right number of fields, a header in any language can be told from a record.
    is_header = pl.col("is_header")
    # Where the header's names are known, or there never is one, its looks count for nothing.
    if not source.format.needs_header and source.format.kind in ("delimited", "regex"):
        is_header |= ((has_shape | has_names) & ~has_values).fill_null(False)

    line_no = pl.col("line_no")
    marked = lines.with_columns(is_header=is_header)
    first_header = line_no.filter("is_header").min().over("file_id")
    first_record = (
        line_no.filter(pl.col("dt").is_not_null() & ~pl.col("ignored")).min().over("file_id")
    )
    opens_file = (first_header <= TITLE_WITHIN_LINES) & (first_record > first_header).fill_null(
        True
    )
    is_title = (opens_file & (line_no < first_header)).fill_null(False)
    return marked.select(pl.col("is_header") | is_title).to_series()
