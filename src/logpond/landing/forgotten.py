"""Recognising the people who are to be forgotten, in columns and in the text of bad lines."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Self

import polars as pl

from logpond.catalog.database import HasCatalog
from logpond.catalog.erasures import load_erasures
from logpond.catalog.visitor_keys import subscriber_hashes
from logpond.config.formats import Format
from logpond.config.phone_numbers import AS_FLOAT
from logpond.config.project import Source
from logpond.parsing.clients import without_port
from logpond.parsing.escapes import decoded
from logpond.parsing.inner_ids import ids_in
from logpond.parsing.number_search import NumberFinder
from logpond.warehouse.tables import Table, landed_table

_LONG_NUMBER = re.compile(r"\+?[0-9]{8,}")
# An id this long is the person's wherever it stands. A shorter one may be a count or a version.
_LONG_ID = re.compile(r"(?!\+[0-9]{7}$).{8,}|[0-9]+(?:\.[0-9]+){3}")
_SMALL_NUMBER = re.compile(r"\+?[0-9]{1,4}")
_SPACE = r"[\s,;|]"


@dataclass(frozen=True)
class Forgotten:
    ids: frozenset[str] = frozenset()
    country_code: str = ""

    @classmethod
    def of(cls, project: HasCatalog, ids: Iterable[str]) -> Self:
        """An id may land otherwise than it was recorded: by `country`, or less a `.0` or port."""
        bare = {form for id_ in ids for form in (id_, without_port(re.sub(AS_FLOAT, r"\1", id_)))}
        forms = (form for id_ in bare for form in (id_, project.numbering.subscriber(id_)))
        return cls(frozenset(forms), project.numbering.code)

    @classmethod
    def in_warehouse(cls, project: HasCatalog, ids: Iterable[str]) -> Self:
        """With the hashes that stand for the ids in the site marts."""
        person = cls.of(project, ids)
        return replace(person, ids=person.ids | subscriber_hashes(project, person.ids))

    @classmethod
    def everyone(cls, project: HasCatalog) -> Self:
        with project.catalog.read() as db:
            return cls.of(project, (id_ for each in load_erasures(db) for id_ in each.ids))

    @cached_property
    def short_ids(self) -> list[str]:
        return sorted(id_ for id_ in self.ids if not _LONG_ID.fullmatch(id_))

    @cached_property
    def long_numbers(self) -> list[str]:
        return list(filter(_LONG_NUMBER.fullmatch, self.ids))

    def in_row(self, table: Table) -> pl.Expr:
        """Whether a row of the table is theirs. A call is both parties'."""
        inside = (self._inside(c.name, c.has_ids) for c in table.columns if c.has_ids)
        return pl.any_horizontal(holds_any(table.identifying("person"), self.ids), *inside)

    def clues(self, kind: str) -> list[str]:
        """What a list or a JSON object must contain to name them. Any engine can look for that."""
        if kind == "list":
            return sorted(id_ for id_ in self.ids if not id_.lstrip("+").isdecimal())
        return sorted(f'"{id_}"' if id_ in self.short_ids else id_ for id_ in self.ids)

    def _inside(self, column: str, kind: str) -> pl.Expr:
        def found(texts: pl.Series) -> pl.Series:
            clues = pl.lit(self.clues(kind), pl.List(pl.String))
            likely = texts.filter(texts.str.contains_any(clues)).unique()
            theirs = [text for text in likely if not self.ids.isdisjoint(ids_in(text, kind))]
            return texts.is_in(theirs).fill_null(False)

        return pl.col(column).map_batches(found, pl.Boolean, is_elementwise=True)

    def in_text(self, column: str) -> pl.Expr:
        """Whether the text has one of the long ids, in any spelling."""
        return pl.col(column).map_batches(self._in_texts, pl.Boolean, is_elementwise=True)

    def in_reject(self, source: Source) -> pl.Expr:
        """Whether a parsed line that is no record is theirs.

        A short id counts only where the line shows it to be a person's.
        """
        table = landed_table(source.format.dataset, source.dataset)
        people = table.identifying("person")
        # In the tail of a torn line, the fields are not in their places.
        is_aligned = pl.col("_format_error").is_null() | pl.col("event_time").is_not_null()
        found = [self.in_text("line"), is_aligned & self.in_row(table)]
        if self.short_ids and set(people) & set(source.format.supplied):
            line, keys = pl.col("line"), "|".join(_keys(source, people))
            assigned = rf"""(?i:\b(?:{keys}))[\\"']*\s*[:=]\s*[\\"']*{any_of(self.short_ids)}"""
            found.append(line.str.contains(rf"{assigned}(?:\.0)?(?:$|[^\w.@-])"))
            has_owner = is_aligned & pl.any_horizontal(pl.col(people).is_not_null())
            found.append(~has_owner & line.str.contains(_standing_alone(self.short_ids)))
            found += _in_joined_record(source.format, people, self.short_ids)
        elif "subscriber" in people and "client_ip" in source.format.supplied:
            # The client, such as ::1 or pc7, stands in for the subscriber.
            clients = (id_ for id_ in self.short_ids if not id_.isdecimal())
            found += (pl.col("line").str.starts_with(f"{client} ") for client in clients)
        return pl.any_horizontal(found).fill_null(False)

    def _in_texts(self, texts: pl.Series) -> pl.Series:
        """Polars picks out the few texts that are worth a close look."""
        found = pl.repeat(False, len(texts), eager=True)
        spelled = texts.str.contains(r"[%\\&[:^ascii:]]").arg_true()
        plain = texts.clone().scatter(spelled, [decoded(text) for text in texts[spelled]])
        # Both, since the % before a number need not start an escape.
        both = texts + "\n" + plain
        if self._words:
            word = re.compile(_as_words(self._words), re.ASCII).search
            likely = both.str.contains_any(self._words).arg_true()
            found.scatter([row for row in likely if word(both[row])], True)
        if numbers := self._numbers:
            digits = both.str.replace_all("[^0-9]+", "")
            likely = digits.str.contains_any(sorted(numbers.digits)).arg_true()
            found.scatter([row for row in likely if numbers.is_in(both[row])], True)
        return found

    @cached_property
    def _words(self) -> list[str]:
        return sorted(self.ids.difference(self.short_ids, self.long_numbers))

    @cached_property
    def _numbers(self) -> NumberFinder | None:
        return NumberFinder(self.long_numbers, self.country_code) if self.long_numbers else None


