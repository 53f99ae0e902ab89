"""What the interest tree may ask about an event, in a data frame and in SQL.

Context is mostly missing for a reason: a web visitor has no row in the users file. So by default
"unknown" is a value like any other, which the tree can learn from. That also lets every row take
one path, and keeps the SQL as small as the tree. `spread_missing` gives C4.5's own treatment.
"""

import polars as pl

from logpond.interests.tree import Tree, to_sql

FROM_THE_LOG = ("event_hour", "event_weekday", "network", "region")
FROM_THE_FILES = (
    *("place", "age", "gender", "occupation", "education"),
    *("device_kind", "device_brand", "device_size"),
)
ATTRIBUTES = (*FROM_THE_LOG, *FROM_THE_FILES)
NUMBERS = ("event_hour", "event_weekday", "age")

UNKNOWN_TEXT = "unknown"
UNKNOWN_NUMBER = -1


def as_the_tree_sees(events: pl.DataFrame, *, spread_missing: bool) -> pl.DataFrame:
    if spread_missing:
        return events
    return events.with_columns(
        pl.col(name).fill_null(UNKNOWN_NUMBER if name in NUMBERS else UNKNOWN_TEXT)
        for name in ATTRIBUTES
    )


def scoring_sql(tree: Tree, engine: str, *, spread_missing: bool) -> str:
    """The class of a row of `int_behaviour_context`."""
    if spread_missing:
        return to_sql(tree, engine)
    columns = {
        name: f"coalesce({name}, {UNKNOWN_NUMBER if name in NUMBERS else repr(UNKNOWN_TEXT)})"
        for name in ATTRIBUTES
    }
    return to_sql(tree, engine, columns, complete=True)
