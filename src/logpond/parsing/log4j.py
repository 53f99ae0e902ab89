"""Picking one logger's messages out of log4j output: `%r [%t] %p %c %d - %m`."""

import polars as pl

from logpond.config.project import Source
from logpond.parsing.cells import matched_groups

_LEVEL = (
    r"\] +(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL"
    r"|WARNING|NOTICE|VERBOSE|AUDIT|CRITICAL|SEVERE|CONFIG|FINE|FINER|FINEST)"
)
# A program can name levels of its own.
_BEFORE_LOGGER = rf"{_LEVEL} *$|^[0-9]+ +\[[^\]]*\] +\S+ *$"
_COLOUR = r"\x1b\[[0-9;]*m"
_HEAD = rf"[0-9]+ +\[.*?{_LEVEL} "
_CUT_OFF = "the record is cut off before its message"


def split_glued(lines: pl.DataFrame) -> pl.DataFrame:
    """One row a record, in order, with its `text`. A lost newline leaves several on one line."""
    lines = lines.with_columns(text=pl.col("line").str.replace_all(_COLOUR, ""))
    is_glued = (lines["text"].str.count_matches(f"{_LEVEL} ") > 1) & lines["reason"].is_null()
    if not is_glued.any():
        return lines
    numbered = lines.with_row_index("row")
    pieces = pl.col("text").str.replace_all(_HEAD, "\n$0").str.strip_prefix("\n").str.split("\n")
    glued = _mend_seams(numbered.filter(is_glued).with_columns(text=pieces).explode("text"))
    return (
        pl.concat([numbered.filter(~is_glued), glued]).sort("row", maintain_order=True).drop("row")
    )


def _mend_seams(records: pl.DataFrame) -> pl.DataFrame:
    """Give a message back the digits that it ends in, as in `…-LINE2412871 [`.

    They have run into the next record's count of milliseconds, which is close to that of the
    line's first record.
    """
    counter = pl.col("text").str.extract("^([0-9]+) ")
    first = counter.first().over("row")
    width = first.str.len_chars().cast(pl.Int64)
    ratio = counter.str.tail(width).cast(pl.Float64) / first.cast(pl.Float64)
    is_close = (width > 3) & ratio.is_between(0.9, 1.1)
    extra = counter.str.head((counter.str.len_chars() - width).clip(0))
    marked = records.with_columns(stray=pl.when(is_close).then(extra))
    returned = pl.col("stray").shift(-1).over("row").fill_null("")
    return marked.with_columns(text=pl.col("text") + returned).drop("stray")


def split_log4j(records: pl.DataFrame, source: Source) -> pl.DataFrame:
    # Literal splits, since a regex with groups takes several times as long over whole lines.
    lines, logger = records["line"], f" {source.settings.logger} "
    halves = lines.set(~lines.str.contains(logger, literal=True), None).str.splitn(logger, 2).struct
    head = halves.field("field_0")
    # In any other layout, the name is the logger's if it comes before the message, not in it.
    is_before = ~head.str.contains(" -(?: |$)") & halves.field("field_1").str.contains("(?:^| )- ")
    ours = (head.str.contains(_BEFORE_LOGGER) | is_before).fill_null(False)
    rest = (" " + halves.field("field_1").set(~ours, None) + " ").str.splitn(" - ", 2).struct
    messages = rest.field("field_1").str.strip_chars().to_frame("_message")

    distinct = messages["_message"].drop_nulls().unique()
    known, fits = matched_groups(distinct, source.format)
    fields = messages.join(
        known.with_columns(_message=distinct, _fits=fits),
        on="_message",
        how="left",
        maintain_order="left",
    )
    is_cut_off = pl.col("_message").fill_null("") == ""
    return fields.with_columns(
        event_time=rest.field("field_0").str.strip_chars(),
        _format_error=pl.when(is_cut_off).then(pl.lit(_CUT_OFF)),
        ignored=~pl.lit(ours) | (~is_cut_off & ~pl.col("_fits")),
    ).drop("_message", "_fits")
