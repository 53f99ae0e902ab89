"""A small web on 127.0.0.1, and a fence that keeps every test inside it."""

import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.crawler import Crawler
from tests.knowledge.loop import loop_project


@dataclass(frozen=True)
class Request:
    host: str
    path: str
    target: str
    headers: dict
    at: float


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = urlsplit("//" + self.headers["Host"]).hostname
        path = urlsplit(self.path).path
        self.server.requests.append(
            Request(host, path, self.path, dict(self.headers), time.monotonic())
        )
        default = [(404, {}, b"") if path == "/robots.txt" else (200, {}, b"<p>page</p>")]
        replies = self.server.routes.get((host, path), default)
        with suppress(OSError):  # The crawler hangs up on replies that it will not read.
            self.send(*(replies.pop(0) if len(replies) > 1 else replies[0]))

    def do_CONNECT(self):
        self.server.tunnels.append(self.path)
        self.send(403, {}, b"")

    def send(self, status, headers, body):
        if status:
            self.send_response(status)
            for name, value in {"Content-Type": "text/html", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass


class Web(ThreadingHTTPServer):
    """Plays every host, and a proxy that forwards nothing."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.requests, self.tunnels, self.connections = {}, [], [], []

    def server_bind(self):
        self.socket.bind(self.server_address)  # The parent's would look up the machine's name.
        self.port = self.socket.getsockname()[1]

    def url(self, host, path="/", scheme="http"):
        return f"{scheme}://{host}:{self.port}{path}"

    def on(self, host, path, body=b"", status=200, **headers):
        """Add a reply. Replies are given in turn, and the last one for ever."""
        named = {name.replace("_", "-").title(): value for name, value in headers.items()}
        self.routes.setdefault((host, path), []).append((status, named, body))

    def paths(self, host):
        return [request.path for request in self.requests if request.host == host]

    def crawler(self, urls, resolver=lambda host: ["127.0.0.1"], **settings):
        quick = {"allow_networks": ["127.0.0.1/32"], "host_delay": "0s", "backoff": "0s"}
        return Crawler(urls, CrawlSettings.parse(quick | settings, "test"), resolver)

    def crawl(self, urls, **settings):
        return list(self.crawler(urls, **settings))

    def fetch(self, host="a.test", path="/", scheme="http", **settings):
        [outcome] = self.crawl([self.url(host, path, scheme)], **settings)
        return outcome


@pytest.fixture
def web(monkeypatch):
    server = Web()
    connect = socket.create_connection

    def fenced(address, *args, **kwargs):
        assert address == ("127.0.0.1", server.port), f"a test tried to reach {address}"
        server.connections.append(address)
        return connect(address, *args, **kwargs)

    monkeypatch.setattr(socket, "create_connection", fenced)
    thread = threading.Thread(target=server.serve_forever, args=(0.005,))
    thread.start()
    yield server
    server.shutdown()
    server.server_close()
    thread.join()


@pytest.fixture
def project(tmp_path_factory, tmp_path, web):
    return loop_project(tmp_path_factory, tmp_path / "project", web)


@pytest.fixture
def on_day(monkeypatch):
    now = time.time
    return lambda day: monkeypatch.setattr(time, "time", lambda: now() + day * 86_400)
