"""Reading the rule base, which the knowledge base keeps and exports send."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Column, Connection, Table, Text, select

from logpond.catalog.schema import Hash, metadata

# The counter that rises with every change to the rules or to the instances' labels.
VERSION = "knowledge_base"


# Patterns and URLs are keyed by hash: they outgrow index limits, and MySQL ignores their case.
rules = Table(
    "rules",
    metadata,
    Column("pattern_hash", Hash, primary_key=True),
    Column("pattern", Text, nullable=False),
    Column("category", Text, nullable=False),
    Column("site", Text),
    Column("topic", Text),
    Column("author", Text),
)


class Rule(NamedTuple):
    pattern: str
    category: str
    site: str | None = None
    topic: str | None = None
    author: str | None = None


def load_rules(db: Connection) -> list[Rule]:
    return sorted(stored_rules(db), key=lambda rule: rule.pattern)


def stored_rules(db: Connection) -> Iterator[Rule]:
    rows = db.execute(select(*(rules.c[name] for name in Rule._fields))).all()
    return map(Rule._make, rows)
