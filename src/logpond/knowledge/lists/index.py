"""Looking hosts up in the imported lists."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import polars as pl
from sqlalchemy import Connection

from logpond.config.project import HasSettings
from logpond.knowledge.domains import with_parents
from logpond.knowledge.lists.categories import load_mapping, revealed_by
from logpond.knowledge.lists.entries import in_ascii
from logpond.knowledge.lists.store import load_lists, load_rows
from logpond.knowledge.spellings import load_spellings

_MAPPING = pl.Schema(
    {
        "list": pl.String,
        "listed_as": pl.String,
        "category": pl.String,
        "is_sensitive": pl.Boolean,
        "place": pl.Int64,
    }
)
_CANDIDATES = pl.Schema({"host": pl.String, "candidate": pl.String, "depth": pl.Int64})
_LABELS = pl.Schema(dict.fromkeys(("host", "category", "site"), pl.String))


class Listing(NamedTuple):
    """One entry of a list that covers a host."""

    list: str
    domain: str
    listed_as: str
    category: str | None
    site: str | None


class ListIndex:
    """The lists and the file of categories, as they were when it was made."""

    def __init__(self, project: HasSettings, db: Connection) -> None:
        lists = load_lists(db)
        self._rows = {each.name: load_rows(db, each.name) for each in lists}
        kinds, spellings = {each.name: each.kind for each in lists}, load_spellings(db)
        mapping = load_mapping(project, lists) if lists else {}
        rows = [
            (name, own, spellings.of(category), bool(revealed_by(kinds[name], own)), place)
            for place, ((name, own), category) in enumerate(mapping.items())
        ]
        self._mapping = pl.DataFrame(rows, _MAPPING, orient="row")

    def __bool__(self) -> bool:
        return bool(self._rows)

    @property
    def categories(self) -> list[str]:
        return self._mapping["category"].unique(maintain_order=True).to_list()

    def labels(self, hosts: Collection[str]) -> pl.DataFrame:
        """`host`, `category` and `site`, for the hosts that have either."""
        if not self:
            return _LABELS.to_frame()
        best = pl.col("category", "site").drop_nulls().first()
        found = self._matches(hosts).group_by("host").agg(best)
        return found.filter(pl.any_horizontal(pl.col("category", "site").is_not_null()))

    def labelled(self, hosts: Iterable[str]) -> set[str]:
        """Those that a list gives a category."""
        return set(self.labels(set(hosts)).drop_nulls("category")["host"]) if self else set()

    def listings(self, host: str) -> list[Listing]:
        """Every entry that covers the host, the winner first."""
        rows = self._matches([host]).select(Listing._fields).rows() if self else []
        return list(map(Listing._make, rows))

    def _matches(self, hosts: Collection[str]) -> pl.DataFrame:
        """A sensitive category wins, then the longest domain, then the file's order."""
        rows = [
            (host, domain, depth)
            for host in hosts
            for depth, domain in enumerate(with_parents(_as_listed(host)))
        ]
        candidates = pl.DataFrame(rows, _CANDIDATES, orient="row")
        found = (
            _entries_for(candidates, entries).with_columns(list=pl.lit(name))
            for name, entries in self._rows.items()
        )
        return (
            pl.concat(found)
            .filter(~pl.col("is_exact") | (pl.col("depth") == 0))
            .join(self._mapping, on=["list", "listed_as"], how="left")
            .sort(
                ~pl.col("is_sensitive").fill_null(False),
                "depth",
                "place",
                "list",
                "site",
                nulls_last=True,
            )
        )


def _as_listed(host: str) -> str:
    return (host if host.isascii() else in_ascii(host)).removesuffix(".")


def _entries_for(candidates: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """A binary search, which for a few hosts takes no longer in a list of millions."""
    domains, wanted = entries["domain"], candidates["candidate"]
    ends = domains.search_sorted(wanted, "left"), domains.search_sorted(wanted, "right")
    found = candidates.with_columns(row=pl.int_ranges(*ends)).explode("row", empty_as_null=False)
    return found.hstack(entries[found["row"]])
