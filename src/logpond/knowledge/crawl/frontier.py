"""Decides which request is next: the most important one whose host has rested enough."""

import heapq
import math
from dataclasses import dataclass, field
from datetime import timedelta

import httpx

from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.outcome import Reply, Result
from logpond.knowledge.crawl.request import Request

Priority = tuple[int, int]
"""The place in the queue of the URL that led here, then the order of arrival. Lowest first."""


@dataclass(frozen=True, order=True)
class Job:
    """A URL on its way. Each redirect and retry returns to the frontier, to wait its turn."""

    priority: Priority
    url: str = field(compare=False)
    seed: str = field(compare=False)
    target: httpx.URL = field(compare=False)
    is_robots: bool = field(default=False, compare=False)
    redirects: int = field(default=0, compare=False)
    retries: int = field(default=0, compare=False)
    request: Request | None = field(default=None, compare=False)


def host_of(url: httpx.URL) -> str:
    """The name under which requests are paced, whatever their scheme and port."""
    return url.raw_host.decode().rstrip(".")


@dataclass
class _Host:
    delay: float
    jobs: list[Job] = field(default_factory=list)
    ready_at: float = -math.inf
    replied_at: float = -math.inf
    busy: bool = False
    failures: int = 0
    deferral: Reply | None = None


class Frontier:
    """Jobs by host. It reads no clock: callers pass the time, in seconds."""

    def __init__(self, settings: CrawlSettings) -> None:
        self._settings = settings
        self._hosts: dict[str, _Host] = {}
        # Heap entries are never updated. New ones are added, and old ones dropped on the way out.
        self._resting: list[tuple[float, str]] = []
        self._ready: list[tuple[Priority, str]] = []

    def add(self, job: Job) -> None:
        """Queue a job behind the more important ones of its host."""
        host = self._host(job.target)
        heapq.heappush(host.jobs, job)
        if host.jobs[0] is job:
            self._schedule(job.target)

    def take(self, now: float) -> Job | None:
        """Remove the best job that may start now."""
        while self._resting and self._resting[0][0] <= now:
            _, name = heapq.heappop(self._resting)
            if jobs := self._hosts[name].jobs:
                heapq.heappush(self._ready, (jobs[0].priority, name))
        while self._ready:
            priority, name = heapq.heappop(self._ready)
            host = self._hosts[name]
            if _is_waiting(host) and host.ready_at <= now and host.jobs[0].priority == priority:
                job = heapq.heappop(host.jobs)
                self._schedule(job.target)
                return job
        return None

    def next_ready(self) -> float:
        """After `take` found nothing: when to ask again. Infinite if no host is resting."""
        while self._resting:
            ready_at, name = self._resting[0]
            if _is_waiting(self._hosts[name]) and self._hosts[name].ready_at == ready_at:
                return ready_at
            heapq.heappop(self._resting)
        return math.inf

    def begin(self, url: httpx.URL) -> None:
        """Hold back the host's other jobs until `end`."""
        self._host(url).busy = True

    def end(self, url: httpx.URL, reply: Reply, now: float) -> None:
        """Let the host rest after a request, for longer if it failed."""
        host = self._host(url)
        host.busy, host.replied_at = False, now
        host.failures = host.failures + 1 if reply.result.transient else 0
        host.ready_at = now + max(host.delay, self._backoff(host, reply))
        if reply.retry_after and reply.retry_after > self._settings.max_wait:
            _defer(host, "the host's Retry-After is over crawl.max_wait", reply.retry_after)
        elif host.failures >= self._settings.max_host_failures:
            _defer(host, f"the host failed {host.failures} times in a row: {reply.detail}")
        self._schedule(url)

    def slow_down(self, url: httpx.URL, delay: float) -> None:
        """Apply a Crawl-delay, counting from the host's last reply."""
        host = self._host(url)
        if delay > max(host.delay, self._settings.max_wait.total_seconds()):
            _defer(host, f"the host's Crawl-delay of {delay:g} s is over crawl.max_wait")
        elif delay > host.delay:
            host.delay = delay
            host.ready_at = max(host.ready_at, host.replied_at + delay)
        self._schedule(url)

    def deferral(self, url: httpx.URL) -> Reply | None:
        """Why the host gets no more requests in this crawl, if so."""
        return self._host(url).deferral

    def _backoff(self, host: _Host, reply: Reply) -> float:
        if not host.failures:
            return 0.0
        doubled = self._settings.backoff.total_seconds() * 2.0 ** (host.failures - 1)
        asked = reply.retry_after.total_seconds() if reply.retry_after else 0.0
        return max(asked, min(doubled, self._settings.max_wait.total_seconds()))

    def _host(self, url: httpx.URL) -> _Host:
        name = host_of(url)
        if name not in self._hosts:
            self._hosts[name] = _Host(self._settings.host_delay.total_seconds())
        return self._hosts[name]

    def _schedule(self, url: httpx.URL) -> None:
        host = self._host(url)
        if host.deferral:
            host.ready_at = -math.inf  # Its jobs only have to be reported, which needs no wait.
        if _is_waiting(host):
            heapq.heappush(self._resting, (host.ready_at, host_of(url)))


def _is_waiting(host: _Host) -> bool:
    return bool(host.jobs) and not host.busy


def _defer(host: _Host, why: str, retry_after: timedelta | None = None) -> None:
    host.deferral = Reply(Result.DEFERRED, why, retry_after=retry_after)
