"""What a draft reads from the pages that are open in the editor."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from lxml import html

from logpond.base.errors import InputError
from logpond.knowledge.collecting.records import as_values
from logpond.knowledge.collecting.table import as_cell
from logpond.knowledge.editor.drafts import Problems, usable_part, without
from logpond.knowledge.editor.proposal import Draft
from logpond.knowledge.editor.view import elements_of
from logpond.knowledge.recognise.field_spec import in_long_form
from logpond.knowledge.recognise.page import Page
from logpond.knowledge.recognise.page_reader import FailedXPathError
from logpond.knowledge.recognise.templates import Record, Template
from logpond.knowledge.recognise.xpath import NAMESPACES, XPATH_ERRORS

MOST_ROWS = 200
_LONGEST_CELL = 300

# A page, and the URL of the link that it was opened from if it is an item's detail page.
Opened = tuple[Page, str | None]


def preview(draft: Draft, pages: Sequence[Opened], shown: int) -> dict[str, Any]:
    """A key that is wrong is left out, so the rest of the table stays."""
    failed: Problems = {}
    while True:
        spec, problems = usable_part(draft)
        if spec is None:
            return {"problems": problems | failed, "columns": [], "pages": [], "marks": {}}
        try:
            found = _read(Template(Path("the template"), spec), pages, shown)
        except FailedXPathError as error:
            failed[error.key] = error.why
            if not without(draft, error.key):
                raise
        else:
            return found | {"problems": problems | failed}


def _read(template: Template, pages: Sequence[Opened], shown: int) -> dict[str, Any]:
    details = {link: template.detail_fields(page) for page, link in pages if link}

    def row(record: Record) -> dict[str, Any]:
        fields = {**record.fields, **details.get(record.detail_url or "", {})}
        cells = {name: as_cell(value)[:_LONGEST_CELL] for name, value in as_values(fields).items()}
        return {"cells": cells, "detail": record.detail_url, "kept": template.accepts(fields)}

    def result(page: Page) -> dict[str, Any]:
        found = template.extract(page)
        rows = list(map(row, found.records[:MOST_ROWS]))
        return {"rows": rows, "count": len(found.records), "next_page": found.next_page}

    return {
        "columns": list(template.spec.all_fields),
        "pages": [None if link else result(page) for page, link in pages],
        "marks": _marks(template, *pages[shown]),
    }


def _marks(template: Template, page: Page, link: str | None) -> dict[str, list[int]]:
    """The numbers of the elements that each key selects."""
    spec, numbers = template.spec, {each: n for n, each in enumerate(elements_of(page))}
    items = [] if link else template.items_on(page)[:MOST_ROWS]
    within = items if spec.items and not link else [page.document]
    key, fields = ("detail_fields", spec.detail_fields) if link else ("fields", spec.fields)
    found = {f"{key}.{n}": selected(in_long_form(fields[n]).xpath, within) for n in fields}
    if not link:
        found["items"] = items
        found["follow.detail"] = selected(filter(None, [spec.follow.detail]), within)
        found["follow.next_page"] = selected(filter(None, [spec.follow.next_page]), [page.document])
    return {key: [numbers[each] for each in elements] for key, elements in found.items()}


def selected(xpaths: Iterable[str], within: Sequence[html.HtmlElement]) -> list[html.HtmlElement]:
    """The elements that these paths select, or whose attributes or text they do."""
    found: list[object] = []
    for xpath in xpaths:
        for context in within:
            try:
                nodes = context.xpath(xpath, namespaces=NAMESPACES)
            except XPATH_ERRORS as error:
                raise InputError(f"'{xpath}' is not XPath 1.0 ({error}). Fix it first.") from None
            found += nodes if isinstance(nodes, list) else []
    holders = (node if isinstance(node, html.HtmlElement) else _holder(node) for node in found)
    return list(dict.fromkeys(each for each in holders if isinstance(each, html.HtmlElement)))


def _holder(node: object) -> object:
    return getattr(node, "getparent", lambda: None)()
