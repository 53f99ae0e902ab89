"""What a format declares of its fields: their escaping, a duration's unit, and `extra`."""

import json

import polars as pl

from logpond.config.formats import EXTRA
from logpond.config.project import Source
from logpond.parsing.escaping import as_text
from logpond.parsing.times import in_utc

_MILLISECONDS = {"s": 1e3, "ms": 1.0, "us": 1e-3, "ns": 1e-6}
_WITH_PORT = r"^(?:([0-9.]+):[0-9]+|\[([^\]]+)\](?::[0-9]+)?)$"


def as_declared(fields: pl.DataFrame, source: Source) -> pl.DataFrame:
    """`fields`, changed only by the keys that the format sets."""
    declared, types = source.format, {each.name: each.type for each in source.dataset.columns}
    extras = {key: fields[EXTRA + key] for key in declared.extra}
    if declared.escaping:
        # The dataset's own clean-up spells the URL.
        names = (name for name in fields.columns if types.get(name) == "string" and name != "url")
        fields = fields.with_columns(as_text(fields[name], declared) for name in names)
        extras = {key: as_text(values, declared) for key, values in extras.items()}
    if extras:
        # A project's own column of this name may be of a type that cannot hold them.
        extra = _object(extras if types["extra"] == "string" else {})
        fields = fields.drop(EXTRA + key for key in extras).with_columns(extra=extra)
    if declared.duration_unit:
        # A project's own column of this name may hold whole numbers.
        decimals = 0 if types["duration_ms"] in ("int", "bigint") else 6
        taken = _milliseconds(fields["duration_ms"], declared.duration_unit, decimals)
        if "end_time" in fields and "end_time" not in types:
            taken = _as_text(_until_end(fields, source), decimals).fill_null(taken)
        fields = fields.with_columns(duration_ms=taken)
    if declared.client_port == "always":
        client = pl.col("client_ip").str.replace(":[0-9]+$", "").str.strip_chars("[]")
        fields = fields.with_columns(client)
    elif declared.client_port:
        fields = fields.with_columns(pl.col("client_ip").str.replace(_WITH_PORT, "${1}${2}"))
    return fields


def _object(extras: dict[str, pl.Series]) -> pl.Expr:
    """Each row's values as a JSON object, without those that are NULL."""
    filled = pl.DataFrame({key: values for key, values in extras.items() if values.count()})
    if not filled.width:
        return pl.lit(None, pl.String)
    objects = filled.to_struct().struct.json_encode()
    if any(values.has_nulls() for values in filled):
        # In a value, a quote has a backslash before it, so these are found only as members.
        nulls = [f"{json.dumps(key, ensure_ascii=False)}:null" for key in filled.columns]
        objects = objects.str.replace_many([f",{each}" for each in nulls], [""])
        first = r"^\{" + pl.escape_regex(nulls[0]) + ",?"
        objects = objects.str.replace(first, "{").replace("{}", None)
    return pl.lit(objects)


def _milliseconds(logged: pl.Series, unit: str, decimals: int) -> pl.Series:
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
    if unit == "w3c":
        total = (total * 1000).zip_with(logged.str.contains(".", literal=True), total)
    else:
        total *= _MILLISECONDS[unit]
    return _as_text(total, decimals).fill_null(logged).set(is_unknown.fill_null(False), None)


def _until_end(fields: pl.DataFrame, source: Source) -> pl.Series:
    """Milliseconds from `event_time` to `end_time`. Whole seconds are too coarse to tell."""
    start, end = (in_utc(fields[name], source) for name in ("event_time", "end_time"))
    is_fine = (start.dt.microsecond() > 0) | (end.dt.microsecond() > 0)
    taken = (end - start).dt.total_microseconds() / 1000
    return taken.set(~(is_fine & (taken > 0)).fill_null(False), None)


def _as_text(milliseconds: pl.Series, decimals: int) -> pl.Series:
    return milliseconds.round(decimals).cast(pl.String).str.strip_suffix(".0")
