"""What every kind of list is read into, and how a domain is spelled there."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import polars as pl

SCHEMA = pl.Schema(
    {
        "domain": pl.String,
        # Whether it stands for that host alone, without its subdomains.
        "is_exact": pl.Boolean,
        # The list's own name for the category.
        "listed_as": pl.String,
        "site": pl.String,
    }
)
NO_DOMAIN = "lines that name no domain"

_DOMAIN = r"^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$"


@dataclass(frozen=True)
class Entries:
    """A row for each domain and category that it is in."""

    rows: pl.DataFrame
    categories: set[str]
    """Those of `listed_as` that are categories. v2fly's other names are owners."""
    passed_over: Counter[str] = field(default_factory=Counter)


def as_domains(typed: pl.Series) -> pl.Series:
    """In the spelling of a logged host, or NULL for what is no domain."""
    names = typed.str.to_lowercase().str.strip_prefix("*.").str.strip_chars(".")
    if len(foreign := names.str.contains(r"[^\x00-\x7f]").arg_true()):
        names = names.scatter(foreign, [in_ascii(name) for name in names[foreign]])
    return names.set(~names.str.contains(_DOMAIN).fill_null(False), None)


def in_ascii(host: str) -> str:
    """As a browser sends it."""
    with suppress(UnicodeError):
        return host.encode("idna").decode()
    return host
