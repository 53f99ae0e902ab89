"""Splitting lines into text fields: one function for each kind of format.

Each takes `line` and `header`, and returns a row for every line: a column for every field, and a
`_format_error` that says why a line does not have the format's shape. It may add `ignored`, which
is true for a line that is some other message.
"""

import re
from collections.abc import Callable

import polars as pl

from logpond.config.formats import Format
from logpond.config.project import Source
from logpond.parsing.cells import ERROR_CELL, matched_groups, regex_setting
from logpond.parsing.clients import parties_of
from logpond.parsing.delimited import split_delimited
from logpond.parsing.json_lines import split_json
from logpond.parsing.log4j import split_log4j


def split_fields(lines: pl.DataFrame, source: Source) -> pl.DataFrame:
    declared, text = source.format, lines["line"]
    fields = _SPLITTERS[declared.kind](lines, source)
    if "ignored" not in fields.columns:
        fields = fields.with_columns(ignored=False)
    if declared.only:
        with regex_setting("only"):
            fields = fields.with_columns(pl.col("ignored") | ~text.str.contains(declared.only))
    if declared.nulls:
        fields = fields.with_columns(
            pl.when(~pl.col(name).is_in(declared.nulls)).then(name) for name in declared.supplied
        )
    fits = fields["_format_error"].is_null()
    if declared.time_pattern and "event_time" in fields.columns and not fits.all():
        with regex_setting("time_pattern"):
            rescued = text.set(fits, None).str.extract(declared.time_pattern)
        fields = fields.with_columns(event_time=pl.coalesce("event_time", rescued))
    return fields


def split_regex(lines: pl.DataFrame, source: Source) -> pl.DataFrame:
    fields, matched = matched_groups(lines["line"], source.format)
    reason = "the line does not fit the format: it is cut off, or the source's 'format' is wrong"
    format_error = pl.when(~matched).then(pl.lit(reason))
    if source.format.client_prefix:
        parties = parties_of(
            fields["client_ip"].fill_null("").set(~matched, None), source.settings.host
        )
        return fields.with_columns(parties.drop("error")).with_columns(
            _format_error=pl.coalesce(format_error, parties["error"])
        )
    return fields.with_columns(_format_error=format_error)


def is_blank(line: pl.Expr, declared: Format, fits: pl.Expr | None = None) -> pl.Expr:
    """Whether it is a blank line, a spreadsheet's empty row, or a comment, unless that `fits`."""
    empty = [each.strip() or "," for each in declared.delimiter]
    if declared.quote:
        empty.append(declared.quote * 2)
    nothing = rf"(?:[\s,;\x00]|{'|'.join(map(re.escape, empty))})*$"
    blank = line.str.contains(rf"^(?:\s*#|{nothing})") & ~line.str.contains(ERROR_CELL)
    return blank if fits is None else blank & ~(fits & line.str.contains(r"^\s*#"))


_SPLITTERS: dict[str, Callable[[pl.DataFrame, Source], pl.DataFrame]] = {
    "delimited": split_delimited,
    "regex": split_regex,
    "json": split_json,
    "log4j": split_log4j,
}
