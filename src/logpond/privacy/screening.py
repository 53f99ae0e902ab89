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
        rejected_text = pl.when(outcome == "rejected").then("line")
        theirs = forgotten.in_row(table) | forgotten.in_text("rejected_text")
        erased = pl.when(outcome == "rejected").then(pl.lit("erased_rejects"))
        erased = erased.otherwise(pl.lit("erased")).cast(parsed.schema["outcome"])
        parsed = (
            parsed.with_columns(rejected_text=rejected_text)
            .with_columns(
                outcome=pl.when(theirs & (outcome != "skipped")).then(erased).otherwise(outcome)
            )
            .drop("rejected_text")
        )
    return (
        parsed.with_columns(line=pl.lit(None, pl.String))
        if source.numbering.pseudonyms.key
        else parsed
    )
