"""Hosts, and the domains that they are registered under."""

import re
from collections.abc import Iterator
from functools import cache

from publicsuffixlist import PublicSuffixList

_ADDRESS = re.compile(r"\[.*\]|[\d.]+|.*:.*")


def registered_domain(host: str) -> str:
    """example.co.uk for www.example.co.uk. An address or a public suffix stands for itself."""
    if _ADDRESS.fullmatch(host):
        return host
    return _suffixes().privatesuffix(host) or host


def with_parents(host: str) -> Iterator[str]:
    """The host, then each domain that it is under. An address is under none."""
    yield host
    if not _ADDRESS.fullmatch(host):
        while host := host.partition(".")[2]:
            yield host


@cache
def _suffixes() -> PublicSuffixList:
    """The copy of the public suffix list that comes with the library. Nothing is downloaded."""
    return PublicSuffixList()
