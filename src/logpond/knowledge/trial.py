"""Trying a template on one page, while writing it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from logpond.base.errors import InputError, LogpondError
from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.collecting.records import as_values
from logpond.knowledge.crawl.browser import Browser
from logpond.knowledge.crawl.crawler import Crawler, require_enabled
from logpond.knowledge.crawl.outcome import Outcome, Result
from logpond.knowledge.crawl.steps import Step
from logpond.knowledge.recognise.collection_spec import numbered
from logpond.knowledge.recognise.page import Page
from logpond.knowledge.recognise.templates import Template, Templates

# For a saved page that does not say where it came from.
NO_URL = "http://saved-page.invalid/"


def saved_page(path: Path, url: str | None, template: Template) -> Page:
    """With no `url`, links are resolved against the template's first pattern or URL."""
    return Page.parse(url or _first_url(template), read_saved(path))


def read_saved(path: Path, most: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Give a saved page, or a URL with its scheme."
        ) from None


def _first_url(template: Template) -> str:
    spec = template.spec
    typed = (next(numbered(url)) for url in spec.start_urls if isinstance(url, str))
    return next(typed, f"http://{spec.match[0].rstrip('*')}" if spec.match else NO_URL)


def rendered_page(url: str, settings: CrawlSettings, steps: Sequence[Step] = ()) -> Page:
    """As it is after the steps."""
    with Browser(Crawler([], settings), settings) as browser:
        *_, outcome = browser.render(url, steps)
    require_page(outcome)
    return Page.parse(outcome.final_url, outcome.body, outcome.charset)


def require_page(outcome: Outcome) -> None:
    if outcome.result is not Result.FETCHED:
        raise LogpondError(f"{outcome.url} gave no page ({outcome.result}): {outcome.detail}.")


def fetched_page(url: str, settings: CrawlSettings) -> Page:
    require_enabled(settings)
    require_page(outcome := Crawler([], settings).fetch(url))
    return Page.parse(outcome.final_url, outcome.body, outcome.charset)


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
        "records": [as_values(r.fields) for r in found.records if template.accepts(r.fields)],
    }
