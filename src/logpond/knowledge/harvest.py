"""One crawl: fetches the seeds, reads each page with its template, and keeps the outcomes."""

import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain

from logpond.base.errors import SettingsError
from logpond.base.fingerprints import fingerprint
from logpond.base.progress import SILENT, Progress
from logpond.catalog.database import HasCatalog, mark, set_mark
from logpond.catalog.leases import lease
from logpond.config.knowledge import CrawlSettings
from logpond.config.project import HasSettings
from logpond.knowledge import visits
from logpond.knowledge.crawl.crawler import Crawler
from logpond.knowledge.crawl.network import Resolver, system_resolver
from logpond.knowledge.crawl.outcome import Outcome, Result, described
from logpond.knowledge.instance_base import Instance, expire_instances, save_instances
from logpond.knowledge.recognise.page import Page, page_text, page_title
from logpond.knowledge.recognise.templates import Extraction, LinkLimits, Templates
from logpond.knowledge.rule_base import load_rule_index
from logpond.knowledge.seeds import seeds
from logpond.knowledge.visits import Visit
from logpond.warehouse.engine import HasWarehouse

# Two crawls at once would each keep to a host's rate, and together break it.
LEASE = "the crawler"
# A killed crawl repeats no more than this much of its work.
SAVE_EVERY_SECONDS = 2.0
# The classifier reads no further.
_LONGEST_TEXT = 8_000
# The mark that says which settings the address guard last had.
_GUARD = "crawl_guard"


@dataclass
class Harvest:
    results: Counter[str] = field(default_factory=Counter)
    by_template: int = 0
    expired: int = 0

    def __str__(self) -> str:
        results = ", ".join(f"{count:,} {name}" for name, count in self.results.most_common())
        tried = f"Tried {self.results.total():,} URL(s): {results}" if results else "No URL is due"
        return (
            f"{tried}. Templates labelled {self.by_template:,}; "
            f"{self.expired:,} old label(s) expired."
        )


def require_enabled(settings: CrawlSettings) -> None:
    if not settings.enabled:
        raise SettingsError(
            "Crawling is off, so nothing was fetched. See what it would fetch with "
            "`logpond crawl --dry-run`, then set `crawl: {enabled: true}` in logpond.yml."
        )


def load_templates(project: HasSettings) -> Templates:
    return Templates.load(project.root / project.settings.recognise.templates)


def harvest(
    project: HasWarehouse,
    settings: CrawlSettings,
    *,
    resolver: Resolver = system_resolver,
    progress: Progress = SILENT,
) -> Harvest:
    """Forget what has expired, and crawl what is due. A crawl that was stopped carries on."""
    require_enabled(settings)
    templates = load_templates(project)
    with lease(project.catalog, LEASE), progress.step("Crawling") as advance:
        report = Harvest(expired=_expire(project))
        _reconsider_refusals(project, settings)
        reader = _Reader(project, settings, templates, resolver)
        with closing(_Notebook(project)) as notebook, closing(iter(reader.crawler)) as outcomes:
            for outcome in outcomes:
                visit, instance = reader.read(outcome)
                notebook.add(visit, instance)
                report.results[visit.result] += 1
                report.by_template += instance is not None
                advance(1)
    return report


def _expire(project: HasCatalog) -> int:
    now = time.time()
    cutoff = now - project.settings.recognise.expire_after.total_seconds()
    with project.catalog.write() as db:
        visits.expire_visits(db, cutoff, now)
        return expire_instances(db, cutoff)


def _reconsider_refusals(project: HasCatalog, settings: CrawlSettings) -> None:
    """Someone who has just allowed a network should not wait for `retry_dead`."""
    guard = fingerprint(settings.allow_networks, bool(settings.proxy), settings.proxy_resolves)
    with project.catalog.write() as db:
        if mark(db, _GUARD) != guard:
            visits.forget_refusals(db)
            set_mark(db, _GUARD, guard)


