"""Rule patterns: one page, a path prefix, or a domain."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

Kind = Literal["page", "prefix", "domain"]
_Value = TypeVar("_Value")

_PARTS = re.compile(
    r"(?:(?P<scheme>[a-z][a-z0-9+.-]*)://)?(?P<host>\[[0-9a-f:.]+\]|[^/?#:]*)(?::(?P<port>\d*))?"
    r"(?P<path>/[^?#]*)?(?:\?(?P<query>[^#]*))?(?:#.*)?",
    re.IGNORECASE | re.DOTALL,
)
_HOST = re.compile(r"\[.+\]|[\w-]+(\.[\w-]+)*\.?")
_USUAL_PORTS = {None: ("80", "443"), "http": ("80",), "https": ("443",), "ftp": ("21",)}


@dataclass(frozen=True)
class Pattern:
    kind: Kind
    # What a URL's address is compared with: the page, the prefix up to its slash, or the domain.
    match_key: str

    def __str__(self) -> str:
        return f"{self.match_key}*" if self.kind == "prefix" else self.match_key


def parse_pattern(text: str) -> Pattern:
    """Read a pattern as a person typed it. A `ValueError` says what to write instead."""
    parts = _PARTS.fullmatch(text)
    if parts and parts["host"].startswith(("*.", ".")):
        raise ValueError(f"write '{parts['host'].lstrip('*.')}': a domain covers its subdomains")
    if not parts or not _HOST.fullmatch(parts["host"]):
        raise ValueError("it must start with a host, as in example.com or example.com/news/*")
    scheme, port = parts["scheme"] and parts["scheme"].lower(), parts["port"]
    host, path, query = parts["host"].lower(), parts["path"] or "", parts["query"]
    authority = host if not port or port in _USUAL_PORTS.get(scheme, ()) else f"{host}:{port}"
    if not path and not query:
        if authority != host:
            raise ValueError(f"a domain has no port; write '{host}' or '{authority}/*'")
        return Pattern("domain", host)
    is_prefix = path.endswith("/*")
    if "*" in path.removesuffix("/*") or (is_prefix and query):
        raise ValueError("* can only be a whole last segment, as in example.com/news/*")
    if is_prefix:
        return Pattern("prefix", authority + path.removesuffix("*"))
    return Pattern("page", authority + (path or "/") + (f"?{query}" if query else ""))


def stored_pattern(text: str) -> Pattern:
    """The pattern that `str` gave this text for."""
    if "/" not in text:
        return Pattern("domain", text)
    if text.endswith("/*") and "?" not in text:
        return Pattern("prefix", text.removesuffix("*"))
    return Pattern("page", text)


def can_be_written(text: str, meaning: Pattern | None = None) -> bool:
    """Whether a person who typed this text would get that pattern, or else that domain."""
    try:
        return parse_pattern(text) == (meaning or Pattern("domain", text))
    except ValueError:
        return False


def host_of(url: str) -> str:
    """Of a cleaned URL."""
    return re.sub(r":\d*$", "", url.partition("://")[2].partition("/")[0])


def also_as_landed(by_pattern: Mapping[str, _Value]) -> dict[str, _Value]:
    """Landing spells %e4 as %E4, so a pattern that has the first stands for the second too."""
    respelled = {
        re.sub("%[0-9A-Fa-f]{2}", lambda escape: escape[0].upper(), pattern): value
        for pattern, value in sorted(by_pattern.items())
        if "%" in pattern
    }
    return respelled | dict(by_pattern)


def covering(url: str) -> Iterator[Pattern]:
    """Every pattern that matches a cleaned URL, most specific first, in the dbt models' order."""
    address = url.partition("://")[2]
    path = address.partition("?")[0]
    if address != path:
        yield Pattern("page", address)
    yield Pattern("page", path)
    segments = path.split("/")
    for length in range(len(segments), 0, -1):
        yield Pattern("prefix", "/".join(segments[:length]) + "/")
    labels = re.sub(r":\d*$", "", segments[0]).split(".")
    for start in range(len(labels)):
        yield Pattern("domain", ".".join(labels[start:]))
