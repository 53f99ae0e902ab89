from collections import Counter

import numpy as np
import polars as pl
import pytest

from logpond.base.errors import InputError
from logpond.interests.tree import cross_validate, read_table
from logpond.interests.tree.evaluation import stratified_folds
from tests.support import sample

J48_ACCURACY = {"iris": 0.960, "vote": 0.963, "diabetes": 0.738, "glass": 0.668}


def test_folds_are_stratified_and_seeded():
    labels = pl.Series(["a"] * 30 + ["b"] * 10)
    folds = stratified_folds(labels, 5, seed=1).tolist()
    assert Counter(folds[:30]) == dict.fromkeys(range(5), 6)
    assert Counter(folds[30:]) == dict.fromkeys(range(5), 2)
    assert folds == stratified_folds(labels, 5, seed=1).tolist()
    assert folds != stratified_folds(labels, 5, seed=2).tolist()


def test_rows_are_judged_by_trees_that_never_saw_them():
    random = np.random.default_rng(0)
    noise = pl.DataFrame(random.integers(4, size=(400, 7))).cast(pl.String)
    assert cross_validate(noise, "column_0", folds=4).accuracy == pytest.approx(0.25, abs=0.08)


def test_unlabelled_rows_are_counted_apart():
    frame = pl.DataFrame({"x": [0] * 12 + [1] * 9, "y": ["a"] * 12 + ["b"] * 8 + [None]})
    result = cross_validate(frame, "y", folds=4)
    assert (result.accuracy, result.majority_accuracy, result.unlabelled_rows) == (1, 0.6, 1)
    assert result.confusion == {"a": {"a": 12, "b": 0}, "b": {"a": 0, "b": 8}}


@pytest.mark.parametrize(
    ("target", "folds", "message"),
    [
        ("clas", 2, "Did you mean 'class'"),
        ("class", 1, "at least 2 folds"),
        ("class", 31, "Too few rows"),
        ("id", 2, "does not hold classes"),
    ],
)
def test_hopeless_requests_are_refused(target, folds, message):
    with pytest.raises(InputError, match=message):
        cross_validate(pl.DataFrame({"id": range(30), "class": ["a", "b"] * 15}), target, folds)


def test_accuracy_averages_within_a_point_and_a_half_of_j48():
    gaps = [
        cross_validate(*read_table(sample(f"tables/{name}.csv"), "class")).accuracy - expected
        for name, expected in J48_ACCURACY.items()
    ]
    assert abs(sum(gaps) / len(gaps)) <= 0.015
