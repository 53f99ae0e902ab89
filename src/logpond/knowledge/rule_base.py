"""The rule base, which people keep, and who changed what in it."""

import getpass
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, literal, select

from logpond.base.fingerprints import hash_text
from logpond.catalog.database import Catalog, counter, insert, remove, slices, take_numbers
from logpond.catalog.rules import VERSION, Rule, load_rules, stored_rules
from logpond.knowledge import schema
from logpond.knowledge.patterns import also_as_landed, covering, parse_pattern, stored_pattern
from logpond.knowledge.spellings import Spellings

LABELS = ("category", "site", "topic", "author")

Action = Literal["added", "changed", "removed"]


class Change(NamedTuple):
    """One line of the history. A removed rule is shown as it last was."""

    version: int
    changed_at: float
    changed_by: str
    origin: str | None
    action: Action
    rule: Rule


@dataclass(frozen=True)
class Imported:
    added: int
    changed: int
    removed: int
    unchanged: int
    version: int


def make_rule(
    pattern: str, category: str, site: str = "", topic: str = "", author: str = ""
) -> Rule:
    """A rule from what a person typed. A `ValueError` says what is wrong with it."""
    cells = [cell.strip() for cell in (pattern, category, site, topic, author)]
    if not {"\0", "\n"}.isdisjoint("".join(cells)):
        raise ValueError("a cell holds a line break or a NUL; check the row's quotes")
    pattern, category, *finer = cells
    if not pattern or not category:
        empty = "category" if pattern else "pattern"
        raise ValueError(f"the {empty} is empty; fill it in or delete the row")
    try:
        return Rule(str(parse_pattern(pattern)), category, *(cell or None for cell in finer))
    except ValueError as error:
        raise ValueError(f"'{pattern}' is not a pattern: {error}") from None


def current_version(catalog: Catalog) -> int:
    with catalog.read() as db:
        return counter(db, VERSION)


def save_rules(
    catalog: Catalog,
    rules: Iterable[Rule],
    *,
    replace: bool = False,
    changed_by: str | None = None,
    origin: str | None = None,
    only_new: bool = False,
) -> Imported:
    """Add or change these rules in one transaction. `replace` removes all the others.

    The history names `changed_by`, or else this process's user, and `origin`, such as a file.
    With `only_new`, a rule that is there already stays as it is.
    """
    given = {rule.pattern: rule for rule in rules}
    with catalog.write() as db:
        before = {rule.pattern: rule for rule in stored_rules(db)}
        if only_new:
            given = {key: rule for key, rule in given.items() if key not in before}
        staying = () if replace else (rule for key, rule in before.items() if key not in given)
        given = _in_one_spelling(given, staying)
        added = [rule for key, rule in given.items() if key not in before]
        changed = [rule for key, rule in given.items() if before.get(key, rule) != rule]
        removed = [rule for key, rule in before.items() if replace and key not in given]
        _apply(db, {"added": added, "changed": changed, "removed": removed}, changed_by, origin)
        unchanged = len(given) - len(added) - len(changed)
        return Imported(len(added), len(changed), len(removed), unchanged, counter(db, VERSION))


def _in_one_spelling(given: dict[str, Rule], staying: Iterable[Rule]) -> dict[str, Rule]:
    """`Video` joins `video`. Saving all of a category's rules at once can respell it."""
    spellings = Spellings()
    for rules in (staying, given.values()):
        spellings.learn(Counter(rule.category for rule in rules))
    usual = ((rule, spellings.of(rule.category)) for rule in given.values())
    return given | {r.pattern: r._replace(category=name) for r, name in usual if name != r.category}


def remove_rules(
    catalog: Catalog,
    patterns: Collection[str],
    *,
    changed_by: str | None = None,
    origin: str | None = None,
) -> list[Rule]:
    """Remove the rules with these stored patterns, and return those that there were."""
    unwanted = set(patterns)
    with catalog.write() as db:
        removed = [rule for rule in stored_rules(db) if rule.pattern in unwanted]
        _apply(db, {"removed": removed}, changed_by, origin)
    return removed


def load_history(
    db: Connection, patterns: Collection[str] | None = None, limit: int | None = None
) -> list[Change]:
    """The changes to these patterns, or to all, newest first."""
    history, edits = schema.rule_history.c, schema.rule_edits.c
    who = (edits.version, edits.changed_at, edits.changed_by, edits.origin, history.action)
    query = (
        select(*who, *(history[name] for name in Rule._fields))
        .join_from(schema.rule_history, schema.rule_edits, history.version == edits.version)
        .order_by(edits.version.desc(), history.pattern)
        .limit(limit)
    )
    if patterns is not None:
        query = query.where(history.pattern_hash.in_([hash_text(each) for each in patterns]))
    return [
        Change._make((*row[: len(who)], Rule._make(row[len(who) :]))) for row in db.execute(query)
    ]


def match_keys(db: Connection) -> Iterator[dict[str, Any]]:
    """The rules in the form that the dbt models join on."""
    rules = also_as_landed({rule.pattern: rule for rule in stored_rules(db)})
    return (rule._asdict() | vars(stored_pattern(pattern)) for pattern, rule in rules.items())


def _apply(
    db: Connection, edit: dict[Action, list[Rule]], changed_by: str | None, origin: str | None
) -> None:
    if not any(edit.values()):
        return
    version = take_numbers(db, VERSION)
    who = {"changed_by": changed_by or getpass.getuser(), "origin": origin}
    insert(db, schema.rule_edits, [who | {"version": version, "changed_at": time.time()}])
    for action, rules in edit.items():
        # In key order, a database writes each page of its index once.
        keyed = sorted((hash_text(rule.pattern), *rule) for rule in rules)
        for some in slices(keyed):
            rows = [dict(zip(("pattern_hash", *Rule._fields), row, strict=True)) for row in some]
            if action == "changed":
                remove(db, schema.rules, rows)
            if action != "removed":
                insert(db, schema.rules, rows)
            _copy_to_history(db, [key for key, *_ in some], version, action)
            if action == "removed":
                remove(db, schema.rules, rows)


def _copy_to_history(db: Connection, keys: list[str], version: int, action: Action) -> None:
    rules = select(schema.rules, literal(version), literal(action))
    columns = [*schema.rules.columns.keys(), "version", "action"]
    chosen = rules.where(schema.rules.c.pattern_hash.in_(keys))
    db.execute(schema.rule_history.insert().from_select(columns, chosen))


class RuleIndex:
    """Finds the rules for a URL as `landed.http` spells it, just as the dbt models do in SQL."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_pattern = also_as_landed({rule.pattern: rule for rule in rules})

    def __contains__(self, pattern: str) -> bool:
        return pattern in self._by_pattern

    def matching(self, url: str) -> Iterator[Rule]:
        """Every rule that matches, the winner first."""
        patterns = dict.fromkeys(map(str, covering(url)))
        return filter(None, map(self._by_pattern.get, patterns))

    def find(self, url: str) -> Rule | None:
        return next(self.matching(url), None)


def load_rule_index(catalog: Catalog) -> RuleIndex:
    with catalog.read() as db:
        return RuleIndex(load_rules(db))
