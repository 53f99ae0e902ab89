"""Proposes a page's list, its fields and its links, with no rule typed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup, steps
from logpond.knowledge.pointing.columns import Column, Columns
from logpond.knowledge.pointing.field_paths import absolute_path
from logpond.knowledge.pointing.item_paths import path_of_items
from logpond.knowledge.pointing.lists import main_list
from logpond.knowledge.pointing.naming import field_name
from logpond.knowledge.pointing.outline import Outline
from logpond.knowledge.pointing.paging import find_next_page
from logpond.knowledge.recognise.page import Page

_MOST_TEXTS = 10
_PAGE_FIELDS = ("author", "date", "price")


@dataclass(frozen=True)
class SuggestedField:
    name: str
    xpath: str
    kind: Literal["text", "link", "image"]


@dataclass(frozen=True)
class Suggestion:
    items: str | None
    """None for a page that is not a list. Its fields are then absolute."""
    fields: tuple[SuggestedField, ...]
    detail: str | None
    """From an item to the link to its own page."""
    next_page: str | None


def suggest(page: Page) -> Suggestion:
    """What a person would most likely want to read from a page."""
    outline = Outline(page.document)
    items = main_list(outline)
    if not items:
        return Suggestion(None, tuple(_page_fields(outline)), None, None)
    columns = Columns(items, outline)
    detail = columns.detail()
    return Suggestion(
        items=path_of_items(items),
        fields=tuple(_list_fields(columns, detail)),
        detail=detail.xpath if detail else None,
        next_page=find_next_page(page, outline, items),
    )


def _list_fields(columns: Columns, detail: Column | None) -> list[SuggestedField]:
    title = columns.title()
    fields = [SuggestedField("title", title.xpath, "text")] if title else []
    if detail:
        fields.append(SuggestedField("link", detail.xpath, "link"))
    if image := max(columns.images, key=lambda column: column.variety, default=None):
        fields.append(SuggestedField("image", image.xpath, "image"))
    seen = {title.values} if title else set()
    # What is the same in every item is a label or a button, and is the first to be left out.
    for column in sorted(columns.texts, key=lambda column: len(set(column.values)) == 1):
        if column.values not in seen and len(seen) < _MOST_TEXTS and not _is_label(column):
            seen.add(column.values)
            taken = {"link", "image", *(field.name for field in fields)}
            name = field_name(column.cells[0], "text", taken)
            fields.append(SuggestedField(name, column.xpath, "text"))
    return fields


def _is_label(column: Column) -> bool:
    is_fixed = len(set(filter(None, column.values))) == 1
    is_button = column.cells[0].tag in ("a", "button") and not markup.classes(column.cells[0])
    return is_fixed and (is_button or max(column.values).endswith((":", "：")))


def _page_fields(outline: Outline) -> Iterator[SuggestedField]:
    shown = [element for element in outline.elements if outline.text[element]]
    content = [element for element in shown if element not in outline.furniture]
    titles = [e for e in content if e.tag == "h1"] or [e for e in shown if e.tag == "h1"]
    titles = titles or [e for e in content if e.tag == "h2"]
    titles = titles or steps.select(outline.elements[0], "head/title")
    if titles:
        yield SuggestedField("title", absolute_path(titles[:1]), "text")
    start = shown.index(titles[0]) if titles and titles[0] in shown else 0
    yield from _facts([e for e in shown[start + 1 : start + 150] if outline.text[e] < 80])
    body = max(content, key=outline.prose.__getitem__, default=None)
    if body is not None and outline.prose[body] > 60:
        yield SuggestedField("text", absolute_path([body]), "text")


def _facts(elements: Sequence[HtmlElement]) -> Iterator[SuggestedField]:
    """The author, the date, the price, and values with a label."""
    taken = {"title", "text"}
    for element in elements:
        if len(taken) < _MOST_TEXTS and markup.own_text(element):
            name = field_name(element, "text", ())
            if markup.label_of(element) is not None or (name in _PAGE_FIELDS and name not in taken):
                taken.add(name := field_name(element, "text", taken))
                yield SuggestedField(name, absolute_path([element]), "text")
