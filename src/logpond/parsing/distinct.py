"""Working a result out once for each distinct row, since logs repeat their URLs and clients."""

from collections.abc import Callable

import polars as pl

# With fewer rows, finding the distinct ones costs more than it saves.
FEWEST_ROWS = 2000


def once_each(rows: pl.DataFrame, work: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """`work(rows)`, where each row of its result depends on the same row of `rows` alone."""
    keys = [column.name for column in rows if column.count()]
    if len(rows) < FEWEST_ROWS or not keys:
        return work(rows)
    numbered = rows.with_row_index("_row")
    firsts = numbered.select(pl.col("_row").first().over(keys)).to_series()
    is_first = firsts == numbered["_row"]
    return work(rows.filter(is_first))[(is_first.cum_sum() - 1).gather(firsts)]
