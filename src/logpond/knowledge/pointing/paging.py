"""Writes a path to the next page's link that finds it on later pages too."""

import re
from collections.abc import Iterator, Sequence

from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup, numbered, steps
from logpond.knowledge.pointing.field_paths import absolute_path
from logpond.knowledge.pointing.next_link import address_attribute, address_of, next_links
from logpond.knowledge.pointing.outline import Outline
from logpond.knowledge.recognise.page import Page

_LIVE = (
    "@href!='#'",
    "not(starts-with(@href,'javascript'))",
    "not(contains(concat(@class,../@class),'disabled'))",
)
_MOST_TRIED = 5


def next_page_path(example: HtmlElement) -> str:
    """A path for the clicked link that holds on later pages, and selects nothing on the last."""
    nearby = [*markup.lineage(example, 4), *markup.inside(example, 6)]
    link = next((element for element in nearby if address_attribute(element)), example)
    if numbered.page_number(link) is not None:
        for other in [link, *filter(numbered.follows_current, numbered.numbers_beside(link))][:3]:
            if path := numbered.path_after_current(other):
                return path
    attribute = address_attribute(link)
    ending = f"/@{attribute}" if attribute and attribute != "href" else ""
    live = " and ".join(test for test in _LIVE if link.xpath(f"boolean({test})"))
    guard = f"[{live}]" if attribute == "href" and link.tag == "a" else ""
    starts = ["", *(path for _, path in steps.anchors(link, None))]
    for step in _steps(link):
        for start in starts:
            found = steps.select(link, path := f"{start}//{step}{guard}")
            if link in found and all(address_of(other) == address_of(link) for other in found):
                return path + ending
    return absolute_path([link]) + guard + ending


def _steps(link: HtmlElement) -> Iterator[str]:
    name = steps.tag(link)
    if "next" in link.get("rel", ""):
        yield f"{name}[contains(@rel,'next')]"
    text = steps.has_text(link)
    if text and not re.search(r"\d", text):
        yield f"{name}[{text}]"
    for part in markup.inside(link, 4):
        tests = [
            f"@{attribute}={quoted}"
            for attribute in ("aria-label", "title", "alt")
            if (value := part.get(attribute))
            and not re.search(r"\d", value)
            and (quoted := steps.literal(value))
        ]
        tests += [
            f"contains(@src,'{word}')" for word in re.findall("(?i)next", part.get("src", ""))[:1]
        ]
        for test in tests + _forward_marks(part):
            yield f"{name}[{test}]" if part is link else f"{name}[.//*[{test}]]"
    for holder in markup.lineage(link, 1)[1:]:
        yield from (f"{steps.tag(holder)}[{test}]/{name}" for test in _forward_marks(holder))
    if word := re.search(r"(?i)\b(more|next)\b", markup.opening_text(link)):
        yield f"{name}[contains(.,'{word[0]}')]"
    if words := re.match(r"[^\d'\"]{2,}", markup.opening_text(link)):
        quoted = steps.literal(words[0].strip())
        yield from [f"{name}[starts-with(normalize-space(),{quoted})]"] if quoted else []


def _forward_marks(element: HtmlElement) -> list[str]:
    names = [name for name in element.get("class", "").split()[:12] if markup.is_plain(name)]
    tests = [steps.has_class(n) for n in names if re.search("next|nxt|more|right", n, re.I)]
    name = markup.stable_id(element)
    return [*tests, f"@id='{name}'"] if name else tests


def find_next_page(page: Page, outline: Outline, items: Sequence[HtmlElement]) -> str | None:
    """The path of the link that continues the list, if there is one."""
    for link in next_links(page, outline, items)[:_MOST_TRIED]:
        if numbered.page_number(link) is None or "next" in link.get("rel", ""):
            return next_page_path(link)
        if path := numbered.path_after_current(link):
            return path
    return None
