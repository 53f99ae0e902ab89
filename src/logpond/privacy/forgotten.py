"""Recognising the people who are to be forgotten, in columns and in the text of bad lines."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import polars as pl

from logpond.catalog.erasures import load_erasures
from logpond.project import Project
from logpond.warehouse.tables import Table

# A number this long is the person's wherever it stands, behind a country code for instance.
_LONG_NUMBER = re.compile(r"\+?[0-9]{8,}")


@dataclass(frozen=True)
class Forgotten:
    ids: frozenset[str] = frozenset()

    @classmethod
    def of(cls, project: Project, ids: Iterable[str]) -> Self:
        """`country` may have been set since the ids were recorded, and changes how they land."""
        return cls(
            frozenset(form for id_ in ids for form in (id_, project.numbering.subscriber(id_)))
        )

    @classmethod
    def everyone(cls, project: Project) -> Self:
        with project.catalog.read() as db:
            return cls.of(project, (id_ for each in load_erasures(db) for id_ in each.ids))

    def in_row(self, table: Table) -> pl.Expr:
        """Whether a row of the table is theirs. A call is both parties'."""
        ids = sorted(self.ids)
        theirs = (pl.col(name).cast(pl.String).is_in(ids) for name in table.identifying("person"))
        return pl.any_horizontal(pl.lit(False), *theirs).fill_null(False)

    def in_text(self, column: str) -> pl.Expr:
        """A short id counts only as a word of its own: user 7 is not in every date."""
        text = pl.col(column)
        numbers = sorted(filter(_LONG_NUMBER.fullmatch, self.ids))
        found = [text.str.contains_any(numbers)] if numbers else []
        if words := sorted(self.ids.difference(numbers)):
            edge = "[^0-9A-Za-z]"
            choice = "|".join(map(pl.escape_regex, words))
            found.append(text.str.contains(f"(?:^|{edge})(?:{choice})(?:$|{edge})"))
        return pl.any_horizontal(pl.lit(False), *found).fill_null(False)
