"""Cleaning URLs, so that one page has one spelling."""

import re
from collections.abc import Sequence
from itertools import product
from string import hexdigits

import polars as pl

SCHEME = r"[A-Za-z][A-Za-z0-9+.-]*://"

# A name and password before the host are left out: they are no part of which page this is.
_PARTS = rf"""(?xs) ^
    (?P<scheme> {SCHEME} )? (?: [^/?\#]*@ )?
    (?P<host> \[[^\]/]*\] | [^/?\#:]* ) (?: : (?P<port> [^/?\#]* ) )?
    (?P<path> [^?\#]* ) (?: \? (?P<query> [^\#]* ) )?
"""
# Two backslashes are one that was escaped, and start no escape themselves.
_ESCAPES = {"\\\\": "\\\\"} | {
    f"{mark}{high}{low}": f"%{high}{low}".upper()
    for mark, high, low in product(["%", "\\x"], hexdigits, hexdigits)
}
_PLAIN = "^(?:https?://)?[a-z0-9._-]+/(?:[^#]*[^?#])?$"


def clean_urls(logged: pl.Series, drop_params: Sequence[str]) -> pl.DataFrame:
    """`url` and `host` for each of `logged`. Both are NULL where it names no host."""
    logged = _one_escape(logged)
    # Most need at most a scheme, and telling that is several times quicker than taking them apart.
    is_plain = logged.str.contains(_PLAIN).fill_null(False)
    if drop_params:
        names = "" if "all" in drop_params else _any_of(drop_params)
        is_plain &= ~logged.str.contains(f"[?&]{names}")
    plain = logged.set(~is_plain, None)
    has_scheme = plain.str.starts_with("http://") | plain.str.starts_with("https://")
    url = plain if has_scheme.all() else plain.zip_with(has_scheme, "http://" + plain)
    host = url.str.splitn("/", 4).struct.field("field_2")
    others = respelled(logged.set(is_plain, None), drop_params)
    return others.select(pl.coalesce("url", url), pl.coalesce("host", host))


def _one_escape(logged: pl.Series) -> pl.Series:
    r"""Servers log the byte that a browser sends as %E4 also as %e4, \xe4 and \xE4."""
    has_other = logged.str.contains(r"\\x|%(?:[a-f][0-9A-Fa-f]|[0-9A-F][a-f])").fill_null(False)
    if not has_other.any():
        return logged
    return logged.set(~has_other, None).str.replace_many(_ESCAPES).zip_with(has_other, logged)


def respelled(logged: pl.Series, drop_params: Sequence[str]) -> pl.DataFrame:
    distinct = logged.drop_nulls().unique()
    parts = distinct.str.extract_groups(_PARTS).struct.unnest().with_columns(logged=distinct)

    scheme = pl.col("scheme").str.to_lowercase().fill_null("http://")
    host = pl.when(pl.col("host") != "").then(pl.col("host").str.to_lowercase())
    port, path = pl.col("port"), pl.col("path")
    is_usual = (port == "") | (scheme + port).is_in(["http://80", "https://443", "ftp://21"])
    query = _kept_parameters(pl.col("query"), drop_params)
    url = pl.concat_str(
        scheme,
        host,
        pl.when(~is_usual).then(":" + port).otherwise(pl.lit("")),
        pl.when(path == "").then(pl.lit("/")).otherwise(path),
        pl.when(query != "").then("?" + query).otherwise(pl.lit("")),
    )
    cleaned = parts.select("logged", url=url, host=host)
    joined = logged.to_frame("logged").join(cleaned, on="logged", how="left", maintain_order="left")
    return joined.drop("logged")


def _kept_parameters(query: pl.Expr, drop_params: Sequence[str]) -> pl.Expr:
    if "all" in drop_params:
        return pl.lit("")
    if not drop_params:
        return query
    dropped = f"^{_any_of(drop_params)}(?:=|$)"
    return query.str.split("&").list.filter(~pl.element().str.contains(dropped)).list.join("&")


def _any_of(globs: Sequence[str]) -> str:
    names = (re.escape(glob).replace(r"\*", "[^=]*").replace(r"\?", "[^=]") for glob in globs)
    return f"(?:{'|'.join(names)})"
