import math
from collections import Counter

import numpy as np
import polars as pl
import pytest

from logpond.base.errors import InputError
from logpond.interests.tree import Options, predict, probabilities, routing, train
from logpond.interests.tree.pruning import estimated_errors

UNPRUNED = Options(prune=False)


def table(columns, *groups):
    """Rows from (how many, *values)."""
    rows = [values for count, *values in groups for _ in range(count)]
    return pl.DataFrame(rows, schema=columns.split(), orient="row", infer_schema_length=None)


def entropy(values):
    return -sum(n / len(values) * math.log2(n / len(values)) for n in Counter(values).values())


def textbook_choice(frame):
    labels, offers = frame["y"].to_list(), {}
    for name in frame.columns[:-1]:
        known = [(v, y) for v, y in zip(frame[name], labels, strict=True) if v is not None]
        parts = [[y for v, y in known if v == value] for value in {v for v, _ in known}]
        after = sum(len(part) / len(known) * entropy(part) for part in parts)
        gain = (entropy([y for _, y in known]) - after) * len(known) / len(labels)
        offers[name] = gain, gain / entropy(frame[name].to_list())
    average = sum(gain for gain, _ in offers.values()) / len(offers)
    return max((ratio, n) for n, (gain, ratio) in offers.items() if gain >= average - 1e-3)[1]


def cells(rows=6000, missing=0.0):
    random = np.random.default_rng(0)
    cell = random.integers(600, size=rows)
    frame = pl.DataFrame({"cell": cell, "y": cell % 3}).cast(pl.String)
    return frame.with_columns(pl.when(pl.Series(random.random(rows) >= missing)).then("cell"))


@pytest.mark.parametrize("seed", range(12))
def test_root_has_the_best_gain_ratio_among_tests_of_average_gain(seed):
    random = np.random.default_rng(seed)
    columns = {
        f"of_{size}": random.choice([*"abcdefghi"[:size], None], 90).tolist()
        for size in (2, 3, 5, 9)
    }
    frame = pl.DataFrame({**columns, "y": random.choice(list("pqr"), 90)})
    assert train(frame, "y", UNPRUNED).root.attribute == textbook_choice(frame)


def test_threshold_is_a_training_value():
    tree = train(table("x y", (5, 1, "a"), (5, 3, "a"), (5, 10, "b")), "y")
    assert tree.root.threshold == 3
    assert predict(tree, pl.DataFrame({"x": [3.0, 3.01]})).to_list() == ["a", "b"]


def test_threshold_must_pay_for_the_candidates_it_was_chosen_from():
    labels = list("aaababab" + "bababbab")
    # Halving gains 16 * (1 - H(3/8)) = 0.73 bits and the best cut 3.5, but 13 cuts cost 3.7.
    assert train(pl.DataFrame({"x": range(16), "y": labels}), "y", UNPRUNED).leaves == 1
    assert train(pl.DataFrame({"x": [0] * 8 + [1] * 8, "y": labels}), "y", UNPRUNED).leaves == 2


def test_missing_values_are_shared_out_in_training_and_prediction():
    tree = train(table("x y", (6, "l", "a"), (2, "r", "b"), (2, None, "b")), "y", UNPRUNED)
    assert [child.counts for child in tree.root.children] == [(6, 1.5), (0, 2.5), (0, 0)]
    scores = probabilities(tree, pl.DataFrame({"x": ["l", None, "unseen"]}))
    assert scores == pytest.approx(np.array([[0.8, 0.2], [0.6, 0.4], [0.6, 0.4]]))


def test_two_branches_need_the_minimum_weight():
    frame = table("x y", (9, "l", "a"), (3, "r", "b"))
    assert train(frame, "y", Options(min_leaf=3)).depth == 1
    assert train(frame, "y", Options(min_leaf=4)).depth == 0


