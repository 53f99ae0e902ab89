"""The page on which a person labels the heaviest unlabelled URLs, and what its keys do."""

from collections import Counter
from typing import Any

from logpond.api.project import Project
from logpond.catalog.rules import load_rules
from logpond.knowledge.patterns import Pattern, covering
from logpond.knowledge.review import ReviewRow, unlabelled
from logpond.report import units
from logpond.report.markup import own_script, render
from logpond.report.masking import mask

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
