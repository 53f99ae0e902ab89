"""Stratified, seeded cross-validation."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from logpond.base.errors import InputError
from logpond.interests.tree.columns import require_column
from logpond.interests.tree.model import Ints
from logpond.interests.tree.options import DEFAULTS, Options
from logpond.interests.tree.prediction import predict
from logpond.interests.tree.training import train


@dataclass(frozen=True)
class Evaluation:
    """Accuracies are shares, from 0 to 1, of all the labelled rows."""

    accuracy: float
    majority_accuracy: float
    rows: int
    unlabelled_rows: int
    folds: int
    mean_leaves: float
    confusion: dict[str, dict[str, int]]  # actual class, then predicted class


def stratified_folds(labels: pl.Series, folds: int, seed: int) -> Ints:
    """Each row's fold. Rows are shuffled, sorted by class, and dealt out like cards."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    order = shuffled[np.argsort(labels.rank("dense").to_numpy()[shuffled], kind="stable")]
    fold = np.empty(len(labels), dtype=np.int64)
    fold[order] = np.arange(len(labels)) % folds
    return fold


def cross_validate(
    frame: pl.DataFrame, target: str, folds: int = 10, seed: int = 1, options: Options = DEFAULTS
) -> Evaluation:
    """Predict every labelled row with a tree that was trained without its fold."""
    require_column(target, frame.columns)
    labelled = frame.drop_nulls(target).with_columns(pl.col(target).cast(pl.String))
    _check_size(labelled, target, folds)
    fold = stratified_folds(labelled[target], folds, seed)
    classes = labelled[target].unique().sort().to_list()
    confusion = {actual: dict.fromkeys(classes, 0) for actual in classes}
    leaves = 0
    for held_out in range(folds):
        tree = train(labelled.filter(fold != held_out), target, options)
        unseen = labelled.filter(fold == held_out)
        for actual, predicted in zip(unseen[target], predict(tree, unseen), strict=True):
            confusion[actual][predicted] += 1
        leaves += tree.leaves
    return Evaluation(
        accuracy=sum(confusion[each][each] for each in classes) / labelled.height,
        majority_accuracy=max(sum(row.values()) for row in confusion.values()) / labelled.height,
        rows=labelled.height,
        unlabelled_rows=frame.height - labelled.height,
        folds=folds,
        mean_leaves=leaves / folds,
        confusion=confusion,
    )


def _check_size(labelled: pl.DataFrame, target: str, folds: int) -> None:
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    if labelled.height < folds:
        raise InputError(
            f"Too few rows: {folds} folds need at least {folds} rows with a {target!r}, and the "
            f"table has {labelled.height}. Add rows, or use fewer folds."
        )
    if labelled.width < 2:
        raise InputError(f"The table has no column besides {target!r} to learn from.")
    if labelled.height > 20 and labelled[target].n_unique() > labelled.height / 2:
        raise InputError(
            f"Column {target!r} has {labelled[target].n_unique()} different values in "
            f"{labelled.height} rows, so it does not hold classes. Choose another target, or "
            "group its values first."
        )
