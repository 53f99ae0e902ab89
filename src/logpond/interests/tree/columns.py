"""Data frames as the arrays that training works on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from logpond.base.errors import InputError, suggest
from logpond.interests.tree.model import Attribute, Flags, Floats, Ints

MISSING = -1


@dataclass(frozen=True)
class Examples:
    """Training rows, with each value replaced by its rank among its column's distinct values."""

    attributes: tuple[Attribute, ...]
    values: tuple[pl.Series, ...]
    codes: NDArray[np.int32]  # attributes by rows
    classes: tuple[str, ...]
    labels: Ints
    weights: Floats

    @property
    def is_number(self) -> Flags:
        return np.array([each.kind == "number" for each in self.attributes], dtype=np.bool_)

    @property
    def distinct(self) -> Ints:
        return np.array([len(each) for each in self.values], dtype=np.int64)


def require_column(name: str, present: Sequence[str]) -> None:
    if name not in present:
        raise InputError(f"There is no column {name!r}. {suggest(name, present)}")


def attribute_of(column: pl.Series) -> Attribute:
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return Attribute(column.name, "number")
    if column.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null):
        return Attribute(column.name, "category")
    raise InputError(
        f"Column {column.name!r} has the type {column.dtype}, which a tree cannot test. "
        "Turn it into a number or text, or leave it out."
    )


def normalised(column: pl.Series, attribute: Attribute) -> pl.Series:
    """Doubles or text, with null as the only way to be missing."""
    if attribute.kind == "number":
        return column.cast(pl.Float64).fill_nan(None)
    return column.cast(pl.String)


def checked_weights(weights: ArrayLike | None, rows: int) -> Floats:
    checked = np.ones(rows) if weights is None else np.asarray(weights, dtype=np.float64)
    if checked.shape != (rows,):
        raise InputError(f"There are {checked.size} weights for {rows} rows. Give one a row.")
    if not (np.isfinite(checked) & (checked >= 0)).all():
        raise InputError("Every row weight must be a finite number, 0 or more.")
    return checked


def encode(frame: pl.DataFrame, target: str, weights: ArrayLike | None) -> Examples:
    require_column(target, frame.columns)
    row_weights = checked_weights(weights, frame.height)
    usable = frame[target].is_not_null().to_numpy() & (row_weights > 0)
    if not usable.any():
        raise InputError(f"There is nothing to learn from: no row with weight has a {target!r}.")
    frame = frame.filter(usable)
    attributes = tuple(attribute_of(column) for column in frame if column.name != target)
    codes = np.empty((len(attributes), frame.height), dtype=np.int32)
    values = []
    for index, attribute in enumerate(attributes):
        distinct, codes[index] = _ranked(normalised(frame[attribute.name], attribute))
        values.append(distinct)
    classes, labels = _ranked(frame[target].cast(pl.String))
    return Examples(attributes, tuple(values), codes, tuple(classes), labels, row_weights[usable])


def _ranked(column: pl.Series) -> tuple[pl.Series, Ints]:
    if column.dtype == pl.Float64 and column.is_infinite().any():
        raise InputError(f"Column {column.name!r} holds an infinity. Make it null or finite.")
    distinct = column.drop_nulls().unique().sort()
    places = pl.int_range(len(distinct), eager=True)
    ranks = column.replace_strict(distinct, places, default=MISSING, return_dtype=pl.Int64)
    return distinct, ranks.to_numpy()
