r"""Undoing a server's escaping, so that a page or an agent has one spelling in every format.

Text becomes what the client sent, with `\xe4` for a control character or a byte that is not UTF-8.
In a URL those, quotes, backslashes and all that is not ASCII are `%E4`, as a browser sends them.
"""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import quote

import polars as pl

from logpond.config.formats import Escaping, Format

_HEX = "[0-9A-Fa-f]{2}"
_ESCAPE: dict[Escaping, str] = {
    "backslash": rf'(?:\\x{_HEX})+|\\["\\bfnrtv]',
    # With the \xe4 that stands for a byte that did not decode.
    "json": rf'(?:\\u{_HEX}{_HEX})+|(?:\\x{_HEX})+|\\["\\/bfnrt]',
    "haproxy": rf"(?:#{_HEX})+",
    # CloudFront leaves letters, digits and the marks that divide a URL as they are.
    "percent": r"(?:%(?i:[0189a-f][0-9a-f]|2[02357]|3[ce]|5[b-e]|60|7[b-f]))+",
}
_CONTROL = r"[\x00-\x08\x0a-\x1f\x7f]"
_NOT_IN_URL = r'["\\]|[^\x20-\x7e]+'
_ASCII_IN_URL = bytes(range(0x20, 0x7F)).translate(None, b'"\\')


def as_text(logged: pl.Series, declared: Format) -> pl.Series:
    """What a field stands for. The series has the field's name."""
    if declared.escaping == "plus" and logged.name in ("user_agent", "forwarded_for"):
        # A crawler gives its home page as `(+http://…)` or `; +http://…`.
        spaced = logged.str.replace_all("+", " ", literal=True).str.replace_many(
            ["( http", "  http"], ["(+http", " +http"]
        )
        # A value with a space in it was in quotes, and needed no such escape.
        logged = logged.zip_with(logged.str.contains(" ", literal=True), spaced)
    elif declared.escaping == "percent" and logged.name == "user_agent":
        # Older CloudFront logs have a space, a quote and a backslash encoded twice.
        logged = logged.str.replace_many({"%20": " ", "%2520": " ", "%2522": '"', "%255C": "\\"})
    elif declared.escaping == "percent" and logged.name == "forwarded_for":
        # In this field, some of them write a space as nginx would.
        logged = logged.str.replace_all("\\x20", " ", literal=True)
    return _replaced(logged, _escaping(declared), _CONTROL, _text)


def as_url(logged: pl.Series, declared: Format) -> pl.Series:
    if declared.escaping == "percent":
        return _replaced(logged, "percent", _NOT_IN_URL, _url_without_gaps)
    if declared.escaping == "plus" and logged.str.contains("[+#]").any():
        # IIS logs the path decoded, and the query as it was sent.
        path = logged.str.extract("^([^?]*)")
        query = logged.str.strip_prefix(path)
        logged = path.str.replace_many({"+": "%20", "#": "%23"}) + query
    return _replaced(logged, _escaping(declared), _NOT_IN_URL, _url)


def _escaping(declared: Format) -> Escaping:
    """Reading a line as JSON has undone JSON's escapes."""
    is_undone = declared.kind == declared.escaping == "json"
    return "none" if is_undone else declared.escaping or "none"


def _replaced(
    logged: pl.Series, escaping: Escaping, unusual: str, spell: Callable[[bytes], str]
) -> pl.Series:
    escape = _ESCAPE.get(escaping)
    pattern = f"{escape}|{unusual}" if escape else unusual
    has_any = logged.str.contains(pattern).fill_null(False)
    if not has_any.any():
        return logged
    is_escape, replace = re.compile(escape or "$^").fullmatch, re.compile(pattern).sub

    @lru_cache(maxsize=10_000)
    def spelled(found: str) -> str:
        return spell(_bytes(found, escaping) if is_escape(found) else found.encode())

    distinct = logged.filter(has_any).unique()
    plain = [replace(lambda found: spelled(found[0]), each) for each in distinct.to_list()]
    return logged.replace(distinct, pl.Series(plain, dtype=pl.String))


def _bytes(escape: str, escaping: Escaping) -> bytes:
    if escaping == "json" and escape[1] != "x":
        # Half of a surrogate pair is no character.
        text: str = json.loads(f'"{escape}"')
        return re.sub("[\ud800-\udfff]", "\ufffd", text).encode()
    if escaping in ("backslash", "json"):
        return escape.encode().decode("unicode_escape").encode("latin-1")
    return bytes.fromhex(escape.replace(escape[0], ""))


def _text(sent: bytes) -> str:
    text = sent.decode(errors="backslashreplace")
    return re.sub(_CONTROL, lambda found: f"\\x{ord(found[0]):02x}", text)


def _url(sent: bytes) -> str:
    return quote(sent, _ASCII_IN_URL)


def _url_without_gaps(sent: bytes) -> str:
    return quote(sent, _ASCII_IN_URL.translate(None, b" #"))
