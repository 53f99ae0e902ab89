"""Fetches a queue of URLs, many hosts at once.

Worker threads make single requests and share nothing. Every decision is taken in the caller's
thread, between outcomes, so a slow caller slows the crawl rather than filling memory with pages.
"""

import math
import threading
import time
from collections import Counter, deque
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import count

import httpx

from logpond.base.errors import SettingsError
from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.client import Client
from logpond.knowledge.crawl.frontier import Frontier, Job, Priority, host_of
from logpond.knowledge.crawl.guard import RefusedError, check_url
from logpond.knowledge.crawl.network import Resolver, system_resolver
from logpond.knowledge.crawl.outcome import Outcome, Reply, Result, outcome_of
from logpond.knowledge.crawl.request import Request
from logpond.knowledge.crawl.robots import Robots, robots_url

_ROBOTS_REDIRECTS = 5  # As RFC 9309 asks, whatever the limit for pages is.
_AWAITED = -1  # The rank of a URL that a caller is waiting for: ahead of the whole queue.


def require_enabled(settings: CrawlSettings) -> None:
    if not settings.enabled:
        raise SettingsError(
            "Crawling is off, so nothing was fetched. See what it would fetch with "
            "`logpond crawl --dry-run`, then set `crawl: {enabled: true}` in logpond.yml."
        )


