"""Single requests: the guard on real connections, proxies, TLS and hostile replies."""

import gzip
import ssl
import time
import tracemalloc
from datetime import UTC, datetime, timedelta
from itertools import chain, repeat

import pytest
import trustme

from logpond.base.errors import SettingsError
from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl import network
from logpond.knowledge.crawl.outcome import Result
from logpond.knowledge.crawl.replies import parse_retry_after


def trickle(chunk):
    while True:
        yield chunk
        time.sleep(0.02)


@pytest.mark.parametrize("host", ["a.test", "127.0.0.1"])
def test_a_private_address_is_never_connected_to(web, host):
    outcome = web.fetch(host, allow_networks=[])
    assert outcome.result == Result.REFUSED
    assert "crawl.allow_networks" in outcome.detail
    assert web.connections == []


@pytest.fixture
def inside_is_private(monkeypatch):
    """A resolver under which 127.0.0.1 is refused whenever it is the address of inside.test."""
    asked = []
    monkeypatch.setattr(network, "is_permitted", lambda *_: asked[-1] != "inside.test")
    return lambda host: asked.append(host) or ["127.0.0.1"]


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_the_address_is_checked_at_each_redirect(web, inside_is_private, path):
    web.on("a.test", path, status=302, location=web.url("inside.test"))
    assert web.fetch(resolver=inside_is_private).result == Result.REFUSED
    assert web.paths("inside.test") == []


