"""Ranks the repeated elements of a page by how like a list of records they are."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup
from logpond.knowledge.pointing.next_link import is_next_or_number, is_paging_word
from logpond.knowledge.pointing.outline import Outline
from logpond.knowledge.pointing.records import Records
from logpond.knowledge.pointing.repeats import (
    first_rows,
    repeated_groups,
    repeats,
    shape,
    usual_shape,
)
from logpond.knowledge.pointing.strays import true_items

_MOST_GROUPS = 60
_LEAST_SCORE = 5
_MENU_WIDTH = 18
_MOST_PIECES = 60
_MOST_BESIDE_ARTICLE = 500


@dataclass(frozen=True)
class Listing:
    items: Sequence[HtmlElement]
    score: float


def main_list(outline: Outline) -> Sequence[HtmlElement]:
    """The items that the page is there to list. An article has none."""
    groups = sorted(repeated_groups(outline), key=lambda group: -_promise(group, outline))
    listings = [
        Listing(found.items, found.score * (0.15 if found.items[0] in outline.furniture else 1))
        for group in groups[:_MOST_GROUPS]
        if (found := _listing(group, outline))
    ]
    if not listings:
        return []
    best = _best(listings, outline)
    if best.score < _LEAST_SCORE and not _is_all_there_is(best.items, outline):
        return []
    return [] if _is_beside_article(best.items, outline) else true_items(best.items, outline)


def _is_all_there_is(items: Sequence[HtmlElement], outline: Outline) -> bool:
    """A few short links are a menu, unless the page has hardly anything else."""
    furniture = outline.furniture
    around = [each for each in furniture if each.getparent() not in furniture]
    content = outline.text[outline.elements[0]] - _text(around, outline)
    is_linked = len(items) >= 3 and all(item in outline.link for item in items)
    return is_linked and items[0] not in furniture and _text(items, outline) >= 0.6 * content


def list_around(examples: Sequence[HtmlElement], outline: Outline) -> Sequence[HtmlElement]:
    """The items of the likeliest list that has all the examples, or none."""
    parents = set(markup.lineage(examples[0], 30))
    groups = [g for g in repeated_groups(outline) if any(e.getparent() in parents for e in g)]
    holding, apart = [], []
    for listing in filter(None, (_listing(group, outline) for group in groups[-_MOST_GROUPS:])):
        items = true_items(listing.items, outline)
        owners = set(map(Records(items).owner, examples))
        if None not in owners:
            holding.append(Listing(items, listing.score))
            apart += holding[-1:] if len(owners) > 1 else []
    return _best(apart or holding, outline).items if holding else []


def _promise(group: Sequence[HtmlElement], outline: Outline) -> float:
    text = sum(min(outline.text[element], 200) for element in group)
    return text * (0.15 if group[0] in outline.furniture else 1)


def _listing(group: list[HtmlElement], outline: Outline) -> Listing | None:
    items = first_rows(group)
    linked = [item for item in items if item in outline.link]
    if len(linked) >= 0.6 * len(items):
        items = linked
    if not repeats(items) or _are_page_sections(items, outline):
        return None
    some, usual, records = markup.sample(items, 15), usual_shape(items), Records(items)
    likeness = fmean(markup.overlap(shape(item), usual) for item in some)
    worths = [_worth(records.parts(item), outline) for item in some]
    worth = min(fmean(worths), 1.5 * median(worths))
    different = len({markup.opening_text(item) or item for item in some}) / len(some)
    if _is_before_pager(items, records):
        worth = 1.3 * max(worth, 2)
    # Menus and footers have short links by the dozen, which must not add up to a list.
    count = min(len(items), 60 if worth > 2 else 12) ** 0.6 * (0.5 if len(items) == 2 else 1)
    return Listing(items, worth * count * different * (0.2 + 0.8 * likeness))


def _is_before_pager(items: Sequence[HtmlElement], records: Records) -> bool:
    holders = markup.lineage(records.parts(items[-1])[-1], 2)
    after = next((e for holder in holders if (e := holder.getnext()) is not None), None)
    links = [] if after is None else list(filter(markup.is_link, markup.inside(after, 12)))
    return any(map(is_next_or_number, links)) and not is_paging_word(items[-1])


def _are_page_sections(items: Sequence[HtmlElement], outline: Outline) -> bool:
    """A header, a body and a footer, rather than records: few, and each built its own way."""
    if len(items) > 6:
        return False
    sizes = sorted(outline.text[item] for item in items)
    usual = usual_shape(items)
    likeness = fmean(markup.overlap(shape(item), usual) for item in items)
    return sizes[-1] > 300 and likeness < 0.6


def _worth(parts: Sequence[HtmlElement], outline: Outline) -> float:
    """Highest for a long title with a link, more text, a heading and a picture."""
    item = parts[0]
    text = sum(outline.text.get(part, 0) for part in parts)
    pieces = sum(outline.pieces.get(part, 0) for part in parts)
    tags = {element.tag for element in markup.inside(item, 30)}
    if pieces > _MOST_PIECES:
        return 0.1
    if (link := outline.link.get(item)) is None:
        is_record = pieces >= 3 or (pieces == 2 and bool(markup.classes(item)))
        is_text = item.tag in {"p", "section", "dt", *markup.HEADINGS} or text > 600
        return 4 if is_record and not is_text else 0.1
    has_heading, has_image = not tags.isdisjoint(markup.HEADINGS), "img" in tags
    if has_image and not text:
        return 2.5
    if item.tag == "p" and outline.prose[item] > 3 * outline.text[link] and "br" not in tags:
        return 0.5
    if item.tag == "td" and pieces < 2 and not has_image:
        return 0.5
    if pieces <= 1 and not has_image and not has_heading:
        worth = float(min(text, 60) ** 0.5 * min(1, text / _MENU_WIDTH / 1.5) ** 2)
        return worth * (0.4 if _is_in_submenu(item) else 1)
    links = [e for e in markup.inside(item, 60) if e.tag == "a" and e in outline.text]
    linked = sum(outline.text[e] for e in links)
    if len(links) > 4 and outline.text[link] < 1.5 * _MENU_WIDTH and linked > 0.8 * text:
        return 0.5
    other = min(max(text - outline.text[link], 0), 100) / 100
    richness = 1 + 0.2 * min(pieces - 1, 3) + 0.5 * (other + has_heading + has_image)
    return float(min(max(outline.text[link], text / 3), 50) ** 0.5 * richness)


def _is_in_submenu(item: HtmlElement) -> bool:
    holders = markup.lineage(item, 4)[1:]
    return any(holder.tag == "li" and holder[0].tag == "a" for holder in holders)


def _best(listings: Sequence[Listing], outline: Outline) -> Listing:
    """The highest score, unless its items are only rows or sections of another list."""
    best = max(listings, key=lambda listing: listing.score)
    for inner in sorted(listings, key=lambda listing: -listing.score):
        if inner.score > 0.4 * best.score and _fills(inner.items, best.items, outline):
            best = inner
        elif _are_headed(best.items, outline) and _fills(inner.items, best.items, outline):
            # The links of an index are short, and are a list only by being under its headings.
            best = Listing(inner.items, best.score)
    return best


def _are_headed(items: Sequence[HtmlElement], outline: Outline) -> bool:
    """Whether each starts with a heading that leads nowhere, such as a letter or a month."""
    return all(
        len(item) and item[0].tag in markup.HEADINGS and item[0] not in outline.link
        for item in markup.sample(items, 15)
    )


def _fills(inner: Sequence[HtmlElement], outer: Sequence[HtmlElement], outline: Outline) -> bool:
    holders, some, usual = set(outer), markup.sample(inner, 15), usual_shape(inner)
    return (
        len(inner) >= 2 * len(outer)
        and all(not holders.isdisjoint(markup.lineage(item, 6)[1:]) for item in some)
        and all(item in outline.link for item in some)
        and fmean(markup.overlap(shape(item), usual) for item in some) > 0.8
        and _text(inner, outline) > 0.75 * _text(outer, outline)
        and not _are_cells(inner, outer, outline)
    )


def _are_cells(inner: Sequence[HtmlElement], rows: Sequence[HtmlElement], outline: Outline) -> bool:
    """Whether bare links are the columns of the rows, such as a title and its author."""
    is_bare = all(outline.pieces[e] == 1 and e.find(".//img") is None for e in markup.sample(inner))
    return is_bare and len(inner) < 4 * len(rows) and len(inner) % len(rows) == 0


def _text(elements: Collection[HtmlElement], outline: Outline) -> int:
    return sum(outline.text.get(element, 0) for element in elements)


def _is_beside_article(items: Sequence[HtmlElement], outline: Outline) -> bool:
    if len(items) > _MOST_BESIDE_ARTICLE and items[0] not in outline.furniture:
        return False
    records = Records(items)
    listed = {part for item in items for part in records.parts(item)}
    size, holders = _text(listed, outline), {item.getparent() for item in items}
    prose = 0
    for element in outline.elements:
        if element.getparent() in listed:
            listed.add(element)
        elif not (element in listed or element in holders or element in outline.furniture):
            prose = max(prose, outline.prose[element])
    if items[0] in outline.furniture:
        return prose > 150
    return prose > max(400, size)
