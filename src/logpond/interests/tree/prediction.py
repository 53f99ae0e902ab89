"""Scoring rows in NumPy."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from logpond.base.errors import InputError
from logpond.interests.tree.columns import MISSING, attribute_of, normalised, require_column
from logpond.interests.tree.model import Attribute, Floats, Ints, Node, Tree, winners


def predict(tree: Tree, frame: pl.DataFrame) -> pl.Series:
    """The most probable class of each row."""
    classes = pl.Series(tree.target, tree.classes, dtype=pl.String)
    return classes.gather(winners(probabilities(tree, frame)))


def probabilities(tree: Tree, frame: pl.DataFrame) -> Floats:
    """Rows by `tree.classes`. A row with a missing value blends all the branches of that test."""
    if not tree.root.children:
        return np.tile(tree.root.probabilities(), (frame.height, 1))
    columns = {each.name: _column(frame, each) for each in tree.attributes}
    return _scores(tree.root, columns, np.arange(frame.height))


@dataclass(frozen=True)
class _Column:
    """Numbers, or the codes of categories. NaN is missing in both."""

    data: Floats
    codes: dict[str, int]

    def branches(self, node: Node, rows: Ints) -> Ints:
        data = self.data[rows]
        if node.threshold is not None:
            return np.where(np.isnan(data), MISSING, data > node.threshold)
        # A value that is in the tree but not in the frame gets a code that no row has.
        named = np.array([self.codes.get(value, -1) for value in node.values], dtype=np.float64)
        order = np.argsort(named)
        nearest = order[np.minimum(np.searchsorted(named[order], data), len(named) - 1)]
        branch = np.where(named[nearest] == data, nearest, len(named))
        return np.where(np.isnan(data), MISSING, branch)


def _column(frame: pl.DataFrame, attribute: Attribute) -> _Column:
    require_column(attribute.name, frame.columns)
    column = frame[attribute.name]
    if column.null_count() < len(column) and attribute_of(column) != attribute:
        wanted = "numbers" if attribute.kind == "number" else "text"
        raise InputError(
            f"Column {attribute.name!r} has the type {column.dtype}, but the tree was trained on "
            f"{wanted} there. Cast the column, or train again."
        )
    column = normalised(column, attribute)
    if attribute.kind == "number":
        return _Column(column.to_numpy(), {})
    codes = {value: code for code, value in enumerate(column.drop_nulls().unique().sort())}
    return _Column((column.rank("dense").cast(pl.Float64) - 1).to_numpy(), codes)


def _scores(node: Node, columns: dict[str, _Column], rows: Ints) -> Floats:
    assert node.attribute is not None
    branch = columns[node.attribute].branches(node, rows)
    order = np.argsort(branch, kind="stable")
    missing, *taking = np.split(order, np.searchsorted(branch[order], range(len(node.children))))
    scores = np.empty((len(rows), len(node.counts)))
    from_leaves = np.zeros(len(node.counts))
    from_tests = np.zeros((len(missing), len(node.counts)))
    for child, share, own in zip(node.children, node.shares(), taking, strict=True):
        if not len(own) and not len(missing):
            continue
        if child.children:
            below = _scores(child, columns, rows[np.concatenate([own, missing])])
            scores[own] = below[: len(own)]
            from_tests += share * below[len(own) :]
        else:
            scores[own] = leaf = child.probabilities(node)
            from_leaves += share * leaf
    scores[missing] = from_leaves + from_tests
    return scores
