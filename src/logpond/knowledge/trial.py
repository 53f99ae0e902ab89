"""Trying a template on one page, while writing it."""

from pathlib import Path
from typing import Any

from logpond.base.errors import InputError, LogpondError
from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.crawler import Crawler
from logpond.knowledge.crawl.outcome import Result
from logpond.knowledge.harvest import require_enabled
from logpond.knowledge.recognise.page import Page
from logpond.knowledge.recognise.templates import Template, Templates


def saved_page(path: Path, url: str | None, template: Template) -> Page:
    """With no `url`, links are resolved against the template's first pattern."""
    try:
        return Page.parse(url or f"http://{template.spec.match[0].rstrip('*')}", path.read_bytes())
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Give a saved page, or a URL with its scheme."
        ) from None


def fetched_page(url: str, settings: CrawlSettings) -> Page:
    require_enabled(settings)
    for outcome in Crawler([url], settings):
        if outcome.result is not Result.FETCHED:
            raise LogpondError(f"{url} gave no page ({outcome.result}): {outcome.detail}.")
        return Page.parse(outcome.final_url, outcome.body, outcome.charset)
    raise LogpondError(f"{url} was not reached in time. Raise crawl.max_time.")


def findings(template: Template, page: Page) -> dict[str, Any]:
    found = template.extract(page)
    return {
        "url": page.url,
        "matches": Templates([template]).find(page.url) is not None,
        "label": found.label and vars(found.label),
        "extra": found.extra,
        "missing": found.missing,
        "next_page": found.next_page,
        "details": found.details,
    }
