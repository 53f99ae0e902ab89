"""Reads an untrusted HTTP response within limits."""

import re
import zlib
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from string import punctuation
from urllib.parse import quote

import httpcore

from logpond.knowledge.crawl.outcome import Reply, Result

_REDIRECTS = (301, 302, 303, 307, 308)
_HTML = ("text/html", "application/xhtml+xml")
# 203 is a page that a proxy has passed on.
_PAGES = (200, 203)
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]{1,40})""", re.ASCII)
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_ROBOTS_SIZE = 500 * 1024  # The least that RFC 9309 has a crawler read.
_LONGEST_RETRY_AFTER = timedelta(days=30)


def read_page(response: httpcore.Response, limit: int) -> Reply:
    """Read an HTML page of at most `limit` bytes. No other body is downloaded."""
    if (status := response.status) not in _PAGES:
        return _without_body(response)
    content_type = _header(response, b"content-type")
    if re.split(r"[;,\s]", content_type.lower())[0] not in _HTML:
        return Reply(Result.NOT_HTML, content_type[:100] or "no Content-Type", status)
    body = _read_body(response, limit)
    if len(body) > limit:
        return Reply(Result.TOO_LARGE, f"over {limit} bytes (crawl.max_page_size)", status)
    charset = _CHARSET.search(content_type.lower())
    return Reply(Result.FETCHED, "", status, body, charset[1] if charset else None)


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