def test_the_address_is_checked_again_for_each_connection(web, monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr(network, "is_permitted", lambda *_: next(verdicts))
    assert web.fetch().result == Result.REFUSED
    assert web.paths("a.test") == ["/robots.txt"]


def test_a_name_is_looked_up_once_for_each_connection(web):
    asked = []
    web.fetch(resolver=lambda host: asked.append(host) or ["127.0.0.1"])
    assert len(asked) == len(web.connections) == 2


@pytest.mark.parametrize("start", ["ftp://b.test", "http://me:pw@b.test", "http://2130706433"])
def test_the_url_is_checked_at_each_redirect(web, start):
    web.on("a.test", "/", status=302, location=f"{start}:{web.port}/")
    assert web.fetch().result == Result.REFUSED
    assert len(web.connections) == 2


def test_an_unknown_name_fails(web):
    def resolver(host):
        raise OSError("no such host")

    assert web.fetch(resolver=resolver).result == Result.FAILED


def test_a_proxy_carries_every_request_with_its_own_credentials(web):
    assert web.fetch(proxy=f"http://me:pw@proxy.test:{web.port}").result == Result.FETCHED
    assert [r.target for r in web.requests] == [web.url("a.test", p) for p in ("/robots.txt", "/")]
    assert web.requests[0].headers["Proxy-Authorization"] == "Basic bWU6cHc="


def test_https_asks_the_proxy_for_a_tunnel(web):
    outcome = web.fetch(scheme="https", proxy=web.url("proxy.test"), retries=0)
    assert (outcome.result, web.tunnels) == (Result.FAILED, [f"a.test:{web.port}"])


@pytest.mark.parametrize(
    ("host", "proxy_resolves", "result"),
    [("a.test", False, "refused"), ("a.test", True, "fetched"), ("127.0.0.1", True, "refused")],
)
def test_what_the_guard_checks_behind_a_proxy(web, host, proxy_resolves, result):
    proxy = web.url("proxy.test")
    outcome = web.fetch(host, proxy=proxy, proxy_resolves=proxy_resolves, allow_networks=[])
    assert outcome.result == result
    assert bool(web.connections) == (result == "fetched")


def test_a_wrong_proxy_is_refused_without_showing_its_password():
    with pytest.raises(SettingsError, match="proxy") as error:
        CrawlSettings.parse({"proxy": "http://me:hunter2"}, "logpond.yml")
    assert "hunter2" not in str(error.value)


def test_the_certificate_is_checked_against_the_name(web, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("a.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    web.socket = context.wrap_socket(web.socket, server_side=True)
    assert web.fetch("a.test", scheme="https").result == Result.FETCHED
    assert "CERTIFICATE_VERIFY_FAILED" in web.fetch("b.test", scheme="https", retries=0).detail


def test_requests_name_the_crawler_and_carry_no_cookies(web, monkeypatch):
    monkeypatch.setenv("http_proxy", web.url("127.0.0.1"))
    web.on("a.test", "/", status=302, location="/next", set_cookie="id=1")
    web.fetch()
    last = web.requests[-1]
    assert last.target == "/next"
    assert last.headers["User-Agent"].startswith("Logpond/")
    assert set(last.headers) == {"Host", "User-Agent", "Accept", "Accept-Encoding", "Connection"}


def test_a_compressed_page_comes_with_its_charset(web):
    body = "<p>新闻</p>".encode("gbk")
    headers = {"content_encoding": "gzip", "content_type": 'Text/HTML; charset="GBK"'}
    web.on("a.test", "/", gzip.compress(body), **headers)
    outcome = web.fetch(max_page_size=100)
    assert (outcome.result, outcome.body, outcome.charset) == (Result.FETCHED, body, "gbk")


@pytest.mark.parametrize(
    ("start", "chunk"),
    [
        (b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n", b"x"),
        (b"HTTP/1.1 200 OK\r\nX-Slow: ", b"x"),
        (b"", b"HTTP/1.1 100 Continue\r\n\r\n"),
    ],
)
def test_a_slow_reply_is_cut_off_although_bytes_keep_coming(web, start, chunk):
    web.on("a.test", "/", chain([start], trickle(chunk)), status=None)
    assert web.fetch(timeout="0.3s", retries=0).result == Result.TIMED_OUT


def test_an_endless_reply_is_too_large(web):
    web.on("a.test", "/", repeat(b"x" * 8192))
    assert web.fetch().result == Result.TOO_LARGE


def test_an_endless_compressed_reply_that_holds_nothing_is_too_large(web):
    empty_blocks = repeat(b"\0\0\0\xff\xff" * 1000)
    web.on("a.test", "/", chain([gzip.compress(b"")[:10]], empty_blocks), content_encoding="gzip")
    assert web.fetch(max_page_size="50kB").result == Result.TOO_LARGE


@pytest.mark.parametrize(("size", "result"), [(1000, "fetched"), (1001, "too_large")])
@pytest.mark.parametrize(("encoding", "pack"), [("identity", bytes), ("gzip", gzip.compress)])
def test_the_size_limit_is_exact(web, size, result, encoding, pack):
    web.on("a.test", "/", pack(b"x" * size), content_encoding=encoding)
    assert web.fetch(max_page_size=1000).result == result


def test_a_compressed_bomb_is_not_inflated(web):
    web.on("a.test", "/", gzip.compress(bytes(40_000_000)), content_encoding="gzip")
    crawler = web.crawler([web.url("a.test")], max_page_size="100kB")
    tracemalloc.start()
    try:
        [outcome] = crawler
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert outcome.result == Result.TOO_LARGE
    assert peak < 5_000_000


def test_a_reply_that_is_not_html_is_not_downloaded(web):
    web.on("a.test", "/", trickle(b"x"), content_type="video/mp4")
    outcome = web.fetch()
    assert (outcome.result, outcome.detail, outcome.body) == (Result.NOT_HTML, "video/mp4", b"")


@pytest.mark.parametrize(
    "reply",
    [
        {"body": b"not http\r\n\r\n", "status": None},
        {"body": b"", "status": None},
        {"body": b"short", "content_length": "100"},
        {"body": b"not gzip", "content_encoding": "gzip"},
        {"body": gzip.compress(b"page")[:-9], "content_encoding": "gzip"},
        {"body": b"x", "content_encoding": "br"},
    ],
)
def test_a_broken_reply_fails(web, reply):
    web.on("a.test", "/", **reply)
    assert web.fetch(retries=0).result == Result.FAILED


@pytest.mark.parametrize(
    ("value", "pause"),
    [
        ("120", timedelta(minutes=2)),
        ("Mon, 01 Jan 2024 01:00:00 GMT", timedelta(hours=1)),
        ("Sun, 31 Dec 2023 00:00:00 GMT", timedelta(0)),
        ("9" * 400, timedelta(days=30)),
        ("soon", None),
        ("", None),
    ],
)
def test_retry_after(value, pause):
    assert parse_retry_after(value, datetime(2024, 1, 1, tzinfo=UTC)) == pause
