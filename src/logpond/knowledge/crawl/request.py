"""A request that a rendered page makes, whose reply may be of any type."""

from dataclasses import dataclass, field

import httpx

from logpond.knowledge.crawl.guard import RefusedError
from logpond.knowledge.domains import registered_domain


@dataclass(frozen=True)
class Request:
    """What is sent besides the URL and the crawler's own headers."""

    headers: tuple[tuple[str, str], ...] = ()
    body: bytes | None = field(default=None, repr=False)
    """With a body it is a POST, and without one a GET."""

    def redirected(self, status: int | None, source: httpx.URL, target: httpx.URL) -> "Request":
        """The request to make at `target`. A POST is never passed on to another site."""
        if self.body is not None and status in (307, 308):
            if site_of(source) != site_of(target):
                raise RefusedError("a POST goes only to the page's own site")
            return self
        return Request(tuple(header for header in self.headers if header[0] != "content-type"))


def site_of(url: httpx.URL) -> str:
    """The registered domain of a URL's host."""
    return registered_domain(url.raw_host.decode().rstrip("."))
