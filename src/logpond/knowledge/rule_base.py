"""The rule base, which people keep, and the instance base, which recognition fills."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from logpond.catalog.database import Catalog, counter, put, remove, take_numbers
from logpond.fingerprints import hash_text
from logpond.knowledge import schema
from logpond.knowledge.patterns import stored_pattern

VERSION = "knowledge_base"
LABELS = ("category", "site", "topic", "author")


class Rule(NamedTuple):
    pattern: str
    category: str
    site: str | None = None
    topic: str | None = None
    author: str | None = None


@dataclass(frozen=True)
class Imported:
    added: int
    changed: int
    removed: int
    unchanged: int
    version: int


def load_rules(db: Connection) -> list[Rule]:
    rows = db.execute(select(*(schema.rules.c[name] for name in Rule._fields)))
    return sorted(map(Rule._make, rows), key=lambda rule: rule.pattern)


def save_rules(catalog: Catalog, rules: Iterable[Rule], *, replace: bool = False) -> Imported:
    """Add or change these rules in one transaction. `replace` removes all the others."""
    given = {rule.pattern: rule for rule in rules}
    with catalog.write() as db:
        before = {rule.pattern: rule for rule in load_rules(db)}
        differing = [rule for pattern, rule in given.items() if before.get(pattern) != rule]
        gone = before.keys() - given.keys() if replace else set()
        put(db, schema.rules, [rule._asdict() | _key(rule.pattern) for rule in differing])
        remove(db, schema.rules, [_key(pattern) for pattern in gone])
        version = take_numbers(db, VERSION) if differing or gone else counter(db, VERSION)
    added = len(given.keys() - before.keys())
    return Imported(added, len(differing) - added, len(gone), len(given) - len(differing), version)


def _key(pattern: str) -> dict[str, str]:
    return {"pattern_hash": hash_text(pattern)}


def match_keys(db: Connection) -> Iterator[dict[str, Any]]:
    """The rules in the form that the dbt models join on."""
    return (rule._asdict() | vars(stored_pattern(rule.pattern)) for rule in load_rules(db))


def instance_labels(db: Connection) -> Iterable[Mapping[Any, Any]]:
    return db.execute(select(schema.instances)).mappings()
