"""Which URLs and addresses may be fetched. Nothing here touches the network."""

import re
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpx

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

# `ipaddress.is_global` counts multicast as global, and its tables differ between patch releases
# of Python. These ranges are refused whatever it says.
_SPECIAL: tuple[Network, ...] = (
    IPv4Network("192.0.0.0/24"),  # protocol assignments
    IPv4Network("192.88.99.0/24"),  # 6to4 relays
    IPv4Network("224.0.0.0/4"),  # multicast
    IPv4Network("168.63.129.16/32"),  # Azure's host agent: numbered as public, but internal
    IPv6Network("2001::/23"),  # protocol assignments, Teredo among them
    IPv6Network("3fff::/20"),  # documentation
)
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_HOST_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_ENDS_IN_NUMBER = re.compile(r"(^|\.)(\d+|0x[0-9a-f]*)\.?$")


class RefusedError(Exception):
    """The guard does not let this URL or address be fetched."""


def is_public(address: Address) -> bool:
    """Whether an address is on the open internet. One that wraps an IPv4 address is as that is."""
    if isinstance(address, IPv6Address):
        if (wrapped := _wrapped_ipv4(address)) is not None:
            return is_public(wrapped)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not any(address in network for network in _SPECIAL)


def is_permitted(address: Address, allow_networks: Iterable[Network]) -> bool:
    """Whether an address is public, or in one of the networks that the project allows."""
    return is_public(address) or any(address in network for network in allow_networks)


def check_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    """Parse a URL, relative to `base` if given, or refuse it. The fragment is dropped."""
    try:
        url = (base.join(text) if base else httpx.URL(text)).copy_with(fragment=None)
        has_host = bool(url.host)  # Decodes punycode, which may be malformed.
    except (httpx.InvalidURL, ValueError) as error:
        raise RefusedError("not a valid URL") from error
    if url.scheme not in ("http", "https") or not has_host:
        raise RefusedError("only absolute http and https URLs are fetched")
    if url.userinfo:
        raise RefusedError("the URL carries a user name or password")
    if url.port is not None and not 0 < url.port < 65536:
        raise RefusedError(f"port {url.port} is out of range")
    _check_host(url.raw_host.decode("ascii", "replace"))
    return url


def literal_address(host: str) -> Address | None:
    """The address that a host spells in the standard way, if it does."""
    try:
        return ip_address(host)
    except ValueError:
        return None


def _check_host(host: str) -> None:
    if "%" not in host and literal_address(host) is not None:
        return
    if not _HOST_NAME.fullmatch(host):
        raise RefusedError(f"{host!r} is not a valid host name")
    # Resolvers and proxies disagree on what 0x7f.1 or 010.1 means, so no reading of it is safe.
    if _ENDS_IN_NUMBER.search(host):
        raise RefusedError(f"{host} is a non-standard spelling of an address")


def _wrapped_ipv4(address: IPv6Address) -> IPv4Address | None:
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour
