"""One crawl: fetches the seeds, reads each page with its template, and keeps the outcomes."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, filterfalse

from logpond.base.fingerprints import fingerprint
from logpond.base.progress import SILENT, Progress
from logpond.catalog.database import HasCatalog, mark, set_mark
from logpond.catalog.leases import lease
from logpond.config.knowledge import CrawlSettings
from logpond.config.project import HasSettings
from logpond.knowledge import visits
from logpond.knowledge.collecting.collector import Collector
from logpond.knowledge.collecting.keeper import StopError
from logpond.knowledge.collecting.mart import publish_records
from logpond.knowledge.collecting.paging import Pages, read_outcome
from logpond.knowledge.crawl.browser import Browser
from logpond.knowledge.crawl.crawler import Crawler, require_enabled
from logpond.knowledge.crawl.network import Resolver, system_resolver
from logpond.knowledge.crawl.outcome import Outcome, Result, described
from logpond.knowledge.instance_base import Instance, expire_instances, forget_items
from logpond.knowledge.notebook import Notebook
from logpond.knowledge.recognise.page import Page, page_text, page_title
from logpond.knowledge.recognise.templates import Extraction, LinkLimits, Template, Templates
from logpond.knowledge.rule_base import load_rule_index
from logpond.knowledge.seeds import seeds
from logpond.knowledge.visits import Visit
from logpond.warehouse.engine import HasWarehouse

# Two crawls at once would each keep to a host's rate, and together break it.
LEASE = "the crawler"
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
        report = Harvest(expired=_expire(project, templates))
        _reconsider_refusals(project, settings)

        def count(visit: Visit, is_labelled: bool) -> None:
            report.results[visit.result] += 1
            report.by_template += is_labelled
            advance(1)

        with closing(Notebook(project)) as notebook:
            _Crawl(project, settings, templates, resolver, notebook, count).run()
    publish_records(project)
    return report


def _expire(project: HasCatalog, templates: Templates) -> int:
    now = time.time()
    cutoff = now - project.settings.recognise.expire_after.total_seconds()
    with project.catalog.write() as db:
        visits.expire_visits(db, cutoff, now)
        return expire_instances(db, cutoff) + forget_items(db, [t.path.name for t in templates])


def _reconsider_refusals(project: HasCatalog, settings: CrawlSettings) -> None:
    """Someone who has just allowed a network should not wait for `retry_dead`."""
    guard = fingerprint(settings.allow_networks, bool(settings.proxy), settings.proxy_resolves)
    with project.catalog.write() as db:
        if mark(db, _GUARD) != guard:
            visits.forget_refusals(db)
            set_mark(db, _GUARD, guard)


class _Crawl:
    """Fetches the seeds, and turns their outcomes into what the catalog keeps."""

    def __init__(
        self,
        project: HasWarehouse,
        settings: CrawlSettings,
        templates: Templates,
        resolver: Resolver,
        notebook: Notebook,
        on_visit: Callable[[Visit, bool], None],
    ) -> None:
        self._templates, self._notebook, self._on_visit = templates, notebook, on_visit
        self._links, self._rules = LinkLimits(), load_rule_index(project.catalog)
        self._rests = project.settings.recognise.expire_after, settings.retry_dead
        # Lists and rendered pages are read one after another, when the others are done.
        self._for_later: dict[str, Template] = {}
        self._most_for_later = settings.max_pages
        with project.catalog.read() as db:
            self._resting = visits.resting_urls(db, time.time())
            self._failures = visits.failure_counts(db)
            used = visits.templates_used(db)
        # HTML is not kept, so a new or fixed template needs its pages again.
        outdated = (url for url, final_url, then in used if self._fingerprint(final_url) != then)
        with closing(seeds(project, settings, self._resting)) as due:
            urls = filterfalse(self._is_for_later, chain(due, outdated))
            self._crawler = Crawler(urls, settings, resolver)
        self._browser = Browser(self._crawler, settings)
        pages = Pages(self._crawler, self._browser)
        self._collector = Collector(project, templates, pages, notebook, on_visit)

    def run(self) -> None:
        with closing(iter(self._crawler)) as outcomes:
            for outcome in outcomes:
                visit, instance = self._read(outcome)
                self._notebook.add(visit, instance)
                self._on_visit(visit, instance is not None)
        with self._browser:
            for url, template in self._for_later.items():
                self._collector.read_logged(template, url)

    def _is_for_later(self, url: str) -> bool:
        if not ((template := self._templates.find(url)) and template.is_for_the_collector):
            return False
        if len(self._for_later) < self._most_for_later:
            self._for_later[url] = template
        return True

    def _read(self, outcome: Outcome) -> tuple[Visit, Instance | None]:
        template = self._templates.find(outcome.final_url)
        reading = read_outcome(outcome, template)
        visit = self._visit(reading.outcome)
        if reading.page is None:
            return visit, None
        try:
            return self._read_page(reading.page, reading.found, outcome, visit)
        except Exception as error:  # A page that breaks a parser costs only its own URL.
            failed = replace(outcome, result=Result.FAILED, detail=described(error))
            return self._visit(failed), None

    def _read_page(
        self, page: Page, found: Extraction | None, outcome: Outcome, visit: Visit
    ) -> tuple[Visit, Instance | None]:
        visit = replace(visit, template=self._fingerprint(page.url), title=page_title(page))
        instance = self._use(found, outcome) if found else None
        # The text is for the classifier to label, or to learn from.
        if instance is None or self._rules.find(outcome.url):
            visit = replace(visit, text=page_text(page).text[:_LONGEST_TEXT] or None)
        return visit, instance

    def _use(self, found: Extraction, outcome: Outcome) -> Instance | None:
        if found.template.is_for_the_collector:  # A redirect has led to such a page.
            self._is_for_later(outcome.final_url)
            return None
        self._follow(outcome, found)
        keeper = self._collector.keeper(found.template)
        keeper.run.note_page(is_empty=found.is_empty)
        for record in found.records:
            with suppress(StopError):
                keeper.keep(outcome.final_url, record)
        return keeper.instance(outcome.url, found.label, found.extra) if found.label else None

    def _visit(self, outcome: Outcome) -> Visit:
        return visits.visit_after(outcome, self._failures.get(outcome.url, 0), *self._rests)

    def _follow(self, outcome: Outcome, found: Extraction) -> None:
        def add(link: str) -> bool:
            is_due = link not in self._resting
            return is_due and (self._is_for_later(link) or self._crawler.follow(link, outcome))

        self._links.follow(outcome.seed, found, add)

    def _fingerprint(self, url: str) -> str | None:
        template = self._templates.find(url)
        return template.fingerprint if template else None
