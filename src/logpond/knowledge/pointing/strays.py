"""Tells a list's items from the adverts, header rows and pagers among them."""

import re
from collections.abc import Sequence

from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup
from logpond.knowledge.pointing.next_link import is_paging_word
from logpond.knowledge.pointing.outline import Outline, is_advert
from logpond.knowledge.pointing.records import Records
from logpond.knowledge.pointing.repeats import (
    shape,
    usual_shape,
)

_SORTING = re.compile(r"[?&](sort|order|orderby|sortby|C)=")


def true_items(items: Sequence[HtmlElement], outline: Outline) -> list[HtmlElement]:
    """With siblings that differ only in class, and without adverts and header rows."""
    usual, members, parents = usual_shape(items), set(items), {e.getparent() for e in items}
    first, records = items[0], Records(items)
    has_links = first in outline.link
    alike = [
        element
        for element in outline.elements
        if element in members
        or (
            element.getparent() in parents
            and element.tag == first.tag
            and (element in outline.link) == has_links
            and outline.text[element] > 0
            and element.tag != "a"
            and markup.overlap(shape(element), usual) >= 0.7
            and records.owner(element) is None
        )
    ]
    has_text = sum(outline.text[item] > 0 for item in alike) * 2 > len(alike)
    has_cells = first.tag == "tr" and sum(len(item) > 1 for item in items) * 2 > len(items)
    kept = [
        item
        for item in alike
        if (outline.text[item] or not has_text)
        and not (usual and usual.isdisjoint(shape(item)))
        and not (has_cells and len(item) == 1 and item[0].get("colspan"))
        and not is_advert(item)
    ]
    # On a site of small ads every item is called one.
    kept = kept if len(kept) * 2 >= len(alike) else alike
    for end in (0, -1):
        if len(kept) > 2 and _is_pager(kept[end]) and not _is_pager(kept[len(kept) // 2]):
            del kept[end]
    return kept[1:] if len(kept) > 2 and _is_header(kept[0], kept[1]) else kept


def _is_pager(item: HtmlElement) -> bool:
    links = [element for element in markup.inside(item) if markup.is_link(element)]
    return bool(links) and all(map(is_paging_word, links))


def _is_header(row: HtmlElement, second: HtmlElement) -> bool:
    if row.tag == "tr" and row.find("td") is None:
        return second.find("td") is not None
    sorting = [
        any(_SORTING.search(e.get("href", "")) for e in markup.inside(each))
        for each in (row, second)
    ]
    return sorting == [True, False]
