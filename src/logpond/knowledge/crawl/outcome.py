"""What became of a URL."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum


class Result(StrEnum):
    """How a fetch ended. The values are stable, so they can be stored."""

    FETCHED = "fetched"
    NOT_HTML = "not_html"
    TOO_LARGE = "too_large"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    GONE = "gone"  # 404 or 410
    UNAVAILABLE = "unavailable"  # any other reply that asking again would not change
    DISALLOWED = "disallowed"  # by robots.txt
    REFUSED = "refused"  # by the guard
    CAPTCHA = "captcha"
    LOGIN_REQUIRED = "login_required"
    TIMED_OUT = "timed_out"
    FAILED = "failed"  # name lookup, connection, TLS, a broken reply, 408, 429 or 5xx
    DEFERRED = "deferred"  # not tried: over the budget, or its host is failing or wants a pause

    @property
    def transient(self) -> bool:
        """Whether the URL is worth another try soon."""
        return self in (Result.TIMED_OUT, Result.FAILED, Result.DEFERRED)


@dataclass(frozen=True)
class Reply:
    """How one request ended. `location` is set when it was redirected."""

    result: Result
    detail: str = ""
    status: int | None = None
    body: bytes = field(default=b"", repr=False)
    charset: str | None = None
    location: str | None = None
    retry_after: timedelta | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)


@dataclass(frozen=True)
class Outcome:
    """The last word on a URL in one crawl, after redirects and retries."""

    url: str
    """Exactly as the caller gave it."""
    seed: str
    """The queue's URL that led here: `url` itself, unless this is a followed link."""
    final_url: str
    result: Result
    detail: str
    status: int | None
    body: bytes = field(repr=False)
    charset: str | None
    """From the Content-Type header."""
    retry_after: timedelta | None
    """The pause that the host asked for, if any."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """By their names in lower case. Only `Crawler.request` gives them."""


def outcome_of(url: str, seed: str, final_url: str, reply: Reply) -> Outcome:
    """A reply as the last word on `url`."""
    return Outcome(
        url=url,
        seed=seed,
        final_url=final_url,
        result=reply.result,
        detail=reply.detail,
        status=reply.status,
        body=reply.body,
        charset=reply.charset,
        retry_after=reply.retry_after,
        headers=reply.headers,
    )


def described(error: Exception) -> str:
    """An error as an outcome's detail. It may quote the reply, and must be fit to store."""
    text = f"{type(error).__name__}: {error}"[:200]
    return "".join(character if character.isprintable() else " " for character in text)
