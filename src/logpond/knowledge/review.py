"""The URLs that most need a person's label."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from logpond.base.errors import InputError
from logpond.catalog.database import HasCatalog
from logpond.knowledge import rule_base
from logpond.knowledge.instance_base import load_instances
from logpond.knowledge.patterns import parse_pattern
from logpond.knowledge.queries import ask
from logpond.knowledge.visits import Visit, load_visits
from logpond.warehouse.engine import HasWarehouse

_URLS_PER_LOOKUP = 1000


@dataclass(frozen=True)
class ReviewRow:
    """An unlabelled URL. `url` and `title` are other people's text: show them only as text."""

    url: str
    pattern: str
    """The narrowest rule that would label it."""
    suggestion: str | None
    """The classifier's guess, which it was not sure enough of."""
    confidence: float | None
    title: str | None
    crawl: str | None
    """How its last crawl ended, if there was one."""
    requests: int
    subscribers: int
    """On the day that had most."""
    total_bytes: int


def unlabelled(project: HasWarehouse, days: int = 7, limit: int = 200) -> list[ReviewRow]:
    """The heaviest URLs of the latest `days` published days that still have no label."""
    rows: dict[str, ReviewRow] = {}
    with ask(project, "unlabelled", days) as queue:
        for row in _still_open(project, queue):
            # A page's http and https URLs take one rule.
            rows.setdefault(row.pattern, row)
            if len(rows) == limit:
                break
    return list(rows.values())


def _still_open(project: HasCatalog, queue: Iterator[dict[str, Any]]) -> Iterator[ReviewRow]:
    """Rules and instances from after a day was built have answered some of its queue already."""
    rules = rule_base.load_rule_index(project.catalog)
    while some := {row["url"]: row for row in islice(queue, _URLS_PER_LOOKUP)}:
        with project.catalog.read() as db:
            instances, visits = load_instances(db, some), load_visits(db, some)
        for url, row in some.items():
            if url not in instances and not rules.find(url) and (pattern := _page_pattern(url)):
                yield ReviewRow(**row, pattern=pattern, **_findings(visits.get(url)))


def _page_pattern(url: str) -> str | None:
    """A URL that no page pattern can spell is left to a broader rule."""
    try:
        pattern = parse_pattern(url)
    except ValueError:
        return None
    return str(pattern) if pattern.kind == "page" else None


def _findings(visit: Visit | None) -> dict[str, Any]:
    return {
        "suggestion": visit and visit.suggestion,
        "confidence": visit and visit.confidence and round(visit.confidence, 2),
        "title": visit and visit.title,
        "crawl": visit and visit.summary,
    }


ORIGIN = "the review page"


def add_label(project: HasCatalog, pattern: str, category: str, user: str) -> None:
    """Add a rule. One that someone else has made since the page was opened is left alone."""
    try:
        rule = rule_base.make_rule(pattern, category)
    except ValueError as error:
        raise InputError(f"Not saved: {error}.") from None
    with project.catalog.read() as db:
        history = rule_base.load_history(db, [rule.pattern], limit=1)
    if history and (last := history[0]).action != "removed" and last.rule != rule:
        raise InputError(
            f"Not saved: {last.changed_by} has labelled {rule.pattern} as {last.rule.category}. "
            "Reload the page."
        )
    rule_base.save_rules(project.catalog, [rule], changed_by=user, origin=ORIGIN)


def undo_label(project: HasCatalog, pattern: str, user: str) -> None:
    """Remove a rule that `user` added on this page, unless it has been changed since."""
    with project.catalog.read() as db:
        history = rule_base.load_history(db, [pattern], limit=1)
    if [(c.changed_by, c.origin, c.action) for c in history] != [(user, ORIGIN, "added")]:
        raise InputError(f"Not undone: the last change to {pattern} is not your label.")
    rule_base.remove_rules(project.catalog, [pattern], changed_by=user, origin=ORIGIN)
