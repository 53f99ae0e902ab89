"""Reads an untrusted HTTP response within limits."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from string import punctuation
from urllib.parse import quote

import httpcore

from logpond.knowledge.crawl.outcome import Reply, Result
from logpond.knowledge.crawl.walls import wall_announced, wall_in

_REDIRECTS = (301, 302, 303, 307, 308)
_HTML = ("text/html", "application/xhtml+xml")
# 203 is a page that a proxy has passed on.
_PAGES = (200, 203)
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]{1,40})""", re.ASCII)
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_ROBOTS_SIZE = 500 * 1024  # The least that RFC 9309 has a crawler read.
_WALL_STATUSES = (403, 429, 503)
_WALL_SIZE = 128 * 1024
_LONGEST_RETRY_AFTER = timedelta(days=30)


def read_page(response: httpcore.Response, limit: int) -> Reply:
    """Read an HTML page of at most `limit` bytes. No other body is kept."""
    if wall := _wall(response, limit):
        return wall
    if (status := response.status) not in _PAGES:
        return _without_body(response)
    content_type = _header(response, b"content-type")
    if not is_html(content_type):
        return Reply(Result.NOT_HTML, content_type[:100] or "no Content-Type", status)
    return _with_body(response, limit)


def read_resource(response: httpcore.Response, limit: int) -> Reply:
    """Read a reply of any content type, with its headers."""
    reply = _wall(response, limit)
    if reply is None:
        is_success = 200 <= response.status < 300
        reply = _with_body(response, limit) if is_success else _without_body(response)
    return replace(reply, headers=_headers(response))


def read_robots(response: httpcore.Response) -> Reply:
    """Read a robots.txt of any content type. An overlong one is cut at a line's end."""
    if not 200 <= response.status < 300:
        return _without_body(response)
    body = _read_body(response, _ROBOTS_SIZE)
    if len(body) > _ROBOTS_SIZE:
        body = body.rpartition(b"\n")[0]
    return Reply(Result.FETCHED, "", response.status, body)


def parse_retry_after(value: str, now: datetime) -> timedelta | None:
    """Read a Retry-After header, given in seconds or as a date."""
    try:
        if value.isdecimal():
            return timedelta(seconds=min(int(value), _LONGEST_RETRY_AFTER.total_seconds()))
        moment = parsedate_to_datetime(value)
        pause = moment.replace(tzinfo=moment.tzinfo or UTC) - now
    except (ValueError, OverflowError):
        return None
    return min(max(pause, timedelta(0)), _LONGEST_RETRY_AFTER)


def is_html(content_type: str) -> bool:
    """Whether a Content-Type header is that of a page."""
    return re.split(r"[;,\s]", content_type.lower())[0] in _HTML


def too_large(limit: int, status: int | None = None) -> Reply:
    """The reply for a page of more than `limit` bytes."""
    return Reply(Result.TOO_LARGE, f"over {limit} bytes (crawl.max_page_size)", status)


def _wall(response: httpcore.Response, limit: int) -> Reply | None:
    status, content_type = response.status, _header(response, b"content-type")
    if wall := wall_announced(status, _headers(response)):
        return wall
    if status not in _WALL_STATUSES or not is_html(content_type):
        return None
    limit = min(limit, _WALL_SIZE)
    try:
        body = _read_body(response, limit)
    except (httpcore.TimeoutException, httpcore.NetworkError, httpcore.ProtocolError, zlib.error):
        return None  # The status and its Retry-After still count.
    wall = wall_in(body, content_type) if len(body) <= limit else None
    return wall and Reply(wall.result, f"HTTP {status}: {wall.detail}", status)


def _with_body(response: httpcore.Response, limit: int) -> Reply:
    body = _read_body(response, limit)
    if len(body) > limit:
        return too_large(limit, response.status)
    charset = _CHARSET.search(_header(response, b"content-type").lower())
    return Reply(Result.FETCHED, "", response.status, body, charset[1] if charset else None)


def _without_body(response: httpcore.Response) -> Reply:
    status, detail = response.status, f"HTTP {response.status}"
    if status in _REDIRECTS and (location := _header(response, b"location")):
        # Servers send raw UTF-8 or GBK here; escaping the bytes hands back just what they sent.
        escaped = quote(location, safe=punctuation, encoding="latin-1")
        return Reply(Result.TOO_MANY_REDIRECTS, detail, status, location=escaped)
    if status in (408, 429) or status >= 500:
        pause = parse_retry_after(_header(response, b"retry-after"), datetime.now(UTC))
        return Reply(Result.FAILED, detail, status, retry_after=pause)
    return Reply(Result.GONE if status in (404, 410) else Result.UNAVAILABLE, detail, status)


def _header(response: httpcore.Response, name: bytes) -> str:
    values = (value for key, value in response.headers if key.lower() == name)
    return next(values, b"").decode("latin-1")


def _headers(response: httpcore.Response) -> dict[str, str]:
    """The first value of each."""
    pairs = reversed(response.headers)
    return {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in pairs}


def _read_body(response: httpcore.Response, limit: int) -> bytes:
    """The decoded body, or its first `limit + 1` bytes."""
    body = _take(response.iter_stream(), limit + 1)
    encoding = _header(response, b"content-encoding").lower()
    if not body or encoding in ("", "identity"):
        return body
    if encoding not in ("gzip", "x-gzip", "deflate"):
        raise httpcore.RemoteProtocolError(f"Content-Encoding {encoding!r} was not asked for")
    # httpx would inflate each chunk whole, and a chunk can grow a thousandfold.
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
    inflated = inflater.decompress(body, limit + 1)
    if len(body) > limit:
        return inflated.ljust(limit + 1)  # Too large on the wire, however little it holds.
    if len(inflated) <= limit and not inflater.eof:
        raise httpcore.RemoteProtocolError("the compressed body is cut short")
    return inflated


def _take(chunks: Iterable[bytes], size: int) -> bytes:
    taken = bytearray()
    for chunk in chunks:
        taken += chunk
        if len(taken) >= size:
            break
    return bytes(taken[:size])
