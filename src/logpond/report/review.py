"""The page on which a person labels the heaviest unlabelled URLs, and what its keys do."""

from collections import Counter
from typing import Any

from logpond.errors import InputError
from logpond.knowledge.patterns import Pattern, covering
from logpond.knowledge.review import ReviewRow, unlabelled
from logpond.knowledge.rule_base import (
    load_history,
    load_rules,
    make_rule,
    remove_rules,
    save_rules,
)
from logpond.project import Project
from logpond.report import units
from logpond.report.markup import own_script, render
from logpond.report.masking import mask

ORIGIN = "the review page"
DAYS, MOST_URLS = 7, 200


def render_review(project: Project, user: str, *, may_label: bool) -> str:
    rows = unlabelled(project, DAYS, MOST_URLS)
    with project.catalog.read() as db:
        counts = Counter(rule.category for rule in load_rules(db))
    counts.update(row.suggestion for row in rows if row.suggestion)
    return render(
        "review.html",
        [own_script("review.js")] if rows else [],
        connect="'self'",
        user=user,
        may_label=may_label,
        days=DAYS,
        queue=[_entry(row, may_label=may_label) for row in rows],
        categories=sorted(counts, key=lambda name: (-counts[name], name)),
    )


def add_label(project: Project, pattern: str, category: str, user: str) -> None:
    """Add a rule. One that someone else has made since the page was opened is left alone."""
    try:
        rule = make_rule(pattern, category)
    except ValueError as error:
        raise InputError(f"Not saved: {error}.") from None
    with project.catalog.read() as db:
        history = load_history(db, [rule.pattern], limit=1)
    if history and (last := history[0]).action != "removed" and last.rule != rule:
        raise InputError(
            f"Not saved: {last.changed_by} has labelled {rule.pattern} as {last.rule.category}. "
            "Reload the page."
        )
    save_rules(project.catalog, [rule], changed_by=user, origin=ORIGIN)


def undo_label(project: Project, pattern: str, user: str) -> None:
    """Remove a rule that `user` added on this page, unless it has been changed since."""
    with project.catalog.read() as db:
        history = load_history(db, [pattern], limit=1)
    if [(c.changed_by, c.origin, c.action) for c in history] != [(user, ORIGIN, "added")]:
        raise InputError(f"Not undone: the last change to {pattern} is not your label.")
    remove_rules(project.catalog, [pattern], changed_by=user, origin=ORIGIN)


def _entry(row: ReviewRow, *, may_label: bool) -> dict[str, Any]:
    """Writing a rule takes the whole URL. Those who only look see no phone numbers."""
    clean = str if may_label else mask
    patterns = list(dict.fromkeys(covering(row.url))) if may_label else []
    narrowest = {each.kind: str(each) for each in reversed(patterns) if _is_offered(each, row)}
    return {
        "url": clean(row.url),
        "title": clean(row.title or ""),
        "crawl": clean(row.crawl or ""),
        "suggestion": row.suggestion,
        "confidence": row.confidence and f"{row.confidence:.0%}",
        "bytes": row.total_bytes,
        "traffic": units.size(row.total_bytes),
        "requests": units.rounded(row.requests),
        "subscribers": units.rounded(row.subscribers),
        "patterns": [str(each) for each in patterns],
        "scopes": narrowest,
    }


def _is_offered(pattern: Pattern, row: ReviewRow) -> bool:
    """Of prefixes, only folders that the page is in. `host/*` would say what the domain does."""
    key = pattern.match_key
    return pattern.kind != "prefix" or (key.count("/") > 1 and row.pattern.startswith(key))
