"""Turning text fields into typed columns."""

import re

import polars as pl

from logpond.config.datasets import Column
from logpond.config.phone_numbers import AS_FLOAT, NUMBER, NUMBER_RULE, SPACING, PhoneNumbering
from logpond.config.polars_types import TYPES
from logpond.config.project import Source
from logpond.parsing.times import in_utc

# No real count or size is larger, and a wild one must not overflow a day's sums.
LARGEST_NUMBER = 10**15

# A spreadsheet's 1.37E+10 has lost the digits that told one id from another.
_ROUNDED = r"^[0-9](?:\.[0-9]+)?[Ee]\+[0-9]+$"

_TRUTHS = dict.fromkeys(["true", "t", "yes", "y", "1"], True)
_TRUTHS |= dict.fromkeys(["false", "f", "no", "n", "0"], False)


def typed_columns(
    fields: pl.DataFrame, source: Source, date_orders: pl.Series | None = None
) -> tuple[pl.DataFrame, pl.Series]:
    """The dataset's columns, and for each row the reason to reject it, if a value gives one."""
    columns = source.dataset.columns
    ids = fields.with_columns(_whole_ids(fields[c.name]) for c in columns if _is_id(c))
    values = ids.select(_typed(c, ids, source, date_orders).alias(c.name) for c in columns)
    reasons = [pl.lit(None, pl.String)]
    for column in columns:
        text, value = fields[column.name], values[column.name]
        if value.null_count() > text.null_count():
            is_wrong = text.is_not_null() & value.is_null()
            reasons.append(pl.when(is_wrong).then(pl.lit(f"{column.name} is not {_kind(column)}")))
        if column.many:
            value = value.replace("", None)
            values = values.with_columns(value)
        if column.required and value.has_nulls():
            reasons.append(pl.when(value.is_null()).then(pl.lit(f"{column.name} is missing")))
    defaults = (pl.col(c.name).fill_null(c.default) for c in columns if c.default is not None)
    reason = values.with_columns(reason=pl.coalesce(reasons))["reason"]
    return values.with_columns(defaults), reason


def _is_id(column: Column) -> bool:
    is_named_so = column.name == "id" or column.name.endswith(("_id", "_ids"))
    return column.type == "string" and (
        is_named_so or column.identity in ("person", "device") or bool(column.phone)
    )


def _whole_ids(text: pl.Series) -> pl.Series:
    """pandas saves the id 7 as 7.0 when its column has a gap."""
    if not (
        text.str.ends_with(".0") | text.str.ends_with(".00") | text.str.contains("+", literal=True)
    ).any():
        return text
    whole = text.str.replace(AS_FLOAT, "${1}")
    return whole.set(text.str.contains(_ROUNDED).fill_null(False), None)


def _typed(
    column: Column, fields: pl.DataFrame, source: Source, date_orders: pl.Series | None
) -> pl.Expr:
    """The field as its column's type. NULL where it is absent, or is not of that type."""
    text = pl.col(column.name)
    if column.is_number:
        return _number(column, fields[column.name])
    if column.type == "boolean":
        return text.str.to_lowercase().replace_strict(
            _TRUTHS, default=None, return_dtype=pl.Boolean
        )
    if column.type == "timestamp":
        return pl.lit(in_utc(fields[column.name], source, date_orders))
    if column.lower_case:
        text = text.str.to_lowercase()
    if column.many:
        return _listed(fields.select(text).to_series(), column, source.format.list_separator)
    if column.phone == "always":
        return _phone(text, source.numbering)
    if (column.phone or column.name == "subscriber") and source.numbering.prefixed:
        return pl.coalesce(_phone(text, source.numbering), text)
    return text


def _number(column: Column, text: pl.Series) -> pl.Expr:
    numbers = text.cast(TYPES[column.type], strict=False)
    if numbers.null_count() > text.null_count():
        # Spreadsheets and JSON writers spell 60 as 60.0. Three zeros might be a thousand.
        numbers = text.str.replace(r"\.00?$", "").cast(TYPES[column.type], strict=False)
    value = pl.lit(numbers)
    lowest = -LARGEST_NUMBER if column.minimum is None else column.minimum
    return pl.when(value.cast(pl.Float64).is_between(lowest, LARGEST_NUMBER)).then(value)


def _phone(text: pl.Expr, numbering: PhoneNumbering) -> pl.Expr:
    # A spreadsheet's ways of keeping a number as text: '0123 and ="0123".
    compact = text.str.strip_chars("'=\"").str.replace_all(SPACING, "")
    number = pl.when(compact.str.contains(NUMBER)).then(compact)
    if numbering.prefixed is None:
        return number
    return number.str.replace("^00", "+").str.replace(numbering.prefixed, "${1}${2}${3}")


def _listed(text: pl.Series, column: Column, separator: str) -> pl.Expr:
    """`[1, "2"]` and `1,2` both give `1,2`, and an empty list the empty string."""
    distinct = text.drop_nulls().unique()
    plain = r"""[^\[\]{}"',]*"""
    item = rf"""(?:\s*"{plain}"\s*|\s*'{plain}'\s*|{plain})"""
    between = f"(?:,|{re.escape(separator)})"
    shape = f"{item}(?:{between}{item})*"
    logged = pl.col("logged")
    items = (
        # In brackets, a number with no quotes is the same with or without its `.0`.
        pl.when(logged.str.contains(r"""^\[[^"']*$"""))
        .then(logged.str.replace_all(r"([0-9])\.0\s*([,\]])", "${1}${2}"))
        .otherwise(logged)
        .str.replace_all(r"""[\[\]"']""", "")
        .str.replace_all(separator, ",", literal=True)
        .str.split(",")
        .list.eval(pl.element().str.strip_chars())
        .list.filter(~pl.element().is_in(["", "null"]))
    )
    if _is_id(column):
        items = items.list.eval(pl.element().str.replace(AS_FLOAT, "${1}"))
    if column.many == "set":
        items = items.list.unique().list.sort()
    is_list = logged.str.contains(rf"^(?:\[{shape}\]|{shape})$")
    joined = distinct.to_frame("logged").select(pl.when(is_list).then(items.list.join(",")))
    return pl.lit(text).replace_strict(
        distinct, joined.to_series(), default=None, return_dtype=pl.String
    )


def _kind(column: Column) -> str:
    if column.is_number:
        noun = "number" if column.type == "double" else "whole number"
        largest = "2^31" if column.type == "int" else "10^15"
        lowest = f"-{largest}" if column.minimum is None else column.minimum
        return f"a {noun} from {lowest} to {largest}"
    if column.many:
        return "a value or a whole, flat list of values"
    if column.phone:
        return f"a phone number ({NUMBER_RULE}); in a spreadsheet, keep numbers as text"
    if _is_id(column):
        return "a whole id: it is rounded, as in 1.37E+10; in a spreadsheet, keep ids as text"
    return "true or false" if column.type == "boolean" else "a time in one of the 'time_formats'"
