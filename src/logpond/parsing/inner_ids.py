"""The ids inside a value: a forwarded list's addresses, and those among `extra`'s fields."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from logpond.config.subscriber_ids import SubscriberIds
from logpond.parsing.clients import IPV4, IPV6, without_port

# How the name of a field ends if it holds a person's id, and if it holds another that follows them.
_PERSON = (
    "(?:user|uid|login|account|customer|member|requester|subscriber|msisdn|phone|mail|_dn)"
    "[_-]?(?:id|name)?"
)
_TRACKER = "(?:visitor|device|imei|imsi|session|token|authorization)[_-]?(?:id)?|cookie[\\w-]*"
_IS_PERSON = re.compile(f"(?<![gu])(?:{_PERSON})$", re.IGNORECASE).search
_IS_ID = re.compile(f"(?<![gu])(?:{_PERSON}|{_TRACKER})$", re.IGNORECASE).search

# What is an id in any field: an address, a mail address, or a number as long as a phone's.
_ANYWHERE = (
    rf"(?<![\w:.]){IPV6}(?![\w:])|(?<![0-9.]){IPV4}(?![0-9]|\.[0-9])"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<![\w:/.-])\+?[0-9]{10,15}(?![\w:/.-])"
)
# Among the headers that HAProxy captured, which have no names: cookies and credentials.
_SECRET = re.compile(r"(?<![^|])(?:[\w.-]+=|(?i:Basic|Bearer|Digest|Negotiate|NTLM) )[^|]*")
_ID = re.compile(_ANYWHERE, re.ASCII)
_ID_OR_HASH = re.compile(f"[0-9a-f]{{32}}|{_ANYWHERE}", re.ASCII)
# Polars finds the few values that are worth a close look.
_MAY_HAVE_ID = (
    rf'(?i-u:{_PERSON}|{_TRACKER})"|{IPV4}|::|(?::[0-9A-Fa-f]{{1,4}}){{7}}|@'
    r'|(?:^|[^0-9A-Za-z/-])[0-9]{10}|_headers"'
)


def ids_in(text: str, kind: str) -> Iterator[str]:
    """Those that may be a person's, as they would land in a column of their own."""
    for name, value in _fields(text).items() if kind == "json" else [("user", text)]:
        yield from _ID_OR_HASH.findall(value := _as_text(value))
        if _IS_PERSON(name):
            yield from (value, *_items(value))


def with_hashes(texts: pl.Series, kind: str, ids: SubscriberIds) -> pl.Series:
    """Each id gets the hash that it has in a column of its own, so that the two still join."""

    def hashed(id_: str) -> str:
        return ids.pseudonyms.of(ids.subscriber(id_))

    spell = _in_json if kind == "json" else _in_list
    likely = texts.filter(texts.str.contains(_MAY_HAVE_ID)) if kind == "json" else texts
    distinct = likely.drop_nulls().unique()
    return texts.replace(distinct, pl.Series([spell(t, hashed) for t in distinct], dtype=pl.String))


def _in_list(text: str, hashed: Callable[[str], str]) -> str:
    return ", ".join(map(hashed, _items(text)))


def _in_json(text: str, hashed: Callable[[str], str]) -> str:
    def spelled(name: str, value: Any) -> Any:
        logged = _as_text(value)
        if _IS_ID(name) and value is not None:
            return hashed(logged)
        if name.endswith("_headers") and _SECRET.search(logged):
            logged = value = _SECRET.sub(lambda found: hashed(found[0]), logged)
        return _ID.sub(lambda found: hashed(found[0]), logged) if _ID.search(logged) else value

    fields = {name: spelled(name, value) for name, value in _fields(text).items()}
    if list(fields) == [""]:
        return str(fields[""])
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _items(text: str) -> list[str]:
    return [without_port(item.strip()) for item in text.split(",")]


def _fields(text: str) -> dict[str, Any]:
    """A project's own format can put any text in the column. That is one field with no name."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        fields = None
    return fields if isinstance(fields, dict) else {"": text}


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
