"""The last outcome of each URL that was crawled, and when it may be tried again."""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection, select

from logpond.catalog.database import put
from logpond.knowledge.crawl.outcome import Outcome, Result
from logpond.knowledge.instance_base import rows_by_url, url_key
from logpond.knowledge.schema import visits

# Under a day, so that the next daily crawl tries again even if it starts a little earlier.
FIRST_RETRY = timedelta(hours=20)
_MOST_DOUBLINGS = 10


@dataclass(frozen=True)
class Visit:
    url: str
    final_url: str
    result: str
    detail: str
    crawled_at: float
    due_at: float
    failures: int = 0
    """Crawls in a row that ended in a failure that may pass."""
    template: str | None = None
    """The fingerprint of the template that the page was read with."""
    title: str | None = None
    text: str | None = None
    """What the classifier reads. None if there was no page, or a template alone labelled it."""
    classified_with: str | None = None
    suggestion: str | None = None
    confidence: float | None = None

    @property
    def summary(self) -> str:
        return f"{self.result}: {self.detail}" if self.detail else self.result


def rest_after(outcome: Outcome, failures: int, alive: timedelta, dead: timedelta) -> timedelta:
    """How long to leave a URL alone. `failures` includes this one."""
    if outcome.result is Result.FETCHED:
        return alive
    if not outcome.result.transient:
        return dead
    backoff: timedelta = FIRST_RETRY * 2 ** min(failures - 1, _MOST_DOUBLINGS)
    return max(min(backoff, dead), outcome.retry_after or timedelta(0))


def visit_after(
    outcome: Outcome, earlier_failures: int, alive: timedelta, dead: timedelta
) -> Visit:
    """What is remembered of an outcome that has just come."""
    failures = earlier_failures + 1 if outcome.result.transient else 0
    now, rest = time.time(), rest_after(outcome, failures, alive, dead)
    return Visit(
        url=outcome.url,
        final_url=outcome.final_url,
        result=outcome.result.value,
        detail=outcome.detail,
        crawled_at=now,
        due_at=now + rest.total_seconds(),
        failures=failures,
    )


def load_visits(db: Connection, urls: Collection[str]) -> dict[str, Visit]:
    return {row["url"]: Visit(**row) for row in rows_by_url(db, visits, urls)}


def save_visits(db: Connection, made: Iterable[Visit]) -> None:
    put(db, visits, [vars(visit) | url_key(visit.url) for visit in made])


def resting_urls(db: Connection, now: float) -> set[str]:
    """The URLs that are not to be tried yet."""
    return set(db.scalars(select(visits.c.url).where(visits.c.due_at > now)))


def failure_counts(db: Connection) -> dict[str, int]:
    failing = select(visits.c.url, visits.c.failures).where(visits.c.failures > 0)
    return {row.url: row.failures for row in db.execute(failing)}


def templates_used(db: Connection) -> list[tuple[str, str, str | None]]:
    """Each fetched page's URL, final URL and template."""
    query = select(visits.c.url, visits.c.final_url, visits.c.template)
    fetched = db.execute(query.where(visits.c.result == Result.FETCHED.value))
    return [(row.url, row.final_url, row.template) for row in fetched]


def urls_with_text(db: Connection, unless_classified_with: str | None = None) -> list[str]:
    query = select(visits.c.url).where(visits.c.text.is_not(None))
    if unless_classified_with:
        query = query.where(visits.c.classified_with.is_distinct_from(unless_classified_with))
    return list(db.scalars(query))


def expire_visits(db: Connection, crawled_before: float, now: float) -> None:
    """A dead URL is remembered until its rest is over, even if that takes longer."""
    is_over = (visits.c.result == Result.FETCHED.value) | (visits.c.due_at <= now)
    db.execute(visits.delete().where(visits.c.crawled_at < crawled_before, is_over))


def forget_refusals(db: Connection) -> None:
    db.execute(visits.delete().where(visits.c.result == Result.REFUSED.value))
