"""Recognising header rows, and titles above them, among the lines that are not records."""

import re

import polars as pl

from logpond.config.project import Source

TITLE_WITHIN_LINES = 20
NAMES_IN_A_HEADER = 3
# What records hold and headers do not: a number, a time or a URL.
VALUE = r"\b[0-9]+\b|[0-9]{5}|://"

_USUAL_NAMES = {"time", "timestamp", "date", "ip", "user", "phone", "size", "ident", "referer"}


def headers_and_titles(lines: pl.DataFrame, source: Source) -> pl.Series:
    """Which lines to skip, by their `line`, `_format_error`, `reason`, `dt` and `is_header`."""
    names = {word for name in source.dataset.field_names for word in name.split("_")}
    suspect = pl.col("reason").is_not_null() & pl.col("dt").is_null() & ~pl.col("ignored")
    # Only the few suspects are split into words.
    text = pl.when(suspect).then("line")
    words = text.str.to_lowercase().str.extract_all(r"[a-z]+")
    has_names = (
        words.list.set_intersection(list(names | _USUAL_NAMES)).list.len() >= NAMES_IN_A_HEADER
    )
    has_shape = pl.col("_format_error").is_null() & (source.format.kind == "delimited")
    has_values = text.str.contains(VALUE)
    line_no, is_header = pl.col("line_no"), pl.col("is_header")
    first_record = (
        line_no.filter(pl.col("dt").is_not_null() & ~pl.col("ignored")).min().over("file_id")
    )
    is_at_top = (line_no <= TITLE_WITHIN_LINES) & (first_record > line_no).fill_null(True)
    marked = lines.with_columns(_at_top=is_at_top, _shaped=has_shape & ~has_values)
    # Where the header's names are known, or there never is one, its looks count for nothing.
    if not source.format.needs_header and source.format.kind in ("delimited", "regex"):
        # With the right number of fields, a header in any language can be told from a record.
        # Further down, such a line is a faulty record, unless it repeats the one at the top.
        may_repeat = pl.col("_at_top").any().over("file_id", text) | (
            line_no.min().over("file_id") > 1
        )
        is_header |= ((pl.col("_shaped") & may_repeat) | (has_names & ~has_values)).fill_null(False)

    marked = marked.with_columns(is_header=is_header, _cells=_filled_cells(text, source))
    opens_file = pl.col("is_header") & pl.col("_at_top")
    first_header = line_no.filter(opens_file).min().over("file_id")
    columns = _filled_cells(pl.col("line").filter(opens_file).first(), source).over("file_id")
    # A record above the first header is a reject. A title has fewer cells than the header.
    is_record = has_values & pl.col("_format_error").is_null()
    if source.format.kind == "delimited":
        is_record = has_values & (
            pl.col("_cells") >= pl.max_horizontal(columns - 1, 3).clip(0, columns)
        )
    is_title = ((line_no < first_header) & ~is_record.fill_null(False)).fill_null(False)
    return marked.select(pl.col("is_header") | is_title).to_series()


def _filled_cells(line: pl.Expr, source: Source) -> pl.Expr:
    marks = "".join(re.escape(each[0]) for each in source.format.delimiter)
    unquoted = line.str.replace_all('"[^"]+"', "x")
    return unquoted.str.count_matches(rf'[^{marks}\s"][^{marks}]*').cast(pl.Int64)