class _Reader:
    """Starts a crawl, and turns its outcomes into what the catalog keeps."""

    def __init__(
        self,
        project: HasWarehouse,
        settings: CrawlSettings,
        templates: Templates,
        resolver: Resolver,
    ) -> None:
        self._templates, self._links = templates, LinkLimits()
        self._rules = load_rule_index(project.catalog)
        self._rests = project.settings.recognise.expire_after, settings.retry_dead
        with project.catalog.read() as db:
            self._resting = visits.resting_urls(db, time.time())
            self._failures = visits.failure_counts(db)
            used = visits.templates_used(db)
        # HTML is not kept, so a new or fixed template needs its pages again.
        outdated = (url for url, final_url, then in used if self._fingerprint(final_url) != then)
        with closing(seeds(project, settings, self._resting)) as due:
            self.crawler = Crawler(chain(due, outdated), settings, resolver)

    def read(self, outcome: Outcome) -> tuple[Visit, Instance | None]:
        visit = self._visit(outcome)
        if outcome.result is not Result.FETCHED:
            return visit, None
        try:
            return self._read_page(outcome, visit)
        except SettingsError:
            raise
        except Exception as error:  # A page that breaks a parser costs only its own URL.
            return self._visit(
                replace(outcome, result=Result.FAILED, detail=described(error))
            ), None

    def _read_page(self, outcome: Outcome, visit: Visit) -> tuple[Visit, Instance | None]:
        page = Page.parse(outcome.final_url, outcome.body, outcome.charset)
        visit = replace(visit, template=self._fingerprint(page.url), title=page_title(page))
        instance = None
        if template := self._templates.find(page.url):
            found = template.extract(page)
            self._follow(outcome, found)
            instance = _instance(visit, found)
        # The text is for the classifier to label, or to learn from.
        if instance is None or self._rules.find(outcome.url):
            visit = replace(visit, text=page_text(page).text[:_LONGEST_TEXT] or None)
        return visit, instance

    def _visit(self, outcome: Outcome) -> Visit:
        failures = self._failures.get(outcome.url, 0) + 1 if outcome.result.transient else 0
        now, rest = time.time(), visits.rest_after(outcome, failures, *self._rests)
        return Visit(
            url=outcome.url,
            final_url=outcome.final_url,
            result=outcome.result.value,
            detail=outcome.detail,
            crawled_at=now,
            due_at=now + rest.total_seconds(),
            failures=failures,
        )

    def _follow(self, outcome: Outcome, found: Extraction) -> None:
        def add(link: str) -> bool:
            return link not in self._resting and self.crawler.follow(link, outcome)

        self._links.follow(outcome.seed, found, add)

    def _fingerprint(self, url: str) -> str | None:
        template = self._templates.find(url)
        return template.fingerprint if template else None


def _instance(visit: Visit, found: Extraction) -> Instance | None:
    if found.label is None:
        return None
    return Instance(
        url=visit.url,
        **vars(found.label),
        method="template",
        recogniser=found.template.path.name,
        confidence=1.0,
        extra=found.extra,
        crawled_at=visit.crawled_at,
    )


class _Notebook:
    """Saves outcomes a few seconds' worth at a time."""

    def __init__(self, project: HasCatalog) -> None:
        self._catalog = project.catalog
        self._visits: dict[str, Visit] = {}
        self._instances: dict[str, Instance | None] = {}
        self._saved_at = time.monotonic()

    def add(self, visit: Visit, instance: Instance | None) -> None:
        self._visits[visit.url] = visit
        # A URL that gave no page this time keeps its label until that expires.
        if visit.result == Result.FETCHED:
            self._instances[visit.url] = instance
        if time.monotonic() - self._saved_at >= SAVE_EVERY_SECONDS:
            self._save()

    def close(self) -> None:
        self._save()

    def _save(self) -> None:
        with self._catalog.write() as db:
            visits.save_visits(db, self._visits.values())
            save_instances(db, self._instances)
        self._visits, self._instances, self._saved_at = {}, {}, time.monotonic()
