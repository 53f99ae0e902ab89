"""Reading the rule base, which the knowledge base keeps and exports send."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection, select

from logpond.catalog import schema

# The counter that rises with every change to the rules or to the instances' labels.
VERSION = "knowledge_base"


class Rule(NamedTuple):
    pattern: str
    category: str
    site: str | None = None
    topic: str | None = None
    author: str | None = None


def load_rules(db: Connection) -> list[Rule]:
    return sorted(stored_rules(db), key=lambda rule: rule.pattern)


def stored_rules(db: Connection) -> Iterator[Rule]:
    rows = db.execute(select(*(schema.rules.c[name] for name in Rule._fields))).all()
    return map(Rule._make, rows)
