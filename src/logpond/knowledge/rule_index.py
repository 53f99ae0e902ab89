"""Matches URLs with rules in Python, just as the dbt models do in SQL."""

from collections.abc import Iterable, Iterator

from logpond.catalog.database import Catalog
from logpond.catalog.rules import Rule, load_rules
from logpond.knowledge.patterns import also_as_landed, covering


class RuleIndex:
    """Finds the rules for a URL as `landed.http` spells it."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_pattern = also_as_landed({rule.pattern: rule for rule in rules})

    def matching(self, url: str) -> Iterator[Rule]:
        """Every rule that matches, the winner first."""
        patterns = dict.fromkeys(map(str, covering(url)))
        return filter(None, map(self._by_pattern.get, patterns))

    def find(self, url: str) -> Rule | None:
        return next(self.matching(url), None)


def load_rule_index(catalog: Catalog) -> RuleIndex:
    with catalog.read() as db:
        return RuleIndex(load_rules(db))