class Crawler:
    """One crawl of `urls`, most important first. Iterate over it for the outcomes as they finish.

    A URL that the budget does not reach has no outcome, and so stays in the caller's queue.
    For one page after another, give no `urls` and call `fetch`.
    """

    def __init__(
        self, urls: Iterable[str], settings: CrawlSettings, resolver: Resolver = system_resolver
    ) -> None:
        self._settings = settings
        self._client = Client(settings, resolver)
        self._frontier = Frontier(settings)
        self._running: dict[Future[Reply], Job] = {}
        self._finished: deque[Outcome] = deque()
        self._robots: dict[str, Robots] = {}
        self._awaiting_robots: dict[str, list[Job]] = {}
        self._ranks: dict[str, int] = {}
        self._seen: set[str] = set()
        self._pages_by_host: Counter[str] = Counter()
        self._arrivals = count()
        self._links_left = settings.max_links
        self._fetches_left = settings.max_pages + settings.max_links
        self._fetch_until: float | None = None
        self._fetched: dict[Priority, Outcome] = {}
        self._fetching = threading.Lock()
        for url in urls:
            self._add_seed(url)
            if len(self._ranks) >= settings.max_pages:
                break

    def __iter__(self) -> Generator[Outcome, None, None]:
        stop_at = time.monotonic() + self._settings.max_time.total_seconds()
        with ThreadPoolExecutor(self._settings.concurrency, "crawl") as workers:
            while True:
                while self._finished:
                    yield self._finished.popleft()
                wake_at = self._start_jobs(workers, stop_at)
                if self._finished:
                    continue
                if not self._running and wake_at == math.inf:
                    return
                self._collect_replies(wake_at)

    def follow(self, url: str, found_on: Outcome) -> bool:
        """Add a link, as important as the page that it is on. Call this while iterating.

        False means that it will not be fetched: it is known, invalid, or over the budget.
        """
        try:
            target = check_url(url, httpx.URL(found_on.final_url))
        except RefusedError:
            return False
        if not self._links_left or str(target) in self._seen or not self._has_room(target):
            return False
        self._links_left -= 1
        self._admit(str(target), found_on.seed, target)
        return True

    def fetch(self, url: str) -> Outcome:
        """Fetch one page and wait for it. All calls share one budget, and take turns."""
        return self._fetch(url, None)

    def request(self, url: str, request: Request) -> Outcome:
        """As `fetch`, for what a rendered page asks for: the reply may be of any type."""
        return self._fetch(url, request)

    @property
    def is_spent(self) -> bool:
        """Whether the budget of `fetch` is used up, whatever the host."""
        is_late = self._fetch_until is not None and time.monotonic() >= self._fetch_until
        return is_late or not self._fetches_left

    def _fetch(self, url: str, request: Request | None) -> Outcome:
        try:
            target = check_url(url)
        except RefusedError as error:
            return outcome_of(url, url, url, Reply(Result.REFUSED, str(error)))
        with self._fetching:
            if self._fetch_until is None:
                self._fetch_until = time.monotonic() + self._settings.max_time.total_seconds()
            if setting := self._spent_budget(target, self._fetch_until):
                return _over_budget(url, setting)
            self._fetches_left -= 1
            self._pages_by_host[host_of(target)] += 1
            job = Job((_AWAITED, next(self._arrivals)), url, url, target, request=request)
            return self._complete(job, self._fetch_until)

    def _spent_budget(self, target: httpx.URL, stop_at: float) -> str | None:
        if time.monotonic() >= stop_at:
            return "crawl.max_time"
        if not self._fetches_left:
            return "crawl.max_pages and crawl.max_links"
        return None if self._has_room(target) else "crawl.max_pages_per_host"

    def _complete(self, job: Job, stop_at: float) -> Outcome:
        self._frontier.add(job)
        with ThreadPoolExecutor(self._settings.concurrency, "crawl") as workers:
            while job.priority not in self._fetched:
                wake_at = self._start_jobs(workers, stop_at)
                if job.priority in self._fetched:
                    break
                if not self._running and wake_at == math.inf:
                    return _over_budget(job.url, "crawl.max_time")
                self._collect_replies(wake_at)
        return self._fetched.pop(job.priority)

    def _add_seed(self, url: str) -> None:
        if url in self._ranks:
            return
        try:
            target = check_url(url)
        except RefusedError as error:
            self._ranks[url] = len(self._ranks)
            self._finished.append(outcome_of(url, url, url, Reply(Result.REFUSED, str(error))))
            return
        if self._has_room(target):
            self._ranks[url] = len(self._ranks)
            self._admit(url, url, target)

    def _has_room(self, target: httpx.URL) -> bool:
        return self._pages_by_host[host_of(target)] < self._settings.max_pages_per_host

    def _admit(self, url: str, seed: str, target: httpx.URL) -> None:
        self._seen.add(str(target))
        self._pages_by_host[host_of(target)] += 1
        self._frontier.add(Job((self._ranks[seed], next(self._arrivals)), url, seed, target))

    def _start_jobs(self, workers: Executor, stop_at: float) -> float:
        """Start what may start. Returns when to try again, unless a reply comes first."""
        while len(self._running) < self._settings.concurrency:
            if (now := time.monotonic()) >= stop_at:
                break
            if (job := self._frontier.take(now)) is None:
                ready_at = self._frontier.next_ready()
                return ready_at if ready_at < stop_at else math.inf
            self._start(job, workers)
        return math.inf

    def _start(self, job: Job, workers: Executor) -> None:
        if deferral := self._frontier.deferral(job.target):
            self._finish(job, deferral)
        elif job.is_robots or self._passes_robots(job):
            self._frontier.begin(job.target)
            self._running[workers.submit(self._send, job)] = job

    def _send(self, job: Job) -> Reply:
        if job.request is not None:
            return self._client.get_resource(job.target, job.request)
        return (self._client.get_robots if job.is_robots else self._client.get_page)(job.target)

    def _passes_robots(self, job: Job) -> bool:
        """A job that does not pass is finished, or set aside until the rules are in."""
        target = robots_url(job.target)
        key = str(target)
        if key in self._robots:
            if objection := self._robots[key].objection(job.target):
                self._finish(job, objection)
            return objection is None
        if key not in self._awaiting_robots:
            self._frontier.add(Job(job.priority, key, job.seed, target, is_robots=True))
        self._awaiting_robots.setdefault(key, []).append(job)
        return False

    def _collect_replies(self, wake_at: float) -> None:
        pause = max(0.0, wake_at - time.monotonic())
        if not self._running:
            time.sleep(pause)
            return
        done, _ = wait(self._running, None if pause == math.inf else pause, FIRST_COMPLETED)
        for future in done:
            self._handle(self._running.pop(future), future.result())

    def _handle(self, job: Job, reply: Reply) -> None:
        self._frontier.end(job.target, reply, time.monotonic())
        if reply.location is not None:
            self._redirect(job, reply, reply.location)
        elif reply.result.transient and self._may_retry(job):
            self._frontier.add(replace(job, retries=job.retries + 1))
        else:
            self._finish(job, reply)

    def _may_retry(self, job: Job) -> bool:
        if job.request and job.request.body is not None:  # The first POST may have had its effect.
            return False
        return job.retries < self._settings.retries and not self._frontier.deferral(job.target)

    def _redirect(self, job: Job, reply: Reply, location: str) -> None:
        limit = _ROBOTS_REDIRECTS if job.is_robots else self._settings.max_redirects
        if job.redirects >= limit:
            self._finish(job, replace(reply, detail=f"more than {limit} redirects"))
            return
        try:
            target = check_url(location, job.target)
            request = job.request and job.request.redirected(reply.status, job.target, target)
        except RefusedError as error:
            self._finish(job, Reply(Result.REFUSED, f"redirect: {error}", reply.status))
            return
        self._frontier.add(
            replace(job, target=target, request=request, redirects=job.redirects + 1)
        )

    def _finish(self, job: Job, reply: Reply) -> None:
        if job.is_robots:
            self._apply_robots(job, reply)
            return
        outcome = outcome_of(job.url, job.seed, str(job.target), reply)
        if job.priority[0] == _AWAITED:
            self._fetched[job.priority] = outcome
        else:
            self._finished.append(outcome)

    def _apply_robots(self, job: Job, reply: Reply) -> None:
        robots = self._robots[job.url] = Robots.from_reply(reply, self._settings.user_agent)
        self._frontier.slow_down(httpx.URL(job.url), robots.delay)
        for waiting in self._awaiting_robots.pop(job.url):
            if objection := robots.objection(waiting.target):
                self._finish(waiting, objection)
            else:
                self._frontier.add(waiting)


def _over_budget(url: str, setting: str) -> Outcome:
    return outcome_of(url, url, url, Reply(Result.DEFERRED, f"the budget is used up ({setting})"))
