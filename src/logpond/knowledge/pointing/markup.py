"""Reads an element's text, its link, and those of its names that will outlast a redesign."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import TypeVar

from lxml import etree
from lxml.html import HtmlElement

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
UNSEEN = frozenset({"head", "script", "style", "noscript", "template", "svg", "select"})

_Member = TypeVar("_Member")
_PLAIN = re.compile(r"[^\W\d][\w-]{0,39}")
_STATE = re.compile(
    r"(is|has|no|with)[-_].*|(.*[-_])?(odd|even|first|last|active|current|cur|selected|on|open"
    r"|hover|focus|visited|disabled|sticky|featured|new|alt|loaded|lazy|lazyload)|bg\d|row\d",
    re.I,
)
_UTILITY = re.compile(
    r"([mp][trblxyse]?|[whzg]|gap|space|col|cols|span|order|top|left|right|bottom)-?\d.*"
    r"|([mp][trblxyse]?|[whd]|min|max|col|bg|text|font|flex|grid|gap|justify|items|align|self"
    r"|border|rounded|shadow|leading|tracking|overflow|object|float|pull|opacity|transition"
    r"|duration|cursor|inline|whitespace|aspect|divide|ring|line-clamp|position|ng|fa|u)-.*"
    r"|flex|grid|block|inline|hidden|relative|absolute|fixed|border|rounded|shadow|truncate|group"
    r"|underline|uppercase|italic|transition|col|clearfix|clear|cf|cl|fl|fr|grow|shrink"
)
_GENERATED = re.compile(
    r"^(css|sc|jsx|svelte|emotion|astro|_)[-_]?(?<![a-z])|\d{3}|\d[a-zA-Z]+\d|[-_]\d+$"
    r"|__(?=.*[A-Z\d])[\w-]{5}$|[A-Z][a-z]?[A-Z].*[a-z]|[a-z]\d+[a-zA-Z]|^[a-z][A-Z]"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_SERIAL = re.compile(r"\d{2,}")
_MOST_CLASSES = 12
_LONGEST_LABEL = 30


def classes(element: HtmlElement) -> tuple[str, ...]:
    """The classes that say what an element is, rather than how it looks or what state it is in."""
    return _meaningful(element.get("class", "")[:500])


@lru_cache(maxsize=4096)
def _meaningful(names: str) -> tuple[str, ...]:
    return tuple(
        name
        for name in names.split()[:_MOST_CLASSES]
        if is_plain(name)
        and not (_STATE.fullmatch(name) or _UTILITY.fullmatch(name) or _GENERATED.search(name))
    )


@lru_cache(maxsize=4096)
def styling(names: str) -> tuple[str, ...]:
    """The classes that elements made by one piece of a site's code share, hashed ones too."""
    kept = (name for name in names.split()[:_MOST_CLASSES] if not _STATE.fullmatch(name))
    return tuple(name for name in kept if not name[-3:].isdigit())


def is_plain(name: str) -> bool:
    return bool(_PLAIN.fullmatch(name))


def stable_id(element: HtmlElement) -> str | None:
    name: str = element.get("id", "")
    is_stable = is_plain(name) and not (_GENERATED.search(name) or _SERIAL.search(name))
    return name if is_stable else None


def name_words(element: HtmlElement) -> frozenset[str]:
    """The words in the class, the id and the role: `mainNav` gives main and nav."""
    names = f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}"
    return _words(names[:300])


@lru_cache(maxsize=4096)
def _words(names: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(names))


def inside(element: HtmlElement, most: int = 80) -> list[HtmlElement]:
    """An element and its first descendants."""
    return list(islice(element.iter(etree.Element), most))


def lineage(element: HtmlElement, most: int | None = None) -> list[HtmlElement]:
    """An element, its parent, and so on up."""
    return [element, *islice(element.iterancestors(), most)]


def opening_text(element: HtmlElement) -> str:
    """The start of the text, on one line. All of it would cost too much for every element."""
    if not len(element):
        return " ".join((element.text or "")[:2000].split())
    parts = []
    for part in inside(element, 30):
        parts.append("" if part.tag in UNSEEN else part.text or "")
        parts.append("" if part is element else f"{part.tail or ''}")
    return " ".join("".join(part[:2000] for part in parts).split())


def own_text(element: HtmlElement) -> str:
    """The text that is in no child."""
    tails = (child.tail or "" for child in element)
    return " ".join(" ".join([element.text or "", *tails]).split())


def width(text: str) -> int:
    """A length by which a Chinese character counts as two letters."""
    return (len(text) + len(text.encode(errors="replace"))) // 2


def leads_somewhere(address: str | None) -> bool:
    address = (address or "").strip().lower()
    return bool(address) and not address.startswith(("#", "javascript", "mailto:", "tel:"))


def is_link(element: HtmlElement) -> bool:
    return element.tag == "a" and leads_somewhere(element.get("href"))


def label_of(element: HtmlElement) -> HtmlElement | None:
    """The sibling that names a value: a th, a dt, or a few words and a colon."""
    label = element.getprevious()
    if label is None or not isinstance(label.tag, str) or (label.tail or "").strip():
        return None
    text = opening_text(label)
    if not 0 < len(text) <= _LONGEST_LABEL or any(map(is_link, inside(label, 5))):
        return None
    is_pair = (label.tag, element.tag) in (("th", "td"), ("dt", "dd"))
    return label if is_pair or text.endswith((":", "：")) else None


def overlap(one: Iterable[object], other: Iterable[object]) -> float:
    """From 0 for nothing in common to 1 for the same members."""
    first, second = set(one), set(other)
    return len(first & second) / len(first | second) if first or second else 1.0


def sample(members: Sequence[_Member], most: int = 30) -> list[_Member]:
    """At most `most` members, spread evenly."""
    if len(members) <= most:
        return list(members)
    return [members[place * len(members) // most] for place in range(most)]
