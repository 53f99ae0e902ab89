"""Labels URLs in Python, just as the dbt models do in SQL."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from logpond.catalog.database import Catalog, counter
from logpond.knowledge.instance_base import instance_labels
from logpond.knowledge.patterns import covering
from logpond.knowledge.rule_base import LABELS, VERSION, Rule, load_rules


class UrlLabel(NamedTuple):
    """The columns that `marts.http_enriched` adds to a request."""

    category: str
    site: str | None
    topic: str | None
    author: str | None
    label_source: Literal["rule", "instance"]


class RuleIndex:
    """Finds the rules for a URL as `landed.http` spells it."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_pattern = {rule.pattern: rule for rule in rules}

    def matching(self, url: str) -> Iterator[Rule]:
        """Every rule that matches, the winner first."""
        patterns = dict.fromkeys(map(str, covering(url)))
        return filter(None, map(self._by_pattern.get, patterns))

    def find(self, url: str) -> Rule | None:
        return next(self.matching(url), None)


@dataclass(frozen=True)
class KnowledgeBase:
    """The rules and instances of one version."""

    version: int
    rules: RuleIndex
    instances: Mapping[str, UrlLabel]

    def label(self, url: str) -> UrlLabel | None:
        if rule := self.rules.find(url):
            return UrlLabel(rule.category, rule.site, rule.topic, rule.author, "rule")
        return self.instances.get(url)


def load_knowledge_base(catalog: Catalog) -> KnowledgeBase:
    with catalog.read() as db:
        instances = {
            row["url"]: UrlLabel._make((*(row[name] for name in LABELS), "instance"))
            for row in instance_labels(db)
        }
        return KnowledgeBase(counter(db, VERSION), RuleIndex(load_rules(db)), instances)


def load_rule_index(catalog: Catalog) -> RuleIndex:
    with catalog.read() as db:
        return RuleIndex(load_rules(db))


def current_version(catalog: Catalog) -> int:
    """Cheap enough to poll: load the knowledge base again when this changes."""
    with catalog.read() as db:
        return counter(db, VERSION)
