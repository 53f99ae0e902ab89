"""Splitting lines into text fields: one function for each kind of format.

Each returns a row for every line, with a column for every field, and a `misfit` that says why a
line does not have the format's shape.
"""

import re
from collections.abc import Callable

import polars as pl

from logpond.config.formats import Format
from logpond.errors import SettingsError

_DELIMITER_NAMES = {"\t": "tabs", ",": "commas", ";": "semicolons", " ": "spaces"}


def split_delimited(lines: pl.Series, declared: Format) -> pl.DataFrame:
    cells = pl.col("cells")
    frame = pl.DataFrame({"cells": lines.str.split(declared.delimiter)})

    def cell(index: int) -> pl.Expr:
        return tidy(cells.list.get(index, null_on_oob=True))

    fields = {
        name: cell(position)
        if isinstance(position, int)
        else tidy(pl.concat_str(map(cell, position), separator="-", ignore_nulls=True))
        for name, position in declared.fields.items()
    }
    count = cells.list.len()
    if expected := declared.field_count:
        # A delimiter after the last field is harmless. More fields mean two lines run together.
        fits = (count == expected) | ((count == expected + 1) & cell(expected).is_null())
    else:
        expected = max(index + 1 if index >= 0 else -index for _, index in declared.indexes())
        fits = count >= expected
    between = _DELIMITER_NAMES.get(declared.delimiter, repr(declared.delimiter))
    wrong_count = pl.concat_str(
        pl.lit(f"expected {expected} fields separated by {between}, found "),
        count,
        pl.when(count == 1).then(pl.lit("; check the source's 'format' and 'delimiter'")),
        ignore_nulls=True,
    )
    return frame.select(**fields, misfit=pl.when(~fits).then(wrong_count))


def split_regex(lines: pl.Series, declared: Format) -> pl.DataFrame:
    assert declared.pattern
    try:
        groups = lines.str.extract_groups(declared.pattern).struct.unnest()
    except pl.exceptions.ComputeError as error:
        raise SettingsError(f"The format's 'pattern' is not valid: {error}") from None
    matched = groups.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    fields = groups.select(tidy(pl.col(name)) for name in groups.columns if not name.isdigit())
    if declared.time_pattern and not matched.all():
        rescued = lines.set(matched, None).str.extract(declared.time_pattern)
        fields = fields.with_columns(event_time=pl.coalesce("event_time", rescued))
    reason = "the line does not fit the format: it is cut off, or the source's 'format' is wrong"
    return fields.with_columns(misfit=pl.when(~matched).then(pl.lit(reason)))


def tidy(value: pl.Expr) -> pl.Expr:
    """A value without the spaces around it. Empty and `-` are NULL."""
    stripped = value.str.strip_chars()
    return pl.when((stripped != "") & (stripped != "-")).then(stripped)


def blank_pattern(declared: Format) -> str:
    """Matches a blank line, a comment, or a spreadsheet's empty row."""
    return rf"^(?:\s*#|(?:[\s,;\x00]|{re.escape(declared.delimiter.strip() or ',')})*$)"


SPLITTERS: dict[str, Callable[[pl.Series, Format], pl.DataFrame]] = {
    "delimited": split_delimited,
    "regex": split_regex,
}
