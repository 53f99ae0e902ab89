"""One page in Chromium. It is hostile, so nothing that is asked of it may take for ever."""

import asyncio
import json
import time
from collections.abc import Awaitable
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, TypeVar

from playwright.async_api import CDPSession, Error, Page

from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.outcome import Reply, Result
from logpond.knowledge.crawl.relay import MOST_REQUESTS, Relay
from logpond.knowledge.crawl.replies import too_large
from logpond.knowledge.crawl.walls import wall_in

T = TypeVar("T")

TICK = 0.05
_QUIET_SECONDS = 0.3
# A page with a ticker or a carousel is never quiet.
_RESTLESS_SECONDS = 3.0
_TRIES_WHILE_NAVIGATING = 20
_IN_PAGE = files(__package__).joinpath("in_page.js").read_text("utf-8")


class RenderError(Exception):
    """Ends the rendering of a page with `reply`."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.detail)
        self.reply = reply


@dataclass(frozen=True)
class Snapshot:
    """The DOM at one moment, in UTF-8."""

    url: str
    body: bytes = field(repr=False)


class Tab:
    """Its methods raise `RenderError`."""

    def __init__(
        self, page: Page, session: CDPSession, relay: Relay, settings: CrawlSettings
    ) -> None:
        self.page, self.relay, self._session = page, relay, session
        self.timeout = settings.timeout.total_seconds()
        self._size = int(settings.max_page_size)
        self._patience = 5 * self.timeout + MOST_REQUESTS * settings.host_delay.total_seconds()
        page.set_default_timeout(self.timeout * 1000)
        page.on("crash", self._crashed)

    async def open(self, url: str) -> None:
        await self._watched(self.page.goto(url, wait_until="commit", timeout=0))
        await self.settle()

    async def settle(self, quiet: float = _QUIET_SECONDS) -> None:
        """Wait until no request is pending and the DOM has been still for `quiet` seconds."""
        started = changed_at = answered_at = time.monotonic()
        state, activity = None, self.relay.activity
        while True:
            await asyncio.sleep(TICK)
            before, state = state, await self.call("state")
            now = time.monotonic()
            if self.relay.pending or self.relay.activity != activity or state[-1] == "loading":
                changed_at, answered_at, activity = now, now, self.relay.activity
            elif state != before:
                changed_at = now
            if now - changed_at >= quiet or now - answered_at >= _RESTLESS_SECONDS:
                return
            self._check_patience(started)

    async def snapshot(self) -> Snapshot:
        """The DOM, unless it is too large or a wall."""
        url, text = await self.call("snapshot", self._size)
        if not url.startswith(("http://", "https://")):
            raise RenderError(Reply(Result.FAILED, "the page left for an address that is not http"))
        if len(body := text.encode()) > self._size:
            raise RenderError(too_large(self._size))
        # Only the browser knows whether a style sheet hides the login form.
        if wall_in(body):
            await self._refuse_wall("shown")
        return Snapshot(url, body)

    async def refuse_overlay(self) -> None:
        """Raise if a wall lies over the page."""
        await self._refuse_wall("overlay")

    async def call(self, function: str, *arguments: object) -> Any:
        """Call a function of in_page.js."""
        expression = f"{_IN_PAGE}.{function}(...{json.dumps(arguments)})"
        return await self._watched(self._evaluate_in_any_document(expression))

    async def _refuse_wall(self, part: str) -> None:
        if wall := wall_in((await self.call(part, self._size)).encode()):
            raise RenderError(wall)

    async def _evaluate_in_any_document(self, expression: str) -> Any:
        for _ in range(_TRIES_WHILE_NAVIGATING):
            try:
                return await self._evaluate(expression)
            except Error:
                await asyncio.sleep(TICK)
        return await self._evaluate(expression)

    async def _evaluate(self, expression: str) -> Any:
        frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]
        world = await self._session.send(
            "Page.createIsolatedWorld", {"frameId": frame["id"], "worldName": "logpond"}
        )
        options = {"contextId": world["executionContextId"], "returnByValue": True}
        answer = await self._session.send(
            "Runtime.evaluate", {"expression": expression, "awaitPromise": True, **options}
        )
        if "exceptionDetails" in answer:
            said = answer["result"].get("description", "the page cannot be read")
            raise RenderError(Reply(Result.FAILED, said.partition("\n")[0][:200]))
        return answer["result"].get("value")

    async def _watched(self, work: Awaitable[T]) -> T:
        """A page may be silent while it waits for the crawler, so that time does not count."""
        task = asyncio.ensure_future(work)
        started = excused_at = time.monotonic()
        try:
            while True:
                await asyncio.wait([task], timeout=TICK)
                if self.relay.failure:
                    raise RenderError(self.relay.failure)
                if task.done():
                    return task.result()
                if self.relay.pending:
                    excused_at = time.monotonic()
                elif time.monotonic() - excused_at > self.timeout:
                    detail = f"the page did not respond for {self.timeout:g} s (crawl.timeout)"
                    raise RenderError(Reply(Result.TIMED_OUT, detail))
                self._check_patience(started)
        finally:
            if not task.cancel() and not task.cancelled():
                task.exception()  # Or asyncio logs that nobody looked at it.

    def _check_patience(self, started: float) -> None:
        if time.monotonic() - started > self._patience:
            detail = f"the page was still loading after {self._patience:g} s"
            raise RenderError(Reply(Result.TIMED_OUT, detail))

    def _crashed(self, _: Page) -> None:
        self.relay.failure = Reply(Result.FAILED, "the page crashed")
