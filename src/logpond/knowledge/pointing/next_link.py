"""Recognises the link to a list's next page, by its wording, its names and its place."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup, numbered
from logpond.knowledge.pointing.outline import Outline
from logpond.knowledge.pointing.records import Records
from logpond.knowledge.recognise.page import Page
from logpond.knowledge.recognise.templates import absolute, split_url

_ADDRESS = re.compile(r"data-[a-z-]*(url|href|next|link)[a-z-]*")
_NEXT = re.compile(
    r"\W*((go to )?(the )?next( \d+)?( page| results?| posts| entries| items)?"
    r"|(older|earlier)( posts| entries| articles| stories| news)?|[下后後]一?[页頁]|次へ|次のページ"
    r")(\W*(page )?\d+ ?(of|/) ?\d+)?\W*",
    re.I,
)
_MORE = re.compile(
    r"\W*((load|show|view|see)( \d+)? more( \w+)?|more( results| posts| stories| articles| items)?"
    r"|(点击)?(加载|查看|显示|浏览)?更多\w{0,2})\W*",
    re.I,
)
_ONWARD = re.compile(r"\W*(next|more|older)( \w+){1,3}\W*", re.I)
_PAGE_ENDING = re.compile(r"([/_-](page|pg?|index|list)?[/_-]?\d*)?(\.\w+)?/?$")
_ELSEWHERE = re.compile(
    r"prev|newer|last|first|上一?[页篇]|下一[篇条]|[尾末首]页|next (post|art)", re.I
)
_ARROWS = {">": 3, "›": 3, "→": 3, "＞": 3, "❯": 3, "»": 2, ">>": 2}
_PAGED = re.compile(
    r"page|[?&](p|pn|start|offset|cursor|after|before)=|[_/=p-]\d+(\.\w+|/)?$", re.I
)
_PAGER = re.compile(r"pag(e|es|er|ing|ination|enavi|elist)|pg|fenye")
_NOT_PAGER = frozenset({"sidebar", "side", "carousel", "slider", "swiper", "calendar", "comments"})
_MOST_LINKS = 400
_JUST_AFTER = 12
_DATED = re.compile(r"20\d\d[/-]?[01]\d[/-]?[0-3]\d")


def next_links(page: Page, outline: Outline, items: Sequence[HtmlElement]) -> list[HtmlElement]:
    """The links that may continue the list, the likeliest first."""
    listed, places = set(items), {}
    for place, element in enumerate(outline.elements):
        if element.getparent() in listed:
            listed.add(element)
        places[element] = place
    end = max(places[element] for element in listed)
    rest = [e for part in Records(items).parts(items[-1])[1:] for e in markup.inside(part)]
    reach = _JUST_AFTER + sum(element in places for element in rest)
    around_list, ranks = set(items[0].iterancestors()), {}
    links = [e for e in outline.elements if e not in listed and address_of(e)]
    nearest = sorted(links, key=lambda link: abs(places[link] - end))[:_MOST_LINKS]
    for link in [*filter(address_of, page.document.findall("head/link")[:100]), *nearest]:
        after = places.get(link, end) - end
        if (
            (rank := _rank(link, page.url, is_just_after=0 < after < reach))
            and _is_live(link)
            and not _is_elsewhere(link, around_list)
            and absolute(page.url, address_of(link)) != page.url.partition("#")[0]
        ):
            ranks[link] = (-rank, after < 0, abs(after))
    return sorted(ranks, key=ranks.__getitem__)


def address_attribute(element: HtmlElement) -> str | None:
    if element.tag in ("a", "link") and markup.leads_somewhere(element.get("href")):
        return "href"
    for name in map(str, element.attrib):
        if _ADDRESS.fullmatch(name) and re.match(r"[^#]*[/?]", element.get(name, "")):
            return name
    return None


def address_of(element: HtmlElement) -> str:
    attribute = address_attribute(element)
    return element.get(attribute, "") if attribute else ""


def _rank(link: HtmlElement, page_url: str, *, is_just_after: bool) -> float:
    """How sure it is that a link leads to the next page. 0 if it does not."""
    text = markup.opening_text(link)
    labels = [
        label[:60]
        for part in markup.inside(link, 3)
        for name in ("aria-label", "title", "alt")
        if (label := part.get(name))
    ]
    if len(text) > 40 or any(_ELSEWHERE.search(label) for label in [text, *labels]):
        return 0
    if any(_NEXT.fullmatch(label) for label in [text, *labels]):
        return 9
    if "next" in link.get("rel", "").lower().split():
        return 8
    if numbered.page_number(link) is not None:
        is_day = _DATED.search(address_of(link))
        return 4 if numbered.follows_current(link) and not is_day else 0
    if _MORE.fullmatch(text):
        is_plain = bool(re.search("load|加载", text, re.I)) or address_attribute(link) != "href"
        return 1 if is_plain or (is_just_after and _is_paged(link)) else 0
    words = frozenset().union(*map(markup.name_words, [*markup.lineage(link, 1), *link[:1]]))
    if not text and any("next" in e.get("src", "").lower() for e in markup.inside(link, 3)):
        words |= {"next"}
    if not words.isdisjoint({"next", "nxt", "nextpage"}) and "last" not in words:
        return 6 if _is_paged(link) else 0
    if text in _ARROWS or (not text and "right" in words):
        return _arrow_rank(link, _ARROWS.get(text, 2))
    is_onward = is_just_after and _ONWARD.fullmatch(text) and _is_paged(link)
    return 1 if is_onward and _stem(absolute(page_url, address_of(link))) == _stem(page_url) else 0


def _stem(url: str) -> tuple[str, str]:
    """What the addresses of a list's pages have in common."""
    parts = split_url(url)
    return parts.netloc, _PAGE_ENDING.sub("", parts.path[:200])


def _arrow_rank(link: HtmlElement, rank: int) -> int:
    """An arrow may lead to the last page instead. The numbers beside it tell."""
    if numbers := numbered.numbers_beside(link):
        following = {other.get("href") for other in numbers if numbered.follows_current(other)}
        if following:
            return 5 if rank == 3 and link.get("href") in following else 0
    return rank if _is_paged(link) else 0


def _is_paged(link: HtmlElement) -> bool:
    words = (word for holder in markup.lineage(link, 3) for word in markup.name_words(holder))
    return bool(_PAGED.search(address_of(link)[-200:])) or any(map(_PAGER.fullmatch, words))


def _is_live(link: HtmlElement) -> bool:
    names = " ".join(holder.get("class", "") for holder in markup.lineage(link, 1))
    return link.get("aria-disabled") != "true" and not re.search(r"disabled(?!:)", names)


def _is_elsewhere(link: HtmlElement, around_list: Collection[HtmlElement]) -> bool:
    """Whether it turns the pages of a sidebar, a carousel or a calendar."""
    holders = takewhile(lambda holder: holder not in around_list, markup.lineage(link, 8))
    return any(e.tag == "aside" or markup.name_words(e) & _NOT_PAGER for e in holders)


def is_next_or_number(link: HtmlElement) -> bool:
    return bool(numbered.page_number(link) or _NEXT.fullmatch(markup.opening_text(link)))


def is_paging_word(link: HtmlElement) -> bool:
    text = markup.opening_text(link)
    return numbered.page_number(link) is not None or bool(
        (not text.strip("<>«»‹›←→ ") and text)
        or _NEXT.fullmatch(text)
        or _MORE.fullmatch(text)
        or (len(text) < 15 and _ELSEWHERE.search(text))
    )
