"""Renders pages on an event loop in a thread of its own.

Playwright's blocking API cannot give up on a page that hangs, and is bound to one thread.
"""

import asyncio
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from queue import SimpleQueue
from urllib.parse import urldefrag

from playwright.async_api import BrowserContext, Error, Page

from logpond.base.errors import SettingsError
from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.actions import run_steps
from logpond.knowledge.crawl.chromium import Chromium, close_quietly
from logpond.knowledge.crawl.crawler import Crawler
from logpond.knowledge.crawl.outcome import Outcome, Reply, Result, described, outcome_of
from logpond.knowledge.crawl.relay import Cache, Relay, document_problem
from logpond.knowledge.crawl.request import Request
from logpond.knowledge.crawl.steps import Step
from logpond.knowledge.crawl.tab import RenderError, Snapshot, Tab


class Renderer:
    """Holds the thread and Chromium until it is closed."""

    def __init__(self, program: str, crawler: Crawler, settings: CrawlSettings) -> None:
        self._crawler, self._settings = crawler, settings
        self._chromium, self._cache = Chromium(program, settings.user_agent), Cache()
        self._tasks: set[asyncio.Task[object]] = set()
        self._closing = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run_loop, name="render", daemon=True)
        self._thread.start()

    def render(self, url: str, steps: Sequence[Step]) -> Generator[Outcome, None, None]:
        document = self._crawler.request(url, Request())
        if problem := document_problem(document):
            yield outcome_of(url, url, document.final_url, problem)
            return
        channel = _Channel(document)
        work = asyncio.run_coroutine_threadsafe(self._render(document, steps, channel), self._loop)
        work.add_done_callback(lambda _: channel.outcomes.put(None))
        try:
            while (outcome := channel.outcomes.get()) is not None:
                yield outcome
                if not work.done():
                    self._loop.call_soon_threadsafe(channel.wanted.set)
            if not work.cancelled() and (failure := work.result()):
                yield outcome_of(url, url, channel.url, failure)
        finally:
            work.cancel()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def _run_loop(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        await self._closing.wait()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._chromium.close()

    async def _render(
        self, document: Outcome, steps: Sequence[Step], channel: "_Channel"
    ) -> Reply | None:
        """Returns the failure that ended it, if one did."""
        if task := asyncio.current_task():
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        try:
            context = await self._chromium.new_context()
            try:
                await _browse(await self._new_tab(context, document), document, steps, channel)
            finally:
                await close_quietly(context)
        except RenderError as error:
            return error.reply
        except SettingsError:
            raise
        except Exception as error:  # Whatever a page does to the browser, it costs only itself.
            return Reply(Result.FAILED, described(error))
        return None

    async def _new_tab(self, context: BrowserContext, document: Outcome) -> Tab:
        async with asyncio.timeout(60):
            page = await context.new_page()
            relay = Relay(self._crawler, self._cache, page, document)
            await context.route(lambda _: True, relay.answer)
            context.on("page", _close_popup)
            return Tab(page, await context.new_cdp_session(page), relay, self._settings)


class _Channel:
    """Hands a page's snapshots to the caller's thread, one at a time."""

    def __init__(self, document: Outcome) -> None:
        self._document = document
        self._last: Snapshot | None = None
        self.url = document.final_url
        self.outcomes: SimpleQueue[Outcome | None] = SimpleQueue()
        self.wanted = asyncio.Event()

    async def send(self, snapshot: Snapshot, relay: Relay) -> None:
        """Returns when the caller asks for the next."""
        if snapshot == self._last:
            return
        self._last, self.url = snapshot, snapshot.url
        url, detail = self._document.url, relay.missed.detail if relay.missed else ""
        reply = Reply(Result.FETCHED, detail, self._document.status, snapshot.body, "utf-8")
        with relay.paused():
            self.wanted.clear()
            self.outcomes.put(outcome_of(url, url, snapshot.url, reply))
            await self.wanted.wait()


async def _browse(tab: Tab, document: Outcome, steps: Sequence[Step], channel: _Channel) -> None:
    # The crawler drops a fragment, which may be the route of a single-page application.
    fragment = urldefrag(document.url).fragment
    try:
        await tab.open(f"{document.final_url}#{fragment}" if fragment else document.final_url)
        await run_steps(tab, steps, lambda snapshot: channel.send(snapshot, tab.relay))
    finally:
        tab.relay.close()
        if tab.page.url.startswith("http"):
            channel.url = tab.page.url


async def _close_popup(popup: Page) -> None:
    with suppress(Error):
        await popup.close()