def holds_any(columns: Iterable[str], ids: Iterable[str]) -> pl.Expr:
    values = sorted(ids)
    found = (pl.col(name).cast(pl.String).is_in(values) for name in columns)
    return pl.any_horizontal(pl.lit(False), *found).fill_null(False)


def any_of(ids: Iterable[str]) -> str:
    """A pattern that suits both `re` and Polars."""
    return f"(?:{'|'.join(map(pl.escape_regex, ids))})"


def _as_words(ids: Collection[str]) -> str:
    """A pattern for these ids, but not for a longer name or IPv6 address that has one in it."""
    words = (re.escape(id_) + (r"(?!:[0-9a-f])" if ":" in id_ else "") for id_ in ids)
    return rf"(?<!\w)(?<!\w[.-])(?:{'|'.join(words)})(?![.-]?\w)"


def _in_joined_record(
    declared: Format, people: Collection[str], ids: list[str]
) -> Iterator[pl.Expr]:
    """A whole record behind a torn one has its fields in their places, counted from the end."""
    for delimiter, count in product(declared.delimiter, declared.field_count or ()):
        fields = pl.col("line").str.split(delimiter).list
        for column, index in declared.indexes():
            if column in people:
                value = fields.get(index % count - count, null_on_oob=True)
                yield (
                    pl.col("_format_error").is_not_null()
                    & (fields.len() > count + 1)
                    & value.is_in(ids)
                )


def _standing_alone(ids: Collection[str]) -> str:
    """A pattern for a word of its own. A small number must also be the line's only one."""
    only_number = rf"^(?:[^0-9]*{_SPACE})?{any_of(ids)}(?:{_SPACE}[^0-9]*)?$"
    words = [id_ for id_ in ids if not _SMALL_NUMBER.fullmatch(id_)]
    return only_number + (rf"|(?:^|{_SPACE}){any_of(words)}(?:$|{_SPACE})" if words else "")


def _keys(source: Source, people: Iterable[str]) -> Iterator[str]:
    """Patterns for the names that a line may give a person's field, as in `"userId": 7`."""
    for column in people:
        yield column.replace("_", "_?")
        for path in source.format.parts().get(column, ()):
            if isinstance(path, str):
                yield r"\b[^}]*\b".join(re.findall(r"\w+", path))
        for pattern in source.format.pattern or ():
            yield from re.findall(rf"""(?<!\\)(\w+)[:=]["' ]*\(\?P?<{column}>""", pattern)


def screened(parsed: pl.DataFrame, source: Source, forgotten: Forgotten) -> pl.DataFrame:
    """Count the forgotten people's lines as erased. Under a key, rejects lose their text."""
    outcome = pl.col("outcome")
    if forgotten.ids:
        table = landed_table(source.format.dataset, source.dataset)
        outcomes = parsed["outcome"].clone()
        is_theirs = (outcome == "rows_landed") & forgotten.in_row(table)
        outcomes.scatter(parsed.select(is_theirs).to_series().arg_true(), "erased")
        rejects = parsed.with_row_index("_row").filter(outcome == "rejected")
        outcomes.scatter(rejects.filter(forgotten.in_reject(source))["_row"], "erased_rejects")
        parsed = parsed.with_columns(outcomes)
    return parsed.with_columns(line=pl.lit(None, pl.String)) if source.pseudonyms.key else parsed
