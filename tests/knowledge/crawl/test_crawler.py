import threading
from itertools import count, pairwise, repeat

import pytest

from logpond.knowledge.crawl.outcome import Result


def pages(web, host, number):
    return [web.url(host, f"/{page}") for page in range(number)]


def test_urls_are_fetched_once_each_in_the_order_given(web):
    urls = [web.url(f"{host}.test", f"/{page}") for page, host in enumerate("abacba")]
    assert [outcome.url for outcome in web.crawl(urls + urls, concurrency=1)] == urls
    assert web.paths("a.test") == ["/robots.txt", "/0", "/2", "/5"]


def test_a_slow_host_does_not_hold_back_the_outcomes_of_others(web):
    released = threading.Event()
    web.on("slow.test", "/", (b"page" for _ in range(1) if released.wait(20)))
    outcomes = iter(web.crawler([web.url("slow.test"), web.url("quick.test")]))
    assert next(outcomes).url == web.url("quick.test")
    released.set()
    assert [outcome.body for outcome in outcomes] == [b"page"]


def test_a_caller_that_stops_leaves_no_work_going_on(web):
    outcomes = iter(web.crawler(pages(web, "a.test", 9)))
    next(outcomes)
    outcomes.close()
    assert web.paths("a.test") == ["/robots.txt", "/0"]
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("crawl_")]


def test_an_unusable_url_has_an_outcome(web):
    [outcome] = web.crawl(["not a url"])
    assert (outcome.url, outcome.result) == ("not a url", Result.REFUSED)


@pytest.mark.parametrize(
    ("status", "result", "tries"),
    [(404, "gone", 1), (403, "unavailable", 1), (302, "unavailable", 1), (500, "failed", 3)],
)
def test_only_passing_failures_are_retried(web, status, result, tries):
    web.on("a.test", "/", status=status)
    outcome = web.fetch()
    assert (outcome.result, outcome.status) == (result, status)
    assert web.paths("a.test").count("/") == tries


def test_a_redirect_keeps_the_url_as_given_and_the_bytes_of_its_target(web):
    web.on("a.test", "/", status=301, location="/新".encode("gbk").decode("latin-1"))
    outcome = web.fetch(path="/#top")
    assert outcome.url == web.url("a.test", "/#top")
    assert outcome.final_url == web.url("a.test", "/%D0%C2")


def test_a_redirect_loop_ends(web):
    web.on("a.test", "/", status=302, location="/")
    assert web.fetch(max_redirects=3).result == Result.TOO_MANY_REDIRECTS
    assert web.paths("a.test").count("/") == 4


def test_the_robots_group_for_this_crawler_is_obeyed(web):
    rules = b"\xef\xbb\xbfUser-agent: logpond\nDisallow: /1\n\nUser-agent: *\nDisallow: /\n"
    web.on("a.test", "/robots.txt", rules, content_type="text/plain")
    results = {outcome.url[-1]: outcome.result for outcome in web.crawl(pages(web, "a.test", 2))}
    assert results == {"0": Result.FETCHED, "1": Result.DISALLOWED}
    assert web.paths("a.test") == ["/robots.txt", "/0"]


@pytest.mark.parametrize("host", ["a.test", "b.test"])
def test_robots_are_checked_again_on_a_redirect(web, host):
    web.on("a.test", "/", status=302, location=web.url(host, "/private"))
    web.on(host, "/robots.txt", b"User-agent: *\nDisallow: /private")
    assert web.fetch().result == Result.DISALLOWED
    assert "/private" not in web.paths(host)


def test_robots_may_be_redirected(web):
    web.on("a.test", "/robots.txt", status=301, location=web.url("b.test", "/rules"))
    web.on("b.test", "/rules", b"User-agent: *\nDisallow: /")
    assert web.fetch().result == Result.DISALLOWED


def test_the_start_of_an_endless_robots_file_is_obeyed(web):
    web.on("a.test", "/robots.txt", repeat(b"User-agent: *\nDisallow: /\n#" + b"x" * 9000 + b"\n"))
    assert web.fetch().result == Result.DISALLOWED


def test_nothing_is_fetched_while_robots_cannot_be_read(web):
    web.on("a.test", "/robots.txt", status=503)
    outcome = web.fetch()
    assert (outcome.result.transient, outcome.detail) == (True, "robots.txt: HTTP 503")
    assert set(web.paths("a.test")) == {"/robots.txt"}


