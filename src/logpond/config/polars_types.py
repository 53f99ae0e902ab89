"""The Polars type of each column type."""

import polars as pl

from logpond.config.datasets import ColumnType

TYPES: dict[ColumnType, pl.DataType] = {
    "string": pl.String(),
    "int": pl.Int32(),
    "bigint": pl.Int64(),
    "double": pl.Float64(),
    "boolean": pl.Boolean(),
    "timestamp": pl.Datetime("us"),
}
