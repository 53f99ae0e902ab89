"""From a chunk of raw lines to typed records, rejects and skipped lines."""

from collections.abc import Callable

import polars as pl

from logpond.landing.parse.chunks import Chunk
from logpond.landing.parse.headers import headers_and_titles
from logpond.landing.parse.http import refine_http
from logpond.landing.parse.splitting import SPLITTERS, blank_pattern
from logpond.landing.parse.times import place_in_time
from logpond.landing.parse.values import with_default, wrong_type
from logpond.project import Source

# A dataset's own clean-up. It gets the text fields, and the names of those the format supplies.
REFINERS: dict[str, Callable[[pl.DataFrame, set[str], Source], pl.DataFrame]] = {
    "http": refine_http,
}

OUTCOME = pl.Enum(["rows_landed", "rejected", "skipped"])
IS_RECORD = pl.col("outcome") == "rows_landed"


def parse_chunk(chunk: Chunk, source: Source) -> pl.DataFrame:
    """One row a line, in order, with the landed table's columns and four more.

    `outcome` names the count that the line adds to, `line` and `reason` describe a reject, and
    `dt` is the line's day, or NULL if it has no time that can be believed.
    """
    lines = chunk.decode(source.settings.encoding)
    fields = _fields(lines["line"], source)
    times = place_in_time(fields["event_time"], source)
    columns = source.dataset.columns
    parsed = pl.DataFrame([*lines, *fields.drop("event_time"), *times]).with_columns(
        *map(with_default, columns),
        source=pl.lit(source.name),
        region=pl.lit(source.settings.region, pl.String),
        is_text=pl.col("reason").is_null(),
        reason=pl.coalesce(
            "reason",
            "misfit",
            "bad_time",
            *(wrong_type(column) for column in columns if column.type != "string"),
        ),
    )
    return _with_outcome(parsed, source)


def _fields(lines: pl.Series, source: Source) -> pl.DataFrame:
    """Every field of the dataset as text, NULL where the format does not have it."""
    fields = SPLITTERS[source.format.kind](lines, source.format)
    supplied = set(fields.columns)
    absent = source.dataset.field_names - supplied
    fields = fields.with_columns(pl.lit(None, pl.String).alias(name) for name in sorted(absent))
    refine = REFINERS.get(source.format.dataset)
    return refine(fields, supplied, source) if refine else fields


def _with_outcome(parsed: pl.DataFrame, source: Source) -> pl.DataFrame:
    skipped = pl.col("line").str.contains(blank_pattern(source.format))
    if parsed["dt"].has_nulls():
        skipped |= headers_and_titles(parsed, source)
    outcome = (
        pl.when(skipped & pl.col("is_text"))
        .then(pl.lit("skipped", OUTCOME))
        .when(pl.col("reason").is_not_null())
        .then(pl.lit("rejected", OUTCOME))
        .otherwise(pl.lit("rows_landed", OUTCOME))
    )
    return parsed.with_columns(outcome=outcome).with_columns(
        dt=pl.when(pl.col("outcome") != "skipped").then("dt")
    )
