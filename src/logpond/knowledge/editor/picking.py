"""Turning a click on a page into an XPath."""

from collections.abc import Collection
from typing import Literal

from lxml import html

from logpond.base.errors import InputError
from logpond.knowledge.editor.preview import selected
from logpond.knowledge.editor.view import elements_of
from logpond.knowledge.pointing.paths import field_name, field_path, items_path, next_page_path
from logpond.knowledge.recognise.page import Page

Purpose = Literal["field", "items", "detail", "next_page", "step"]

_MOST_EXAMPLES = 50


def pick(
    page: Page,
    number: int,
    purpose: Purpose,
    *,
    items: str | None = None,
    widen: str | None = None,
    taken: Collection[str] = (),
) -> dict[str, str]:
    """The path for an element, and a name and kind for its field. `widen` is a path to extend."""
    elements = elements_of(page)
    if not 0 <= number < len(elements):
        raise InputError("That element is not on this page. Open the page again.")
    clicked, whole = elements[number], [page.document]
    in_list = selected([items], whole) if items and purpose in ("field", "detail") else []
    if purpose == "detail":
        clicked = _link_at(clicked)
    earlier = selected([widen], in_list or whole)[:_MOST_EXAMPLES] if widen else []
    try:
        if purpose == "items":
            xpath = items_path([*earlier[:1], clicked])
        elif purpose == "next_page":
            xpath = next_page_path(clicked)
        else:
            xpath = field_path(list(dict.fromkeys([*earlier, clicked])), in_list)
    except ValueError as error:
        raise InputError(str(error)) from None
    kind = "image" if clicked.tag == "img" else "text"
    return {"xpath": xpath, "kind": kind, "name": field_name(clicked, kind, taken)}


def _link_at(clicked: html.HtmlElement) -> html.HtmlElement:
    if not (links := selected(["ancestor-or-self::a[@href][1]", ".//a[@href]"], [clicked])):
        raise InputError("That is not a link. Click the one that opens an item's own page.")
    return links[0]
