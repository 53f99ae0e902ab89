"""From a chunk of raw lines to typed records, rejects and skipped lines."""

import re
from collections.abc import Callable

import polars as pl

from logpond.config.formats import EXTRA, Format
from logpond.config.project import Source
from logpond.parsing.cells import ERROR_CELL, matched_groups, regex_setting
from logpond.parsing.chunks import Chunk, LineContext
from logpond.parsing.clients import parties_of
from logpond.parsing.countries import with_countries
from logpond.parsing.declared_fields import as_declared
from logpond.parsing.delimited import split_delimited
from logpond.parsing.distinct import once_each
from logpond.parsing.header_rows import VALUE, headers_and_titles
from logpond.parsing.http import refine_http
from logpond.parsing.inner_ids import with_hashes
from logpond.parsing.json_lines import split_json
from logpond.parsing.log4j import split_glued, split_log4j
from logpond.parsing.proxies import behind_proxies, with_forwarded_lists
from logpond.parsing.times import place_in_time
from logpond.parsing.values import typed_columns

# A dataset's own clean-up. It gets the text fields, and the names of those the format supplies.
REFINERS: dict[str, Callable[[pl.DataFrame, set[str], Source], pl.DataFrame]] = {
    "http": refine_http,
}

OUTCOME = pl.Enum(["rows_landed", "rejected", "skipped", "erased", "erased_rejects"])
IS_RECORD = pl.col("outcome") == "rows_landed"


def parse_chunk(chunk: Chunk, source: Source) -> pl.DataFrame:
    """One row a line, in order, with the landed table's columns and four more.

    A line that holds several records has a row for each. `outcome` names the count that the row
    adds to, `line` and `reason` describe a reject, and `dt` is the row's day, or NULL if it has no
    time that can be believed.
    """
    lines = _records(chunk, source)
    fields = _fields(lines.select("header", line="text"), source)
    times = place_in_time(fields["event_time"], lines["folder_day"], source, lines["date_order"])
    values, bad_value = typed_columns(fields, source, lines["date_order"])
    fields = fields.with_columns(
        _format_error=pl.coalesce(lines["foreign"].cast(pl.String), "_format_error")
    )
    parsed = pl.DataFrame(
        [
            *lines.drop("text", *LineContext._fields),
            *fields.select("_format_error", "ignored"),
            *times,
            *values,
        ]
    ).with_columns(
        source=pl.lit(source.name),
        region=pl.lit(source.settings.region, pl.String),
        is_text=pl.col("reason").is_null(),
        is_header=(lines["line"] == lines["header"].cast(pl.String)).fill_null(False),
        reason=pl.coalesce("reason", "_format_error", "bad_time", bad_value),
    )
    return pseudonymised(_with_outcome(parsed, fields["event_time"], source), source)


def logged_times(chunk: Chunk, source: Source) -> pl.Series:
    """The text of each record's time."""
    fields = split_fields(_records(chunk, source).select("header", line="text"), source)
    return fields["event_time"].set(fields["_format_error"].is_not_null() | fields["ignored"], None)


def _records(chunk: Chunk, source: Source) -> pl.DataFrame:
    # nginx's `escape=json` passes on whatever bytes a client sends.
    has_raw_bytes = source.format.kind == "regex" and source.format.escaping == "json"
    lines = chunk.decode(source.settings.encoding, has_raw_bytes=has_raw_bytes)
    return split_glued(lines) if source.format.kind == "log4j" else lines.with_columns(text="line")


def _fields(lines: pl.DataFrame, source: Source) -> pl.DataFrame:
    """Every field of the dataset as text, NULL where the format does not have it."""
    fields, supplied = split_fields(lines, source), set(source.format.supplied)
    names = source.dataset.field_names
    fields = as_declared(fields, source)
    fields = fields.with_columns(pl.lit(None, pl.String).alias(n) for n in sorted(names - supplied))
    if trusted := source.settings.trusted_proxies:
        fields = fields.with_columns(client_ip=behind_proxies(fields, trusted))
    if {"subscriber", "client_ip"} <= names and "subscriber" not in supplied:
        fields = fields.with_columns(subscriber="client_ip")
    refine = REFINERS.get(source.format.dataset)
    return refine(fields, supplied, source) if refine else fields


def _may_be_record(times: pl.Series, source: Source) -> pl.Expr:
    """Whether a line that starts with `#` is a record, whole or faulty, and so no comment."""
    has_shape = pl.col("_format_error").is_null()
    has_time = pl.col("dt").is_not_null() & (source.format.dated_by == "line")
    has_values = pl.col("line").str.contains(rf"^#(?:[0-9]|\S.*(?:{VALUE}))")
    return (
        pl.col("reason").is_null()
        | (has_time & (has_shape | (source.format.kind == "delimited")))
        | (has_shape & has_values & ~times.str.starts_with("#").fill_null(False))
    )


def _with_outcome(parsed: pl.DataFrame, times: pl.Series, source: Source) -> pl.DataFrame:
    if _may_have_blanks(parsed["line"], source.format):
        has_hash = parsed["line"].str.contains(r"^\s*#").any()
        fits = _may_be_record(times, source) if has_hash else None
        blank = is_blank(pl.col("line"), source.format, fits)
        parsed = parsed.with_columns(pl.col("ignored") | blank)
    if source.format.dated_by == "folder":
        # The folder dates a header as readily as a record, which would hide it.
        parsed = parsed.with_columns(dt=pl.when(pl.col("reason").is_null()).then("dt"))
    skipped = pl.col("ignored") | pl.col("is_header")
    # Where headers have a prefix, so does all that describes the file.
    has_undated = parsed.select((pl.col("dt").is_null() & ~skipped).any()).item()
    if has_undated and not source.format.header_prefix:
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


