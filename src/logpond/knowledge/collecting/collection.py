"""Running templates from their start URLs."""

from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path

from logpond.base.errors import SettingsError
from logpond.base.progress import SILENT, Progress
from logpond.catalog.database import HasCatalog
from logpond.catalog.leases import lease
from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.collecting.collector import Collector
from logpond.knowledge.collecting.mart import publish_records, require_own_name
from logpond.knowledge.collecting.paging import Pages
from logpond.knowledge.collecting.records import delete_records
from logpond.knowledge.collecting.runs import Run
from logpond.knowledge.collecting.start_urls import start_urls
from logpond.knowledge.crawl.browser import Browser
from logpond.knowledge.crawl.crawler import Crawler, require_enabled
from logpond.knowledge.crawl.network import Resolver, system_resolver
from logpond.knowledge.harvest import LEASE
from logpond.knowledge.instance_base import forget_items_from
from logpond.knowledge.notebook import Notebook
from logpond.knowledge.recognise.template_folder import SUFFIXES, template_files, templates_folder
from logpond.knowledge.recognise.templates import Template, Templates
from logpond.knowledge.visits import load_visits
from logpond.warehouse.engine import HasWarehouse


def collect(
    project: HasWarehouse,
    settings: CrawlSettings,
    files: Collection[Path],
    *,
    resolver: Resolver = system_resolver,
    progress: Progress = SILENT,
) -> list[Run]:
    """Run these templates within one budget, and publish their records."""
    require_enabled(settings)
    chosen = list(map(Template.load, files))
    templates = Templates([*chosen, *_others(project, files)])
    if unstarted := [each.path for each in chosen if not each.spec.start_urls]:
        raise SettingsError(
            f"{unstarted[0]} has no 'start_urls'. Add the first page to collect, or let "
            "`logpond crawl` use the template on the URLs in the logs."
        )
    starts = [start_urls(each, templates_folder(project)) for each in chosen]
    crawler = Crawler([], settings, resolver)
    with (
        lease(project.catalog, LEASE),
        progress.step("Collecting") as advance,
        closing(Notebook(project)) as notebook,
        Browser(crawler, settings) as browser,
    ):
        pages = Pages(crawler, browser)
        collector = Collector(project, templates, pages, notebook, lambda *_: advance(1))
        for template, urls in zip(chosen, starts, strict=True):
            collector.collect(template, _in_turns(project, settings, urls))
    publish_records(project)
    require_own_name(project)
    return list(notebook.runs.values())


def discard_records(project: HasWarehouse, name: str) -> int:
    """Delete a template's records and its items' labels. Its own file may be gone already."""
    with lease(project.catalog, LEASE), project.catalog.write() as db:
        for suffix in SUFFIXES:
            forget_items_from(db, Path(name).name + suffix)
        deleted = delete_records(db, name)
    publish_records(project)
    return deleted


def _others(project: HasCatalog, files: Collection[Path]) -> Iterator[Template]:
    """They may read pages that these link to. One that is broken stops only itself."""
    for file in template_files(project).values():
        if file not in files:
            with suppress(SettingsError):
                yield Template.load(file)


def _in_turns(project: HasCatalog, settings: CrawlSettings, urls: list[str]) -> list[str]:
    """If one run cannot reach them all, those that have waited longest come first."""
    if len(urls) <= min(settings.max_pages, settings.max_pages_per_host):
        return urls
    with project.catalog.read() as db:
        visits = load_visits(db, urls)
    return sorted(urls, key=lambda url: visits[url].crawled_at if url in visits else 0)
