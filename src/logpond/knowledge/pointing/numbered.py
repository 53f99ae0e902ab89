"""Reads a pager of numbers: which page this is, and which link comes after it."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup, steps

_NUMBER = re.compile(r"[\[(【第\s]*(?:page\s*)?([0-9]{1,5})[\])】页\s]*(?:\(current\))?", re.I)
_RANGE = re.compile(r"\[?([0-9]{0,4}[16]) ?[-–] ?([0-9]{1,5})]?")
_CURRENT = re.compile(r"(.*[-_])?(active|cur|curr|current\w*|selected|on|now|this\w*)", re.I)
_HAS_DIGIT = "translate(.,'0123456789','')!=."


def page_number(element: HtmlElement) -> int | None:
    return numbers[0] if (numbers := _numbers(element)) else None


def _numbers(element: HtmlElement) -> range:
    """A page is called by its own number, or by those of its items: 26-50."""
    text = markup.opening_text(element)
    found = _NUMBER.fullmatch(text) or _RANGE.fullmatch(text)
    return range(int(found[1]), int(found.groups()[-1]) + 1) if found else range(0)


def path_after_current(link: HtmlElement) -> str | None:
    """The path of "the link after the current page's number", if that is what `link` is."""
    if (number := page_number(link)) is None:
        return None
    cell = _cell(link)
    down = "" if cell is link else "//a"
    for current in _current_steps(cell, number - 1):
        # Without the test for a digit, the last page would give the link to the "Last" page.
        tail = f"{current}/following-sibling::{steps.tag(cell)}[1]{down}[{_HAS_DIGIT}]"
        starts = [path for _, path in steps.anchors(cell, None)]
        for start in [*starts, ""]:
            if start or _is_rare(link, current):
                found = steps.select(link, f"{start}//{tail}")
                if link in found and all(e.get("href") == link.get("href") for e in found):
                    return steps.shortened(f"{start}//{tail}", [link])
    return None


def numbers_beside(link: HtmlElement) -> list[HtmlElement]:
    """The numbered links of the pager that a link is in."""
    for holder in markup.lineage(link, 3)[1:]:
        links = filter(markup.is_link, markup.inside(holder, 120))
        if numbered := [other for other in links if other is not link and page_number(other)]:
            return numbered
    return []


def follows_current(link: HtmlElement) -> bool:
    number = page_number(link)
    return number is not None and any(_current_steps(_cell(link), number - 1))


def _is_rare(link: HtmlElement, step: str) -> bool:
    """libxml2 takes quadratic time over the siblings of very many elements."""
    return bool(link.xpath(f"count(//{step}) < 500"))


def _cell(link: HtmlElement) -> HtmlElement:
    """The link, or the li or td that holds nothing else."""
    cell = link
    for holder in islice(link.iterancestors(), 2):
        if holder[1:2] or markup.own_text(holder):
            break
        cell = holder
    return cell


def _current_steps(cell: HtmlElement, number: int) -> Iterator[str]:
    earlier = list(islice(cell.itersiblings(etree.Element, preceding=True), 2))
    parent = cell.getparent()
    text = earlier[0].tail if earlier else (None if parent is None else parent.text)
    if re.search(rf"(^|[\s\[|]){number}[\s\]|]*$", (text or "")[-40:]):
        yield from (f"text()[{_HAS_DIGIT}]{which}" for which in ("[last()]", ""))
    current = next((other for other in earlier if number in _numbers(other)[-1:]), None)
    if current is None:
        return
    name, parts = steps.tag(current), markup.inside(current, 4)
    for part in parts:
        names = [n for n in part.get("class", "").split()[:12] if markup.is_plain(n)]
        tests = [steps.has_class(n) for n in names if _CURRENT.fullmatch(n)]
        if part.get("aria-current", "false") != "false":
            tests.insert(0, "@aria-current!='false'")
        for test in tests:
            yield f"{name}[{test}]" if part is current else f"{name}[.//*[{test}]]"
    if not any(map(markup.is_link, parts)):
        unlinked = "not(descendant-or-self::a[@href!='#'][not(starts-with(@href,'javascript'))])"
        is_plain = name != cell.tag and all(part.tag != "a" for part in parts)
        yield f"{name}[{_HAS_DIGIT}]" + ("" if is_plain else f"[{unlinked}]")
    elif any(part.tag in ("b", "strong") for part in parts) and not len(cell):
        yield f"{name}[.//b or .//strong]"