def _may_have_blanks(lines: pl.Series, declared: Format) -> bool:
    """A look at the lines' first characters clears most chunks."""
    marks = "".join(each.strip()[:1] for each in (*declared.delimiter, declared.quote or ""))
    return any(
        first.isspace() or first in f"#,;\0{marks}"
        for first in lines.str.head(1).unique().to_list()
    )


def pseudonymised(parsed: pl.DataFrame, source: Source) -> pl.DataFrame:
    """The line's hash is keyed too: with the other fields known, it would give the id away."""
    if source.pseudonyms.key is None:
        return parsed
    names = [column.name for column in source.dataset.columns if column.identity]
    if source.geoip and parsed.schema["extra"] == pl.String:
        extra = with_countries(parsed["extra"], parsed["client_ip"], source.geoip)
        parsed = parsed.with_columns(extra)

    def hashed(values: pl.Series) -> pl.Series:
        distinct = values.drop_nulls().unique()
        hashes = pl.Series(map(source.pseudonyms.of, distinct.to_list()), dtype=pl.String)
        return values.replace_strict(distinct, hashes, default=None, return_dtype=pl.String)

    return parsed.with_columns(
        *(hashed(parsed[name]) for name in [*names, "line_hash"]),
        *(
            with_hashes(parsed[column.name], column.has_ids, source.numbering)
            for column in source.dataset.columns
            if column.has_ids
        ),
    )


def split_fields(lines: pl.DataFrame, source: Source) -> pl.DataFrame:
    """Split `line` and `header` into text fields, with one function for each kind of format.

    Each returns a row for every line: a column for every field, and a `_format_error` that says
    why a line does not have the format's shape. It may add `ignored`, which is true for a line
    that is some other message.
    """
    declared, text = source.format, lines["line"]
    fields = _SPLITTERS[declared.kind](lines, source)
    if "ignored" not in fields.columns:
        fields = fields.with_columns(ignored=False)
    if declared.only:
        with regex_setting("only"):
            fields = fields.with_columns(pl.col("ignored") | ~text.str.contains(declared.only))
    if declared.skip:
        with regex_setting("skip"):
            is_other = text.str.contains(declared.skip)
        # A record may be glued on to a torn message.
        is_torn = fields.get_column("_is_torn", default=pl.Series([False]))
        fields = fields.with_columns(pl.col("ignored") | (is_other & ~is_torn))
    for name in declared.required:
        reason = f"the line has no {name}: check the source's 'format'"
        lacks = pl.when(pl.col(name).is_null()).then(pl.lit(reason))
        fields = fields.with_columns(pl.coalesce("_format_error", lacks))
    if declared.nulls:
        names = [*declared.supplied, *(EXTRA + key for key in declared.extra)]
        fields = fields.with_columns(
            pl.when(~pl.col(name).is_in(declared.nulls)).then(name)
            for name in names
            if name in fields
        )
    fits = fields["_format_error"].is_null()
    if declared.time_pattern and "event_time" in fields.columns and not fits.all():
        with regex_setting("time_pattern"):
            rescued = text.set(fits, None).str.extract(declared.time_pattern)
        fields = fields.with_columns(event_time=pl.coalesce("event_time", rescued))
    return fields


def split_regex(lines: pl.DataFrame, source: Source) -> pl.DataFrame:
    fields, matched = matched_groups(lines["line"], source.format)
    reason = "the line does not fit the format: it is cut off, or the source's 'format' is wrong"
    format_error = pl.when(~matched).then(pl.lit(reason))
    if source.format.client_prefix:
        parties = once_each(
            fields["client_ip"].fill_null("").set(~matched, None).to_frame(),
            lambda rows: parties_of(rows.to_series(), source.settings.host),
        )
        prefixes, fields = fields["client_ip"], fields.with_columns(parties.drop("error"))
        if "forwarded_for" in fields:
            fields = with_forwarded_lists(fields, prefixes, source.settings.trusted_proxies)
        return fields.with_columns(_format_error=pl.coalesce(format_error, parties["error"]))
    return fields.with_columns(_format_error=format_error)


def is_blank(line: pl.Expr, declared: Format, fits: pl.Expr | None = None) -> pl.Expr:
    """Whether it is a blank line, a spreadsheet's empty row, or a comment, unless that `fits`."""
    empty = [each.strip() or "," for each in declared.delimiter]
    if declared.quote:
        empty.append(declared.quote * 2)
    nothing = rf"(?:[\s,;\x00]|{'|'.join(map(re.escape, empty))})*$"
    blank = line.str.contains(rf"^(?:\s*#|{nothing})") & ~line.str.contains(ERROR_CELL)
    return blank if fits is None else blank & ~(fits & line.str.contains(r"^\s*#"))


_SPLITTERS: dict[str, Callable[[pl.DataFrame, Source], pl.DataFrame]] = {
    "delimited": split_delimited,
    "regex": split_regex,
    "json": split_json,
    "log4j": split_log4j,
}
