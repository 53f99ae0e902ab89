"""Answers a rendered page's requests, by having the crawler make them."""

import asyncio
import base64
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

import httpx
from playwright.async_api import Error, Page, Route
from playwright.async_api import Request as PageRequest

from logpond.knowledge.crawl.crawler import Crawler
from logpond.knowledge.crawl.guard import RefusedError, check_url
from logpond.knowledge.crawl.outcome import Outcome, Reply, Result, outcome_of
from logpond.knowledge.crawl.replies import is_html
from logpond.knowledge.crawl.request import Request, site_of

MOST_REQUESTS = 100
"""While a page loads, and again for each step."""
_LARGEST_POST = 64 * 1024
_CACHE_SIZE = 64 * 1024 * 1024

_CACHED = ("script", "stylesheet")
_DATA = ("xhr", "fetch")
_NEVER_FETCHED = ("media", "font", "texttrack", "manifest", "eventsource")
_SENT_HEADERS = ("accept", "content-type", "origin", "x-requested-with")
_PASSED_HEADERS = re.compile(r"content-type|x-content-type-options|access-control-.*")
_ALLOW_ORIGIN = "access-control-allow-origin"
_CACHE_BUSTER = re.compile(r"\b(1\d{9}|1\d{12}|0\.\d{8,})\b")
# An image that failed would have many pages replace its address with a placeholder's.
_BLANK_GIF = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")


class Cache:
    """Scripts and style sheets by URL. The oldest make room for new ones."""

    def __init__(self) -> None:
        self._outcomes: dict[str, Outcome] = {}
        self._size = 0

    def get(self, url: str) -> Outcome | None:
        return self._outcomes.get(url)

    def add(self, outcome: Outcome) -> None:
        if outcome.result is not Result.FETCHED or outcome.url in self._outcomes:
            return
        self._outcomes[outcome.url] = outcome
        self._size += len(outcome.body)
        while self._size > _CACHE_SIZE:
            self._size -= len(self._outcomes.pop(next(iter(self._outcomes))).body)


