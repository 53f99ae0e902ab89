"""Finding the client behind proxies, in the addresses that they forwarded."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import ip_address

import polars as pl

from logpond.config.sources import Network
from logpond.parsing.clients import ADDRESS, without_port

_HAS_ADDRESS = rf"(?:^|,) *\[?{ADDRESS}\]?(?::[0-9]+)? *(?:,|$)"
_LIST = r'([^\s,"(]+(?:\s*,\s*[^\s,")]+)+)'


def with_forwarded_lists(
    fields: pl.DataFrame, prefixes: pl.Series, trusted: Sequence[Network]
) -> pl.DataFrame:
    """Nothing names an access log's fields, so a forwarded list is known by its addresses.

    It follows the agent, or stands where the client would. There, the line names no proxy.
    """
    forwarded, clients = fields["forwarded_for"], fields["client_ip"]
    forwarded = forwarded.set(~forwarded.str.contains(_HAS_ADDRESS).fill_null(True), None)
    has_comma = prefixes.str.contains(",", literal=True).fill_null(False)
    if has_comma.any():
        listed = prefixes.set(~has_comma, None).str.extract(_LIST)
        is_list = listed.str.contains(_HAS_ADDRESS).fill_null(False)
        forwarded = listed.zip_with(is_list, forwarded)
        clients = clients.set(is_list, None) if trusted else clients
    return fields.with_columns(forwarded_for=forwarded, client_ip=clients)


def behind_proxies(fields: pl.DataFrame, trusted: Sequence[Network]) -> pl.Series:
    """Each request's client. A proxy adds whom it heard from to the right of the header.

    So only the addresses that trusted proxies added are believed, from the right. A line that
    names no client came through a Unix socket, or logs only the header, and counts as trusted.
    """

    @lru_cache(maxsize=10_000)
    def is_trusted(text: str) -> bool | None:
        """None for what is no address."""
        try:
            address = ip_address(text)
        except ValueError:
            return None
        plain = getattr(address, "ipv4_mapped", None) or address
        return any(plain in network for network in trusted)

    def client(last: str | None, forwarded: str) -> str | None:
        for item in reversed(forwarded.split(",")):
            if last is not None and not is_trusted(last):
                break
            if is_trusted(earlier := without_port(item.strip())) is None:
                break
            last = earlier
        return last

    keys = ["client_ip", "forwarded_for"]
    pairs = fields.select(keys).drop_nulls("forwarded_for").unique()
    pairs = pairs.with_columns(found=pl.Series([client(*p) for p in pairs.rows()], dtype=pl.String))
    found = fields.select(keys).join(pairs, keys, "left", nulls_equal=True, maintain_order="left")
    return found["found"].fill_null(fields["client_ip"])