def test_crawl_delay_spaces_requests_and_redirects(web):
    web.on("a.test", "/robots.txt", b"User-agent: *\nCrawl-delay: 0.1")
    web.on("a.test", "/", status=302, location="/next")
    assert web.fetch().result == Result.FETCHED
    assert all(later.at - earlier.at >= 0.1 for earlier, later in pairwise(web.requests))


def test_a_very_long_crawl_delay_defers_the_host(web):
    web.on("a.test", "/robots.txt", b"User-agent: *\nCrawl-delay: 86400")
    assert web.fetch().result == Result.DEFERRED


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_host_is_asked_again(web, status):
    web.on("a.test", "/", status=status, retry_after="0")
    web.on("a.test", "/", b"page")
    assert web.fetch().body == b"page"


def test_a_long_retry_after_is_passed_on_to_the_caller(web):
    web.on("a.test", "/0", status=429, retry_after="3600")
    outcomes = web.crawl(pages(web, "a.test", 2))
    assert [outcome.result for outcome in outcomes] == [Result.FAILED, Result.DEFERRED]
    assert {outcome.retry_after.total_seconds() for outcome in outcomes} == {3600}
    assert web.paths("a.test") == ["/robots.txt", "/0"]


def test_a_failing_host_is_left_alone(web):
    for page in range(4):
        web.on("a.test", f"/{page}", status=500)
    outcomes = web.crawl(pages(web, "a.test", 4), retries=0, max_host_failures=2)
    assert [outcome.result for outcome in outcomes] == ["failed"] * 2 + ["deferred"] * 2


def test_the_budget_goes_to_the_first_urls_and_not_all_to_one_host(web):
    queue = (web.url("a.test" if page < 5 else "b.test", f"/{page}") for page in count())
    outcomes = web.crawl(queue, max_pages=3, max_pages_per_host=2)
    assert sorted(outcome.url[-1] for outcome in outcomes) == ["0", "1", "5"]


def test_urls_that_the_time_does_not_reach_have_no_outcome(web):
    assert web.crawl(pages(web, "a.test", 2), host_delay="1h", max_time="1m") == []


def test_links_come_before_lighter_urls_and_within_their_budget(web):
    first, second = pages(web, "a.test", 2)
    crawler, fetched, added = web.crawler([first, second], max_links=2), [], []
    for outcome in crawler:
        fetched.append((outcome.url[-1], outcome.seed))
        if outcome.url == first:
            links = ["/1#known", "mailto:a@a.test", "x", "x", "y", "z"]
            added = [link for link in links if crawler.follow(link, outcome)]
    assert added == ["x", "y"]
    assert fetched == [("0", first), ("x", first), ("y", first), ("1", second)]


@pytest.mark.parametrize(
    "content_type",
    [
        "text/html; charset*0=a; charset*=b",
        "text/html; charset*=a%00b''x",
        f"text/html; charset*{'9' * 5000}=a",
        "text/html, text/html",
    ],
)
def test_a_malformed_content_type_costs_no_page(web, content_type):
    web.on("a.test", "/0", b"<p>page", content_type=content_type)
    assert [outcome.body[:7] for outcome in web.crawl(pages(web, "a.test", 2))] == [b"<p>page"] * 2


@pytest.mark.parametrize(
    ("agent", "is_ours"),
    [
        *((name, True) for name in ("LOGPOND", "Logpond/2.0", "logpond*", "Logpond # us")),
        *((name, False) for name in ("log", "Lo*", "logpond2", "logpond-news", "pond", "")),
    ],
)
def test_a_robots_group_applies_only_if_it_has_our_whole_name(web, agent, is_ours):
    rules = f"User-agent: {agent}\nDisallow: /0\n\nUser-agent: * # the rest\nDisallow: /1\n"
    web.on("a.test", "/robots.txt", rules.encode())
    web.crawl(pages(web, "a.test", 2))
    assert web.paths("a.test") == ["/robots.txt", "/1" if is_ours else "/0"]


@pytest.mark.parametrize("status", [201, 202, 203, 206, 299])
def test_robots_sent_with_any_success_are_obeyed(web, status):
    web.on("a.test", "/robots.txt", b"User-agent: *\nDisallow: /\n", status=status)
    assert web.fetch().result == Result.DISALLOWED