class Relay:
    """The requests of one page, its frames and its workers."""

    def __init__(self, crawler: Crawler, cache: Cache, page: Page, document: Outcome) -> None:
        self._crawler, self._cache, self._page = crawler, cache, page
        self._site = site_of(httpx.URL(document.final_url))
        self._documents = {document.final_url: _as_final(document)}
        self._asked: Counter[tuple[str, bytes | None]] = Counter()
        self._requests_left = MOST_REQUESTS
        self._turn, self._polling = asyncio.Lock(), asyncio.Lock()
        self._running = asyncio.Event()
        self._running.set()
        self._is_closed = False
        self.pending = 0
        """The requests that are worth waiting for."""
        self.activity = 0
        """Grows whenever one of those ends."""
        self.failure: Reply | None = None
        """What has made it pointless to go on."""
        self.missed: Reply | None = None
        """The latest script or data of the page's own site that it did not get."""

    def begin_step(self) -> None:
        self._asked.clear()
        self._requests_left = MOST_REQUESTS

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Hold requests back, so that a page that nobody is reading spends no budget."""
        self._running.clear()
        yield
        self._running.set()

    def close(self) -> None:
        self._is_closed = True
        self._running.set()

    async def answer(self, route: Route) -> None:
        """Fulfil or abort. No request is ever left to Chromium."""
        with suppress(Error):  # The page has gone, or no longer wants it.
            try:
                await self._answer(route, route.request)
            except RefusedError as error:
                self._note(route.request, Reply(Result.REFUSED, str(error)))
                await route.abort("aborted")

    async def _answer(self, route: Route, asked: PageRequest) -> None:
        if asked.resource_type == "image":
            await route.fulfill(body=_BLANK_GIF, content_type="image/gif")
        elif asked.resource_type in _NEVER_FETCHED or self._is_from_popup(asked):
            await route.abort("aborted")
        elif not self._is_poll(asked):
            self.pending += 1
            try:
                await self._deliver(route, await self._outcome(asked))
            finally:
                self.pending -= 1
                self.activity += 1
        elif self._polling.locked():
            await route.abort("aborted")
        else:
            async with self._polling:
                await self._deliver(route, await self._fetch(asked))

    def _is_from_popup(self, asked: PageRequest) -> bool:
        try:
            return asked.frame.page is not self._page
        except Error:  # A popup's first request comes before its frame.
            return True

    def _is_poll(self, asked: PageRequest) -> bool:
        """A page that keeps asking the same thing would never settle."""
        key = _CACHE_BUSTER.sub("", asked.url), asked.post_data_buffer
        if asked.resource_type in _DATA and self._requests_left:
            self._asked[key] += 1
        return self._asked[key] > 2

    async def _outcome(self, asked: PageRequest) -> Outcome:
        url, is_get = str(check_url(asked.url)), asked.method == "GET"
        if is_get and asked.is_navigation_request() and url in self._documents:
            return self._documents.pop(url)
        is_cached = is_get and asked.resource_type in _CACHED
        if is_cached and (cached := self._cache.get(url)):
            return cached
        if not self._requests_left:
            raise RefusedError(f"more than {MOST_REQUESTS} requests in one step")
        self._requests_left -= 1
        outcome = await self._fetch(asked)
        # A reply that names who may read it would be wrong for the next site.
        if is_cached and outcome.headers.get(_ALLOW_ORIGIN, "*") == "*":
            self._cache.add(outcome)
        return outcome

    async def _fetch(self, asked: PageRequest) -> Outcome:
        target = check_url(asked.url)
        url, request = str(target), self._request(asked, target)
        async with self._turn:
            await self._running.wait()
            if self._is_closed or self.failure:
                return outcome_of(url, url, url, Reply(Result.REFUSED, "the page is closed"))
            return await asyncio.to_thread(self._crawler.request, url, request)

    def _request(self, asked: PageRequest, target: httpx.URL) -> Request:
        headers = tuple(header for header in asked.headers.items() if header[0] in _SENT_HEADERS)
        if asked.method == "GET":
            return Request(headers)
        if asked.method != "POST":
            raise RefusedError("only GET and POST are sent")
        if site_of(target) != self._site:
            raise RefusedError("a POST goes only to the page's own site")
        if len(body := asked.post_data_buffer or b"") > _LARGEST_POST:
            raise RefusedError(f"a POST of over {_LARGEST_POST} bytes")
        return Request(headers, body)

    async def _deliver(self, route: Route, outcome: Outcome) -> None:
        asked = route.request
        if problem := _problem(asked, outcome):
            self._note(asked, problem)
            if asked.is_navigation_request() or (problem.status or 0) < 400:
                await route.abort("aborted")
            else:
                await route.fulfill(status=problem.status, headers=_passed(outcome.headers))
        elif asked.is_navigation_request() and outcome.final_url != outcome.url:
            # Playwright would not intercept the hop after an HTTP redirect, as it does this one.
            self._documents[outcome.final_url] = _as_final(outcome)
            target = json.dumps(outcome.final_url).replace("<", r"\u003c")
            script = f"<script>location.replace({target})</script>"
            await route.fulfill(body=script, content_type="text/html")
        else:
            headers = _passed(outcome.headers)
            await route.fulfill(status=outcome.status, headers=headers, body=outcome.body)

    def _note(self, asked: PageRequest, problem: Reply) -> None:
        """Keep what the caller should know of a request that gave nothing."""
        named = Reply(problem.result, f"{asked.url[:200]}: {problem.detail}", problem.status)
        is_needed = asked.resource_type in (*_DATA, "script") and self._is_own(asked.url)
        if (
            (asked.is_navigation_request() and asked.frame is self._page.main_frame)
            or (is_needed and problem.result in (Result.CAPTCHA, Result.DEFERRED))
            or (problem.result is Result.DEFERRED and self._crawler.is_spent)
        ):
            self.failure = self.failure or named
        elif is_needed:
            self.missed = named

    def _is_own(self, url: str) -> bool:
        try:
            return site_of(check_url(url)) == self._site
        except RefusedError:
            return False


def document_problem(outcome: Outcome) -> Reply | None:
    """Why an outcome cannot be shown as a page, if so."""
    content_type = outcome.headers.get("content-type", "")
    if outcome.result is Result.FETCHED and not is_html(content_type):
        return Reply(Result.NOT_HTML, content_type[:100] or "no Content-Type", outcome.status)
    return _failure(outcome)


def _failure(outcome: Outcome) -> Reply | None:
    if outcome.result is Result.FETCHED:
        return None
    return Reply(outcome.result, outcome.detail, outcome.status, retry_after=outcome.retry_after)


def _problem(asked: PageRequest, outcome: Outcome) -> Reply | None:
    if asked.is_navigation_request():
        return document_problem(outcome)
    # Chromium takes the reply to come from the URL that it asked for, and would let a page read it.
    is_foreign = _origin(outcome.final_url) != _origin(outcome.url)
    if is_foreign and outcome.headers.get(_ALLOW_ORIGIN) != "*":
        if outcome.result is Result.FETCHED:
            return Reply(Result.REFUSED, "redirected to an origin that does not share its reply")
        return Reply(outcome.result, outcome.detail)
    return _failure(outcome)


def _origin(text: str) -> tuple[str, bytes]:
    url = httpx.URL(text)
    return url.scheme, url.netloc


def _as_final(outcome: Outcome) -> Outcome:
    return replace(outcome, url=outcome.final_url)


def _passed(headers: Mapping[str, str]) -> dict[str, str]:
    passed = {name: value for name, value in headers.items() if _PASSED_HEADERS.fullmatch(name)}
    # Where this header is missing, Playwright adds one that lets any page read the reply.
    return {_ALLOW_ORIGIN: "https://nobody.invalid", **passed}
