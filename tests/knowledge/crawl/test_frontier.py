import math
from datetime import timedelta

import httpx

from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.frontier import Frontier, Job
from logpond.knowledge.crawl.outcome import Reply, Result

OK, FAILED = Reply(Result.FETCHED), Reply(Result.FAILED)


def frontier_of(hosts, **settings):
    frontier = Frontier(CrawlSettings(**settings))
    for rank, host in enumerate(hosts):
        frontier.add(Job((rank, 0), host, host, httpx.URL(f"http://{host}/")))
    return frontier


def start_times(frontier, replies):
    now, starts = 0, []
    for reply in replies:
        while (job := frontier.take(now)) is None:
            now = frontier.next_ready()
        starts.append(now)
        frontier.begin(job.target)
        frontier.end(job.target, reply, now)
    return starts


def test_a_busy_host_holds_up_only_its_own_jobs_whatever_their_port():
    frontier = frontier_of(["a.test", "a.test.:81", "b.test"])
    for expected in ("a.test", "b.test"):
        job = frontier.take(0)
        frontier.begin(job.target)
        assert job.url == expected
    assert (frontier.take(100), frontier.next_ready()) == (None, math.inf)


def test_a_host_rests_between_requests():
    assert start_times(frontier_of(["a.test"] * 3), [OK] * 3) == [0, 1, 2]


def test_backoff_doubles_up_to_max_wait_and_ends_with_a_success():
    frontier = frontier_of(["a.test"] * 5, max_wait="5s")
    assert start_times(frontier, [FAILED, FAILED, FAILED, OK, OK]) == [0, 2, 6, 11, 12]


def test_retry_after_is_waited_for():
    busy = Reply(Result.FAILED, retry_after=timedelta(seconds=30))
    assert start_times(frontier_of(["a.test"] * 2), [busy, OK]) == [0, 30]


def test_crawl_delay_slows_a_host_but_never_speeds_it_up():
    for delay, starts in ((7, [0, 7]), (0.1, [0, 1]), (math.nan, [0, 1])):
        frontier = frontier_of(["a.test"] * 2)
        frontier.slow_down(httpx.URL("http://a.test/"), delay)
        assert start_times(frontier, [OK, OK]) == starts
