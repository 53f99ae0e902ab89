"""Training the interest tree on the published examples, and measuring it on later days."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl

from logpond.base.errors import SettingsError
from logpond.config.interests import MOST_EXAMPLES, InterestSettings
from logpond.interests.attributes import ATTRIBUTES, FROM_THE_LOG, NUMBERS, as_the_tree_sees
from logpond.interests.tree import SQL_SIZED, Tree, predict, to_json, train
from logpond.interests.versions import TreeVersion, save_tree
from logpond.interests.window import TooLittleDataError, Window, permitted_rows, window_of
from logpond.warehouse.engine import HasWarehouse

TARGET = "category"
ROWS_PER_FRAME = 50_000

_SCHEMA = pl.Schema(
    dict.fromkeys(["subscriber", "dt", TARGET], pl.String())
    | dict.fromkeys(["requests", "visits"], pl.Int64())
    | {name: pl.Float64() if name in NUMBERS else pl.String() for name in ATTRIBUTES}
)


@dataclass(frozen=True)
class Comparison:
    training_days: list[str]
    test_days: list[str]
    test_visits: int
    # The share of the test days' labelled visits that each method classes rightly.
    accuracy: dict[str, float]


def train_tree(
    project: HasWarehouse, days: int | None = None, last: str | None = None
) -> TreeVersion:
    """Learn from a window of days, and keep the tree for the builds that follow."""
    settings = project.settings.interests
    examples = load_examples(project, window_of(project, days or settings.training_days, last))
    tree = _fit(examples, ATTRIBUTES, "visits", settings)
    dts = sorted(set(examples["dt"]))
    return save_tree(
        project.catalog, to_json(tree), dts[0], dts[-1], spread_missing=settings.spread_missing
    )


def compare_methods(
    project: HasWarehouse,
    days: int | None = None,
    last: str | None = None,
    test_days: int | None = None,
) -> Comparison:
    """Train on a window's earlier days, and test every method on the same later visits."""
    settings = project.settings.interests
    examples = load_examples(project, window_of(project, days or settings.training_days, last))
    dts = sorted(set(examples.filter(pl.col("visits") > 0)["dt"]))
    held_out = test_days or max(1, round(len(dts) / 4))
    if held_out >= len(dts):
        raise TooLittleDataError(
            f"Testing on {held_out} day(s) leaves none to train on: the window has {len(dts)} "
            "with labelled visits. Publish more days, or lower --test-days."
        )
    earlier = examples.filter(pl.col("dt") < dts[-held_out])
    later = examples.filter(pl.col("dt") >= dts[-held_out])
    visits = int(later["visits"].sum())
    by_size = earlier.group_by(TARGET).agg(pl.sum("visits"))
    answers = {
        "majority": by_size.sort("visits", TARGET, descending=[True, False])[TARGET][0],
        "raw": predict(_fit(earlier, FROM_THE_LOG, "requests", settings), later),
        "thinned": predict(_fit(earlier, FROM_THE_LOG, "visits", settings), later),
        "thinned_with_context": predict(_fit(earlier, ATTRIBUTES, "visits", settings), later),
    }
    accuracy = {
        method: int(later["visits"].filter(later[TARGET] == answer).sum()) / visits
        for method, answer in answers.items()
    }
    return Comparison(dts[:-held_out], dts[-held_out:], visits, accuracy)


def load_examples(project: HasWarehouse, window: Window) -> pl.DataFrame:
    """In a fixed order, so that the same days give the same tree on every engine."""
    frames = [pl.DataFrame(schema=_SCHEMA)]
    with permitted_rows(project, "examples.sql", window, attributes=ATTRIBUTES) as result:
        while rows := list(islice(result.rows, ROWS_PER_FRAME)):
            frames.append(pl.DataFrame(rows, schema=_SCHEMA, orient="row"))
            # A day's sample is only about its set size, hence the margin.
            if sum(map(len, frames)) > MOST_EXAMPLES * 1.1:
                raise SettingsError(f"{window} has over {MOST_EXAMPLES:,} examples. Lower --days.")
    examples = pl.concat(frames).drop("subscriber").sort(pl.all())
    if not examples["visits"].sum():
        raise TooLittleDataError(
            f"There are no labelled visits to learn from in {window}. Add rules with "
            "`logpond kb import`, then label the days again with `logpond run --from --to`."
        )
    return as_the_tree_sees(examples, spread_missing=project.settings.interests.spread_missing)


def _fit(
    examples: pl.DataFrame, attributes: Sequence[str], weight: str, settings: InterestSettings
) -> Tree:
    options = replace(SQL_SIZED, max_leaves=settings.max_leaves, min_leaf=settings.min_leaf)
    return train(examples.select(TARGET, *attributes), TARGET, options, weights=examples[weight])
