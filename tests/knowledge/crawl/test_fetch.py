import time
from itertools import pairwise

import pytest

from logpond.knowledge.crawl.request import Request


def test_robots_and_pacing_hold_between_calls(web):
    web.on("a.test", "/robots.txt", b"User-agent: *\nDisallow: /private")
    crawler = web.crawler([], host_delay="0.1s")
    results = [crawler.fetch(web.url("a.test", path)).result for path in ("/", "/private", "/")]
    assert results == ["fetched", "disallowed", "fetched"]
    assert web.paths("a.test") == ["/robots.txt", "/", "/"]
    assert all(later.at - earlier.at >= 0.1 for earlier, later in pairwise(web.requests))


def test_a_fetch_is_retried_and_redirected(web):
    web.on("a.test", "/", status=500)
    web.on("a.test", "/", status=302, location=web.url("b.test", "/new"))
    outcome = web.crawler([]).fetch(web.url("a.test"))
    assert (outcome.final_url, outcome.body) == (web.url("b.test", "/new"), b"<p>page</p>")


def test_a_fetch_passes_the_guard(web):
    crawler = web.crawler([], allow_networks=[])
    assert {crawler.fetch(url).result for url in (web.url("a.test"), "nonsense")} == {"refused"}
    assert not web.connections


@pytest.mark.parametrize("budget", [{"max_pages": 1, "max_links": 1}, {"max_pages_per_host": 2}])
def test_calls_share_the_budget(web, budget):
    crawler = web.crawler([], **budget)
    outcomes = [crawler.fetch(web.url("a.test")) for _ in range(3)]
    assert [outcome.result for outcome in outcomes] == ["fetched", "fetched", "deferred"]
    assert all(f"crawl.{setting}" in outcomes[-1].detail for setting in budget)


def test_time_counts_from_the_first_call(web):
    crawler = web.crawler([], max_time="0.4s")
    time.sleep(0.4)
    assert crawler.fetch(web.url("a.test")).result == "fetched"
    time.sleep(0.4)
    assert "crawl.max_time" in crawler.fetch(web.url("a.test")).detail


def test_a_turn_that_would_come_too_late_is_not_waited_for(web):
    outcome = web.crawler([], max_time="20s", host_delay="30s").fetch(web.url("a.test"))
    assert (outcome.result, web.paths("a.test")) == ("deferred", ["/robots.txt"])


def test_a_request_takes_any_type_within_the_size_limit(web):
    web.on("a.test", "/small", b"[1]", content_type="application/json")
    web.on("a.test", "/large", b"1" * 11, content_type="application/json")
    crawler = web.crawler([], max_page_size=10)
    small = crawler.request(web.url("a.test", "/small"), Request())
    assert (small.body, small.headers["content-type"]) == (b"[1]", "application/json")
    assert crawler.request(web.url("a.test", "/large"), Request()).result == "too_large"
