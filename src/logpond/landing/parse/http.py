"""What every `http` format needs after splitting: one URL, a host, and someone to count it to."""

import polars as pl

from logpond.landing.parse.urls import SCHEME, clean_urls
from logpond.project import Source

# `OPTIONS *`, and what Squid logs in place of a request that it could not read.
_NO_PAGE = r"^(?:\*$|error:[a-z])"


def refine_http(fields: pl.DataFrame, supplied: set[str], source: Source) -> pl.DataFrame:
    logged_host = pl.coalesce("host", pl.lit(source.settings.host, pl.String), "server_ip")
    if "request" in supplied:
        fields = _split_request(fields)
        logged_host = logged_host.fill_null(source.name)
    elif {"method", "url"} <= supplied:
        fields = fields.with_columns(url=pl.when(~pl.col("url").str.contains(_NO_PAGE)).then("url"))

    logged = pl.col("url")
    if supplied & {"request", "url"}:
        is_tunnel = (pl.col("method") == "CONNECT") & ~logged.str.contains("://", literal=True)
        whole = (
            pl.when(logged.str.starts_with("/"))
            .then(logged_host + logged)
            .when(is_tunnel)
            .then("https://" + logged)
            .otherwise(logged)
        )
    else:
        # A format that logs only the host stands for a visit to its root page.
        whole = pl.col("host")
    # A request with no URL still has a host, cleaned in the same way.
    targets = fields.select(has_url=whole.is_not_null(), target=pl.coalesce(whole, logged_host))
    cleaned = clean_urls(targets["target"], source.settings.drop_params)
    url = pl.when(targets["has_url"]).then(cleaned["url"])
    return fields.with_columns(
        url=url,
        host=cleaned["host"],
        raw_url=pl.when(logged.ne_missing(url)).then(logged),
    )


def _split_request(fields: pl.DataFrame) -> pl.DataFrame:
    """`GET /path HTTP/1.1` gives a method and a URL. A probe such as `-` gives neither."""
    parts = pl.col("request").str.splitn(" ", 2).struct.rename_fields(["verb", "rest"])
    verb = pl.col("verb")
    target = pl.col("rest").str.replace(r" +(?i:HTTP)/[0-9.]*$", "").str.strip_chars()
    is_request = verb.str.contains(r"^[A-Za-z][A-Za-z_-]*$") & pl.col("rest").is_not_null()
    return (
        fields.with_columns(parts.struct.unnest())
        .with_columns(method=pl.when(is_request).then(verb), url=pl.when(is_request).then(target))
        .with_columns(url=pl.when(pl.col("url").str.contains(f"^(?:/|{SCHEME})")).then("url"))
        .drop("verb", "rest")
    )
