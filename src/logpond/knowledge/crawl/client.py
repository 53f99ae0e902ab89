"""Makes one guarded request.

It is built on httpcore, the layer below httpx, where the connection can be pinned to a checked
address and where there are no cookies, `.netrc` or proxy variables to switch off.

Without a proxy, the address that is checked is the one connected to. With one, the proxy connects:
URLs and literal addresses are checked as ever, and a name is refused if any address that it has
*here* is not permitted. The proxy looks it up again and may get another answer, so only its own
rules can stop DNS rebinding. `proxy_resolves` leaves names to it altogether.
"""

import time
from collections.abc import Callable

import httpcore
import httpx

from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.guard import RefusedError, literal_address
from logpond.knowledge.crawl.network import AddressBook, Deadline, PinnedBackend, Resolver
from logpond.knowledge.crawl.outcome import Reply, Result, described
from logpond.knowledge.crawl.replies import read_page, read_resource, read_robots
from logpond.knowledge.crawl.request import Request

Reader = Callable[[httpcore.Response], Reply]
_PLAIN_GET = Request()


class Client:
    """Safe to share between threads: each request has a connection of its own."""

    def __init__(self, settings: CrawlSettings, resolver: Resolver) -> None:
        self._settings = settings
        self._addresses = AddressBook(resolver, settings.allow_networks)
        self._tls = httpx.create_ssl_context()
        self._proxy = _parse_proxy(settings.proxy.get_secret_value()) if settings.proxy else None

    def get_page(self, url: httpx.URL) -> Reply:
        """Fetch HTML. A redirect is reported, not followed."""
        return self._send(url, lambda response: read_page(response, self._settings.max_page_size))

    def get_robots(self, url: httpx.URL) -> Reply:
        """Fetch a robots.txt. A redirect is reported, not followed."""
        return self._send(url, read_robots)

    def get_resource(self, url: httpx.URL, request: Request) -> Reply:
        """Fetch what a rendered page asks for. A redirect is reported, not followed."""
        limit = self._settings.max_page_size
        return self._send(url, lambda response: read_resource(response, limit), request)

    def _send(self, url: httpx.URL, read: Reader, request: Request = _PLAIN_GET) -> Reply:
        method = "GET" if request.body is None else "POST"
        seconds = self._settings.timeout.total_seconds()
        try:
            with (
                self._pool(url, Deadline(time.monotonic() + seconds)) as pool,
                pool.stream(
                    method,
                    _core_url(url),
                    headers=self._headers(url, request),
                    content=request.body,
                ) as response,
            ):
                return read(response)
        except RefusedError as error:
            return Reply(Result.REFUSED, str(error))
        except httpcore.TimeoutException:
            return Reply(Result.TIMED_OUT, f"no whole reply in {seconds:g} s (crawl.timeout)")
        except Exception as error:  # Whatever a server sends, it costs only its own URL.
            return Reply(Result.FAILED, described(error))

    def _pool(self, url: httpx.URL, deadline: Deadline) -> httpcore.ConnectionPool:
        if self._proxy is None:
            backend = PinnedBackend(self._addresses.permitted, deadline)
        else:
            host = url.raw_host.decode()
            if not self._settings.proxy_resolves or literal_address(host) is not None:
                self._addresses.check_all(host)
            # The only connection is to the proxy, which the project chose and is often private.
            backend = PinnedBackend(self._addresses.resolve, deadline)
        return httpcore.ConnectionPool(self._tls, proxy=self._proxy, network_backend=backend)

    def _headers(self, url: httpx.URL, request: Request) -> list[tuple[bytes, bytes]]:
        given = {name.title().encode(): value.encode() for name, value in request.headers}
        accept = given.pop(b"Accept", b"text/html,application/xhtml+xml,*/*;q=0.1")
        return [
            (b"Host", url.netloc),
            (b"User-Agent", self._settings.user_agent.encode()),
            (b"Accept", accept),
            (b"Accept-Encoding", b"gzip"),
            (b"Connection", b"close"),
            *given.items(),
        ]


def _core_url(url: httpx.URL) -> httpcore.URL:
    return httpcore.URL(
        scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
    )


def _parse_proxy(address: str) -> httpcore.Proxy:
    proxy = httpx.Proxy(address)
    return httpcore.Proxy(_core_url(proxy.url), auth=proxy.raw_auth)
