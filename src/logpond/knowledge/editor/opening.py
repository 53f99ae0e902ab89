"""Getting a page to work on: from its site, or from a saved file."""

import re
import threading
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from logpond.base.errors import InputError
from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.browser import Browser
from logpond.knowledge.crawl.crawler import Crawler, require_enabled
from logpond.knowledge.crawl.outcome import Outcome, Result
from logpond.knowledge.crawl.request import Request
from logpond.knowledge.crawl.steps import Step
from logpond.knowledge.crawl.walls import wall_on
from logpond.knowledge.recognise.page import Page, decoded
from logpond.knowledge.recognise.templates import absolute, split_url
from logpond.knowledge.trial import NO_URL, require_page

LARGEST_FILE = 8 * 1024**2

_MOST_STYLE_SHEETS = 4
_MOST_ROUNDS = 3
_CRAWLER_LASTS_SECONDS = 300
_WEB_URL = re.compile(r"https?://[^/\s]", re.IGNORECASE)
# Browsers put it at the top of a page that they save.
_SAVED_FROM = re.compile(rb"<!--\s*saved from url=\(\d+\)([!-~]+)")
_OWN_URLS = "//base/@href | //link[@rel='canonical']/@href | //meta[@property='og:url']/@content"
_STYLE_SHEETS = "//link[contains(@rel, 'stylesheet')][not(@media='print')]/@href"


@dataclass(frozen=True)
class Source:
    """A page as text. The editor's browser keeps it, so that any worker can answer a request."""

    url: str
    html: str

    def parse(self) -> Page:
        return Page.parse(self.url, self.html.encode(errors="replace"), "utf-8")


def saved_source(body: bytes, url: str | None = None) -> Source:
    """With no `url`, it is where the page says that it came from, or where its links all lead."""
    if len(body) > LARGEST_FILE:
        raise InputError(f"The page is over {LARGEST_FILE // 1024**2} MB. Save it as HTML only.")
    if body.startswith((b"From: <Saved by", b"MIME-Version:", b"bplist")):
        raise InputError("This is a web archive. Save the page again, as 'Webpage, HTML Only'.")
    if not url:
        document = Page.parse(NO_URL, body).document
        said = [each.decode() for each in _SAVED_FROM.findall(body[:1024])]
        said += document.xpath(_OWN_URLS)
        url = next((each.strip() for each in said if _WEB_URL.match(each.strip())), None)
        url = url or _home_of(document.xpath("//a/@href"))
    return Source(url, decoded(url, body))


def _home_of(links: Sequence[str]) -> str:
    """Some browsers make every link absolute when they save a page."""
    homes = Counter(absolute(link, "/") if _WEB_URL.match(link) else NO_URL for link in links)
    return max(homes, key=homes.__getitem__, default=NO_URL) or NO_URL


class Fetcher:
    """Keeps one crawler for a while, so that a host's pace holds from one click to the next."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: tuple[CrawlSettings, float, Crawler] | None = None

    def fetch(
        self, url: str, settings: CrawlSettings, steps: Sequence[Step] | None = None
    ) -> Source:
        """With `steps`, even none, the page is rendered. A few rounds of a repeat show enough."""
        require_enabled(settings)
        url = url.strip() if "://" in url else f"https://{url.strip()}"
        crawler = self._crawler(settings)
        outcome = crawler.fetch(url) if steps is None else _render(url, crawler, settings, steps)
        if outcome.result.transient:
            self._kept = None
        require_page(outcome)
        text = decoded(outcome.final_url, outcome.body, outcome.charset)
        source = Source(outcome.final_url, text)
        if wall := wall_on(source.parse().document):
            raise InputError(
                f"{url} gave no page ({wall.result}): {wall.detail}. "
                "Logpond does not get round a captcha or a login."
            )
        return source

    def style_sheets(self, page: Page, settings: CrawlSettings) -> list[str]:
        """The first few. One that cannot be had only makes the page plainer."""
        if not settings.enabled or page.url == NO_URL:
            return []
        links = (absolute(page.url, href) for href in page.document.xpath(_STYLE_SHEETS))
        wanted = [link for link in links if split_url(link).hostname][:_MOST_STYLE_SHEETS]
        crawler, request = self._crawler(settings), Request((("accept", "text/css"),))
        replies = (crawler.request(link, request) for link in wanted)
        return [each.body.decode(errors="replace") for each in replies if each.status == 200]

    def _crawler(self, settings: CrawlSettings) -> Crawler:
        with self._lock:
            kept, now = self._kept, time.monotonic()
            if not kept or kept[0] != settings or kept[1] < now:
                lasts = min(_CRAWLER_LASTS_SECONDS, settings.max_time.total_seconds() / 2)
                kept = self._kept = settings, now + lasts, Crawler([], settings)
            return kept[2]


def _render(url: str, crawler: Crawler, settings: CrawlSettings, steps: Sequence[Step]) -> Outcome:
    with Browser(crawler, settings) as browser:
        for number, outcome in enumerate(browser.render(url, steps)):
            if number == _MOST_ROUNDS or outcome.result is not Result.FETCHED:
                break
    return outcome