def test_a_weight_counts_as_that_many_rows():
    random = np.random.default_rng(0)
    x, weights = random.integers(20, size=200), random.integers(4, size=200)
    frame = pl.DataFrame({"x": x, "y": (x + random.integers(4, size=200)) // 6})
    repeated = frame[np.repeat(np.arange(200), weights)]
    assert train(frame, "y", weights=weights) == train(repeated, "y")


def test_error_estimates_of_flawless_leaves_are_the_exact_binomial_limits():
    limits = estimated_errors(np.array([[6.0, 0], [9, 0], [0, 1]]), 0.25)
    assert limits / [6, 9, 1] == pytest.approx([0.206, 0.143, 0.750], abs=5e-4)


def test_a_split_that_isolates_one_row_is_pruned():
    frame = table("x y", (6, "n", "a"), (9, "y", "a"), (1, "u", "b"))
    assert train(frame, "y", UNPRUNED).depth == 1
    assert train(frame, "y").depth == 0


def test_the_largest_branch_is_raised_and_takes_its_siblings_rows():
    frame = table(
        "x z y",
        (5, "big", "l", "a"),
        (2, "big", "l", "b"),
        (3, "big", "r", "a"),
        (5, "big", "r", "b"),
        (3, "small", "r", "b"),
    )
    assert train(frame, "y", Options(raise_subtrees=False)).root.attribute == "x"
    # Weka's J48 prints "z = l: a (7.0/2.0)" and "z = r: b (11.0/3.0)".
    root = train(frame, "y").root
    assert (root.attribute, root.values) == ("z", ("l", "r"))
    assert [child.counts for child in root.children[:2]] == [(5, 2), (3, 8)]


def test_thousands_of_fragments_are_sampled_without_losing_weight(monkeypatch):
    monkeypatch.setattr(routing, "SPARE_FRAGMENTS", 5000)
    frame = cells(missing=0.1)
    tree = train(frame, "y")
    assert sum(child.weight for child in tree.root.children) == pytest.approx(6000)
    known = frame.drop_nulls()
    assert (predict(tree, known) == known["y"]).mean() > 0.99


@pytest.mark.parametrize("bound", [1, 2, 50, 300])
def test_the_bound_on_leaves_keeps_part_of_a_wide_test(bound):
    tree = train(cells(), "y", Options(max_leaves=bound))
    assert 0.9 * bound <= tree.leaves <= bound
    assert sum(node.weight for node in tree.root.walk() if not node.children) == 6000


def test_depth_is_bounded():
    frame = pl.DataFrame({"x": range(400), "y": np.arange(400) // 50})
    assert train(frame, "y", Options(max_depth=2)).depth == 2


def test_discounting_chance_stops_a_wide_category_from_hiding_a_weak_signal():
    random = np.random.default_rng(0)
    x = random.integers(2, size=3000)
    y = np.where(random.random(3000) < 0.3, x, random.integers(6, size=3000))
    frame = pl.DataFrame({"cell": random.integers(500, size=3000), "x": x, "y": y}).cast(pl.String)
    assert train(frame, "y", UNPRUNED).root.attribute == "cell"
    assert train(frame, "y", Options(prune=False, discount_chance=True)).root.attribute == "x"


@pytest.mark.parametrize(
    "columns", [{}, {"x": [None] * 5}, {"x": [1.0] * 5}, {"x": [math.nan] * 5}, {"x": ["k"] * 5}]
)
def test_with_nothing_to_test_the_majority_wins(columns):
    frame = pl.DataFrame({**columns, "y": ["a", "b", "b", "b", "a"]})
    assert predict(train(frame, "y", Options(max_leaves=3)), frame).to_list() == ["b"] * 5


@pytest.mark.parametrize(
    ("columns", "weights", "message"),
    [
        ({"x": [1, 2], "y": [None, None]}, None, "nothing to learn"),
        ({"x": [1, math.inf], "y": ["a", "b"]}, None, "infinity"),
        ({"x": [[1], [2]], "y": ["a", "b"]}, None, "cannot test"),
        ({"x": [1, 2], "y": ["a", "b"]}, [1], "1 weights for 2 rows"),
        ({"x": [1, 2], "y": ["a", "b"]}, [1, -1], "0 or more"),
    ],
)
def test_unusable_input_is_refused(columns, weights, message):
    with pytest.raises(InputError, match=message):
        train(pl.DataFrame(columns, strict=False), "y", weights=weights)


def test_scoring_refuses_a_column_of_the_other_kind():
    tree = train(table("x y", (5, "1", "a"), (5, "2", "b")), "y")
    with pytest.raises(InputError, match="trained on text"):
        predict(tree, pl.DataFrame({"x": [1]}))
