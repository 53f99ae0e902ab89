"""What a format declares of its fields: their escaping, a duration's unit, and `extra`."""

import json

import polars as pl

from logpond.config.formats import EXTRA, Format
from logpond.parsing.escaping import as_agent, as_text

_MILLISECONDS = {"s": 1e3, "ms": 1.0, "us": 1e-3, "ns": 1e-6}
# The dataset's own clean-up spells these as URLs.
_URL_FIELDS = {"request", "url", "url_query"}
_IN_JSON = {each: json.dumps(each)[1:-1] for each in ['"', "\\", *map(chr, range(0x20))]}
_WITH_PORT = r"^(?:([0-9.]+):[0-9]+|\[([^\]]+)\](?::[0-9]+)?)$"


def as_declared(fields: pl.DataFrame, declared: Format, texts: set[str]) -> pl.DataFrame:
    """`fields`, changed only by the keys that the format sets. `texts` may hold escapes."""
    extras = {key: fields[EXTRA + key] for key in declared.extra}
    if declared.escaping:
        names = texts & set(declared.supplied) - _URL_FIELDS
        fields = fields.with_columns(
            (as_agent if name == "user_agent" else as_text)(fields[name], declared)
            for name in names & set(fields.columns)
        )
        extras = {key: as_text(values, declared) for key, values in extras.items()}
    if extras:
        fields = fields.drop(EXTRA + key for key in extras).with_columns(extra=_object(extras))
    if declared.duration_unit:
        scale = _MILLISECONDS[declared.duration_unit]
        fields = fields.with_columns(duration_ms=_milliseconds(fields["duration_ms"], scale))
    if declared.client_port:
        fields = fields.with_columns(pl.col("client_ip").str.replace(_WITH_PORT, "${1}${2}"))
    return fields


def _object(extras: dict[str, pl.Series]) -> pl.Expr:
    members = []
    for key, values in extras.items():
        if values.str.contains(r'["\\\x00-\x1f]').any():
            values = values.str.replace_many(_IN_JSON)
        members.append(f'{json.dumps(key, ensure_ascii=False)}:"' + values + '"')
    inside = pl.select(pl.concat_str(members, separator=",", ignore_nulls=True)).to_series()
    return pl.when(inside != "").then("{" + inside + "}")


def _milliseconds(logged: pl.Series, scale: float) -> pl.Series:
    """The sum of each value's numbers. What is no duration stays as it is, to be rejected."""
    total = logged.cast(pl.Float64, strict=False)
    is_unknown = total == -1
    if total.null_count() > logged.null_count():
        words = logged.set(total.is_not_null(), None).str.extract_all(r"[^\s,:]+")
        # nginx logs `-` for a try that took no time, and AWS -1 for a step that never ended.
        parts = words.list.filter(pl.element() != "-").cast(pl.List(pl.Float64), strict=False)
        is_numbers = parts.list.drop_nulls().list.len() == parts.list.len()
        is_unknown = is_unknown.fill_null(
            is_numbers & (parts.list.contains(-1.0) | (parts.list.len() == 0))
        )
        total = total.fill_null(parts.list.sum().set(~is_numbers.fill_null(False), None))
    scaled = (total * scale).round(6).cast(pl.String).str.strip_suffix(".0")
    return scaled.fill_null(logged).set(is_unknown.fill_null(False), None)
