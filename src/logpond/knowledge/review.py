"""The URLs that most need a person's label."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from logpond.knowledge.labels_now import LabelsNow, Row
from logpond.knowledge.patterns import can_be_written, covering
from logpond.knowledge.queries import ask
from logpond.knowledge.visits import Visit, load_visits
from logpond.warehouse.engine import HasWarehouse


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


@dataclass(frozen=True)
class UrlQueue:
    rows: list[ReviewRow] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """URLs that no rule can name, since their host is none."""


def unlabelled(project: HasWarehouse, days: int = 7, limit: int = 200) -> list[ReviewRow]:
    """The heaviest URLs of the latest `days` published days that still have no label."""
    return url_queue(project, days, limit, LabelsNow(project)).rows


def url_queue(project: HasWarehouse, days: int, limit: int, labels: LabelsNow) -> UrlQueue:
    found: dict[str, Row] = {}
    left_out = []
    with ask(project, "unlabelled", days) as queue:
        for row in (row for row, source in labels.with_sources(queue) if not source):
            if (pattern := next(rules_for(row["url"]), None)) is None:
                left_out.append(row["url"])
                continue
            # A page's http and https URLs take one rule.
            found.setdefault(pattern, row)
            if len(found) == limit:
                break
    with project.catalog.read() as db:
        visits = load_visits(db, [row["url"] for row in found.values()])
    rows = [
        ReviewRow(**row, pattern=pattern, **_findings(visits.get(row["url"])))
        for pattern, row in found.items()
    ]
    return UrlQueue(rows, left_out)


def rules_for(url: str) -> Iterator[str]:
    """The patterns that a person could write for a URL, narrowest first.

    A page with a `*` in its path has none of its own. None is wider than the URL's host.
    """
    for pattern in covering(url):
        if can_be_written(str(pattern), pattern):
            yield str(pattern)
        if pattern.kind == "domain":
            return


def _findings(visit: Visit | None) -> dict[str, Any]:
    return {
        "suggestion": visit and visit.suggestion,
        "confidence": visit and visit.confidence and round(visit.confidence, 2),
        "title": visit and visit.title,
        "crawl": visit and visit.summary,
    }
