"""Fetching a template's pages one after another, with the browser if it asks for that."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace

from logpond.base.errors import SettingsError
from logpond.knowledge.crawl.browser import Browser
from logpond.knowledge.crawl.crawler import Crawler
from logpond.knowledge.crawl.outcome import Outcome, Result, described
from logpond.knowledge.crawl.walls import wall_on
from logpond.knowledge.recognise.page import Page
from logpond.knowledge.recognise.templates import Extraction, Fields, Template


@dataclass(frozen=True)
class Reading:
    """A page and what a template found there, or else only the outcome that says why not."""

    outcome: Outcome
    page: Page | None = None
    found: Extraction | None = None


def read_outcome(outcome: Outcome, template: Template | None) -> Reading:
    """A page from which nothing is read may be a captcha or a login wall."""
    if outcome.result is not Result.FETCHED:
        return Reading(outcome)
    try:
        page = Page.parse(outcome.final_url, outcome.body, outcome.charset)
        found = template.extract(page) if template else None
        if not (found and found.records) and (wall := wall_on(page.document)):
            return Reading(replace(outcome, result=wall.result, detail=wall.detail))
    except SettingsError:
        raise
    except Exception as error:  # A page that breaks a parser costs only its own URL.
        return Reading(replace(outcome, result=Result.FAILED, detail=described(error)))
    return Reading(outcome, page, found)


@dataclass(frozen=True)
class Pages:
    crawler: Crawler
    browser: Browser

    def read(self, url: str, template: Template) -> Generator[Reading, None, None]:
        """One reading, or for a rendered list one after each round of its steps."""
        spec = template.spec
        if not spec.render:
            yield read_outcome(self.crawler.fetch(url), template)
            return
        with closing(self.browser.render(url, spec.steps)) as snapshots:
            for outcome in snapshots if spec.items else list(snapshots)[-1:]:
                yield read_outcome(outcome, template)

    def read_detail(self, url: str, template: Template) -> Fields | Outcome:
        """An item's other fields, or why its page gave none. The list's steps are not for it."""
        if template.spec.render:
            *_, outcome = self.browser.render(url)
        else:
            outcome = self.crawler.fetch(url)
        if outcome.result is not Result.FETCHED:
            return outcome
        page = Page.parse(outcome.final_url, outcome.body, outcome.charset)
        fields = template.detail_fields(page)
        # A wall has a heading too, so one field that is found proves nothing.
        if not all(fields.values()) and (wall := wall_on(page.document)):
            return replace(outcome, result=wall.result, detail=wall.detail)
        return fields
