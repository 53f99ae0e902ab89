"""What landing keeps out of the warehouse: plain ids, and the lines of forgotten people."""

import polars as pl

from logpond.privacy.forgotten import Forgotten
from logpond.project import Source
from logpond.warehouse.tables import landed_table


def pseudonymised(parsed: pl.DataFrame, source: Source) -> pl.DataFrame:
    """The line's hash is keyed too: with the other fields known, it would give the id away."""
    if source.numbering.pseudonyms.key is None:
        return parsed
    names = [column.name for column in source.dataset.columns if column.identity]

    def hashed(values: pl.Series) -> pl.Series:
        distinct = values.drop_nulls().unique()
        hashes = pl.Series(map(source.numbering.pseudonyms.of, distinct.to_list()), dtype=pl.String)
        return values.replace_strict(distinct, hashes, default=None, return_dtype=pl.String)

    return parsed.with_columns(hashed(parsed[name]) for name in [*names, "line_hash"])


def screened(parsed: pl.DataFrame, source: Source, forgotten: Forgotten) -> pl.DataFrame:
    """Count the forgotten people's lines as erased. Under a key, rejects lose their text."""
    outcome = pl.col("outcome")
    if forgotten.ids:
        table = landed_table(source.format.dataset, source.dataset)
        outcomes = parsed["outcome"].clone()
        is_theirs = (outcome == "rows_landed") & forgotten.in_row(table)
        outcomes.scatter(parsed.select(is_theirs).to_series().arg_true(), "erased")
        rejects = parsed.with_row_index("_row").filter(outcome == "rejected")
        outcomes.scatter(rejects.filter(forgotten.in_reject(source))["_row"], "erased_rejects")
        parsed = parsed.with_columns(outcomes)
    return (
        parsed.with_columns(line=pl.lit(None, pl.String))
        if source.numbering.pseudonyms.key
        else parsed
    )
