"""Turning text fields into typed columns."""

import polars as pl

from logpond.config.datasets import Column
from logpond.warehouse.parquet import TYPES

# No real count or size is larger, and a wild one must not overflow a day's sums.
LARGEST_NUMBER = 10**15


def typed(column: Column) -> pl.Expr:
    """The field as its column's type. NULL where it is absent, or is not of that type."""
    text = pl.col(column.name)
    if column.type == "string":
        return text
    value = text.cast(TYPES[column.type], strict=False)
    if column.type in ("int", "bigint"):
        return pl.when(value.cast(pl.Int64).is_between(0, LARGEST_NUMBER)).then(value)
    return value


def wrong_type(column: Column) -> pl.Expr:
    """The reason to reject a line whose field is there but is not of the column's type."""
    kind = "a whole number from 0 to 10^15" if column.type == "bigint" else f"a valid {column.type}"
    is_wrong = pl.col(column.name).is_not_null() & typed(column).is_null()
    return pl.when(is_wrong).then(pl.lit(f"{column.name} is not {kind}"))


def with_default(column: Column) -> pl.Expr:
    value = typed(column)
    return (value if column.default is None else value.fill_null(column.default)).alias(column.name)
