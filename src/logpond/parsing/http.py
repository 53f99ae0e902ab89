"""What every `http` format needs after splitting: one URL, a host, and someone to count it to."""

import polars as pl

from logpond.config.project import Source
from logpond.parsing.distinct import once_each
from logpond.parsing.escaping import as_url
from logpond.parsing.urls import SCHEME, clean_urls

_READ = ("request", "method", "url", "url_query", "url_scheme", "host", "server_ip")
# `OPTIONS *`, and what Squid logs in place of a request that it could not read.
_NO_PAGE = r"^(?:\*$|error:[a-z])"
_AUTHORITY = r"""(?:\[[0-9A-Fa-f:.]+\]|[^\x00-\x20/?#:@\[\]\\"'<>{}|^`$;,=()]+)(?::[0-9]+)?"""
_URL = rf"^(?:{SCHEME}(?:[^/?#]*@)?{_AUTHORITY}:?|{_AUTHORITY})(?:[/?#]|$)"
# These could pass for a host and its port.
_OTHER_SCHEME = r"^(?i-u:tel|sips?|sms|urn):"
_PROTOCOL = r" +(?:(?i:HTTP)(?:/.*)?|[A-Za-z][A-Za-z0-9-]*/[0-9][0-9.]*(?:\\[rn])*)$"
# Apache's escapes for what nginx logs as \x22 and \x5C.
_BACKSLASHED = {'\\"': "%22", "\\\\": "%5C", "\\t": "%09"}
# What logs say of a request over TLS: a scheme, nginx's $https, a port, HAProxy's mark,
# or the protocol's version by name or number.
_SECURE = r"^(?i:https|wss|grpcs|on|443|~|(?:TLS|SSL).*|769|77[0-2])$"


def refine_http(fields: pl.DataFrame, supplied: set[str], source: Source) -> pl.DataFrame:
    def refined(targets: pl.DataFrame) -> pl.DataFrame:
        return _refined(targets, supplied, source).select("method", "url", "host", "raw_url")

    return fields.with_columns(once_each(fields.select(n for n in _READ if n in fields), refined))


def _refined(fields: pl.DataFrame, supplied: set[str], source: Source) -> pl.DataFrame:
    if "request" in supplied:
        fields = _split_request(fields)
    elif {"method", "url"} <= supplied:
        fields = fields.with_columns(url=pl.when(~pl.col("url").str.contains(_NO_PAGE)).then("url"))
    # A project's own column with one of these names is not part of the URL.
    apart = supplied - {column.name for column in source.dataset.columns}
    asked = fields.select("url", "method", host=_logged_host(fields, supplied, source))
    if "url_query" in apart:
        query = ("?" + fields["url_query"].str.strip_prefix("?").replace("", None)).fill_null("")
        fields, asked = (each.with_columns(each["url"] + query) for each in (fields, asked))
    if source.format.escaping:
        asked = asked.with_columns(as_url(asked["url"], source.format))
    if "url_scheme" in apart:
        is_secure = fields["url_scheme"].str.contains(_SECURE).fill_null(False)
        host = pl.col("host").str.replace(f"^{SCHEME}", "")
        asked = asked.with_columns(
            host=pl.when(is_secure).then("https://" + host).otherwise("host")
        )
    if supplied & {"request", "url"}:
        whole = _whole_urls(asked, supplied, source)
    else:
        # A format that logs only the host stands for a visit to its root page.
        whole = asked["host"].set(fields["host"].is_null(), None)
    # A request with no URL still has a host, cleaned in the same way.
    cleaned = clean_urls(whole.fill_null(asked["host"]), source.settings.drop_params)
    url, logged = pl.when(whole.is_not_null()).then(cleaned["url"]), pl.col("url")
    return fields.with_columns(
        url=url,
        host=cleaned["host"],
        raw_url=pl.when(logged.ne_missing(url)).then(logged),
    )


def _logged_host(fields: pl.DataFrame, supplied: set[str], source: Source) -> pl.Expr:
    host = _bracketed(fields["host"])
    if source.format.zeek_path or source.format.escaping:
        # This is the Host header, in which a client can send anything.
        host = host.set(~host.str.contains(f"^{_AUTHORITY}$").fill_null(False), None)
    own = _bracketed(pl.Series([source.settings.host], dtype=pl.String)).item()
    last = source.name if "request" in supplied or source.format.escaping else None
    return pl.coalesce(
        host, pl.lit(own, pl.String), _bracketed(fields["server_ip"]), pl.lit(last, pl.String)
    )


def _bracketed(hosts: pl.Series) -> pl.Series:
    """In a URL, an IPv6 address is in brackets, without the `%12` that names its interface."""
    if not hosts.str.contains(":", literal=True).any():
        return hosts
    return hosts.str.replace(r"^([0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*)(?:%\w+)?$", "[${1}]")


def _whole_urls(asked: pl.DataFrame, supplied: set[str], source: Source) -> pl.Series:
    """Each target with its host. NULL for one that is no URL, such as `sip:100@pbx.example`."""
    targets = asked["url"]
    is_as_sent = "request" in supplied or bool(source.format.zeek_path)
    if is_as_sent and targets.str.contains("\\", literal=True).any():
        asked = asked.with_columns(targets.str.replace_many(_BACKSLASHED))
    target = pl.col("url")
    is_url = target.str.contains(_URL) & ~target.str.contains(_OTHER_SCHEME)
    has_scheme = target.str.contains(f"^{SCHEME}")
    return asked.select(
        pl.when(target.str.starts_with("/"))
        .then(pl.col("host") + target)
        .when(is_url)
        .then(
            pl.when(pl.col("method").eq_missing("CONNECT") & ~has_scheme)
            .then("https://" + target)
            # A gateway may leave the scheme out, but a client may not.
            .when(has_scheme if is_as_sent else True)
            .then(target)
        )
    ).to_series()


def _split_request(fields: pl.DataFrame) -> pl.DataFrame:
    """`GET /path HTTP/1.1` gives a method and a URL. A probe such as `-` gives neither."""
    parts = pl.col("request").str.splitn(" ", 2).struct.rename_fields(["verb", "rest"])
    verb = pl.col("verb")
    target = pl.col("rest").str.replace(_PROTOCOL, "").str.strip_chars()
    is_request = verb.str.contains(r"^[A-Za-z][A-Za-z_-]*$") & pl.col("rest").is_not_null()
    # Envoy logs `-` for the target of a tunnel.
    is_tunnel = (verb == "CONNECT") & (pl.col("url") != "-")
    may_be_url = pl.col("url").str.contains(f"^(?:/|{SCHEME})") | is_tunnel
    return (
        fields.with_columns(parts.struct.unnest())
        .with_columns(method=pl.when(is_request).then(verb), url=pl.when(is_request).then(target))
        .with_columns(url=pl.when(may_be_url).then("url"))
        .drop("verb", "rest")
    )
