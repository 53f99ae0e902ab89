"""A page as data from which the editor's frame builds a harmless likeness.

No markup is passed on, so nothing depends on two parsers agreeing. The frame's sandbox and its
policy would stop a script or a request even if one got through.
"""

import re
from collections.abc import Iterable
from typing import Any

from lxml import etree, html

from logpond.knowledge.recognise.page import Page

MOST_ELEMENTS = 60_000

# Any other is shown as a plain box.
_TAGS = frozenset(
    "a abbr address article aside b bdi blockquote body br button caption center cite code col "  # noqa: SIM905
    "colgroup dd del details dfn div dl dt em fieldset figcaption figure font footer h1 h2 h3 h4 "
    "h5 h6 header hr i img ins kbd label legend li main mark nav ol p pre q s section small span "
    "strong sub summary sup table tbody td tfoot th thead time tr u ul".split()
)
_UNSEEN = frozenset(
    "audio base embed frame head iframe link math meta noscript object script select style svg "  # noqa: SIM905
    "template textarea title video".split()
)
_ATTRIBUTES = (
    "class",
    "id",
    "style",
    "alt",
    "colspan",
    "rowspan",
    "dir",
    "lang",
    "hidden",
    "width",
    "height",
)
_LOADS = re.compile(
    r"@import[^;{]{0,2000};?|@font-face\s*\{[^}]{0,9000}\}|url\([^)]{0,2000}\)", re.I
)


def elements_of(page: Page) -> list[html.HtmlElement]:
    """An element's number is its place here."""
    return [
        each for each in page.document.iter(etree.Element) if isinstance(each, html.HtmlElement)
    ]


def view_of(page: Page, style_sheets: Iterable[str] = ()) -> dict[str, Any]:
    """`nodes` has each element's number, its parent's, tag, attributes, text and the text after."""
    elements = elements_of(page)[:MOST_ELEMENTS]
    shown = {page.document: 0}
    nodes = []
    for number, element in enumerate(elements):
        if (parent := element.getparent()) is None or parent not in shown:
            continue
        if element.tag in _UNSEEN:
            nodes.append([number, shown[parent], "", {}, "", element.tail or ""])
            continue
        shown[element] = number
        tag = element.tag if element.tag in _TAGS else "div" if element.tag == "form" else "span"
        attributes = {name: v for name in _ATTRIBUTES if (v := element.get(name)) is not None}
        if "style" in attributes:
            attributes["style"] = _LOADS.sub("", attributes["style"])
        texts = element.text or "", element.tail or ""
        nodes.append([number, shown[parent], tag, attributes, *texts])
    styles = [*style_sheets, *(each.text or "" for each in elements if each.tag == "style")]
    return {"nodes": nodes, "styles": [_LOADS.sub("", each) for each in styles]}
