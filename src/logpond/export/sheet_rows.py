"""A worksheet's rows as XML, made a column at a time. Text can only become a text cell."""

from datetime import datetime
from typing import NamedTuple

import polars as pl
import pyarrow as pa
from xlsxwriter.utility import xl_col_to_name

# A spreadsheet keeps 15 digits of a number.
LARGEST_EXACT = 10**15 - 1

_DAY_ZERO = datetime(1899, 12, 31)
_MICROSECONDS_PER_DAY = 86_400 * 10**6
# XML cannot hold these characters, or loses them, so a workbook spells them as `_x0000_`.
_UNWRITABLE = (*range(0x09), *range(0x0B, 0x20), 0xFFFE, 0xFFFF)
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {chr(n): f"_x{n:04X}_" for n in _UNWRITABLE}


class Styles(NamedTuple):
    """The number that the workbook has for each cell format."""

    text: int
    whole: int
    time: int


def rows_xml(batch: pa.RecordBatch, first_row: int, styles: Styles) -> bytes:
    """Rows count from 1. A NULL has no cell."""
    frame = pl.DataFrame(
        {xl_col_to_name(n): pl.Series(as_written(c)) for n, c in enumerate(batch.columns)}
    )
    cells = [
        pl.format(f'<c r="{name}{{}}"{{}}</c>', "row", _cell(pl.col(name), kind, styles))
        for name, kind in frame.schema.items()
    ]
    row = pl.concat_str(
        pl.format('<row r="{}">', "row"), *cells, pl.lit("</row>"), ignore_nulls=True
    )
    numbered = frame.with_columns(row=pl.int_range(first_row, first_row + len(batch)).cast(str))
    return "".join(numbered.select(row).to_series().to_list()).encode()


def as_written(column: pa.Array) -> pa.Array:
    """A type that no cell has, such as a list, is written as text."""
    is_a = pa.types
    kinds = (is_a.is_boolean, is_a.is_integer, is_a.is_floating, is_a.is_date, is_a.is_timestamp)
    if any(is_kind(column.type) for is_kind in (*kinds, is_a.is_string, is_a.is_large_string)):
        return column
    return pa.array([None if v is None else str(v) for v in column.to_pylist()], pa.string())


def _cell(value: pl.Expr, kind: pl.DataType, styles: Styles) -> pl.Expr:
    """What follows a cell's address: its other attributes, and its content."""
    if kind == pl.Boolean:
        return pl.format(' t="b"><v>{}</v>', value.cast(pl.Int8))
    if kind.is_integer():
        is_exact = value.cast(pl.Float64).abs() <= LARGEST_EXACT
        digits = _text(value.cast(pl.String), styles)
        return pl.when(is_exact).then(_number(value, styles.whole)).otherwise(digits)
    if kind.is_float():
        word = _text(value.cast(pl.String).str.to_lowercase(), styles)
        return pl.when(value.is_finite()).then(_number(value.cast(pl.Float64), 0)).otherwise(word)
    if kind.is_temporal():
        moment = value.cast(pl.Datetime("us")) if kind == pl.Date else value
        since = moment.dt.replace_time_zone(None).dt.cast_time_unit("us") - _DAY_ZERO
        days = since.dt.total_microseconds() / _MICROSECONDS_PER_DAY
        # Spreadsheets count a 29 February 1900, which never was.
        return _number(days + (days >= 60).cast(pl.Int8), styles.time)
    # Text that already looks like an escape must not be read as one.
    literal = value.str.replace_all("_x[0-9a-fA-F]{4}_", "_x005F$0")
    return _text(literal.str.replace_many(_ESCAPES), styles)


def _number(value: pl.Expr, style: int) -> pl.Expr:
    return pl.format(f' s="{style}"><v>{{}}</v>', value)


def _text(escaped: pl.Expr, styles: Styles) -> pl.Expr:
    start = f' s="{styles.text}" t="inlineStr"><is><t xml:space="preserve">'
    return pl.format(start + "{}</t></is>", escaped)
