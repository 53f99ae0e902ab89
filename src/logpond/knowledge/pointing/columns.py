"""Finds what most of a list's items have: the columns of the table that they would make."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup, steps
from logpond.knowledge.pointing.field_paths import relative_path
from logpond.knowledge.pointing.outline import Outline
from logpond.knowledge.pointing.records import Records

_EMPHASIS = frozenset({"em", "b", "strong", "mark", "i", "font"})
_NOT_TITLES = frozenset({"tag", "tags", "author", "user", "date", "price", "more"})
_MOST_COLUMNS = 30


@dataclass(frozen=True)
class Column:
    xpath: str
    cells: Sequence[HtmlElement]
    """What it selects first in each of the sampled items that have it."""
    values: tuple[str, ...]
    """For each sampled item: the text, or the address of a link or an image."""
    share: float
    """Of the items, how many have it."""

    @property
    def variety(self) -> float:
        return len(set(filter(None, self.values))) / len(self.values)


class Columns:
    """The texts, links and images of a list."""

    def __init__(self, items: Sequence[HtmlElement], outline: Outline) -> None:
        self._records, self._outline = Records(items), outline
        self._items = markup.sample(items, 20)
        self.texts, self.links, self.images = map(self._find, ("text", "link", "image"))

    def title(self) -> Column | None:
        return max(self.texts, key=_title_score, default=None)

    def detail(self) -> Column | None:
        """The title's link, or else the link that differs most and is repeated most."""
        title = self.title()
        near = {e for cell in title.cells for e in _around(cell)} if title else set()
        repeats = Counter(column.values for column in self.links)
        return max(
            (column for column in self.links if column.variety > 0.3),
            key=lambda column: (
                2 * column.variety + (column.cells[0] in near) + 0.1 * repeats[column.values]
            ),
            default=None,
        )

    def _find(self, kind: str) -> list[Column]:
        slots: dict[object, list[tuple[HtmlElement, HtmlElement]]] = defaultdict(list)
        for item in self._items:
            for slot, element in self._slots(item, kind):
                slots[slot].append((element, item))
        usual = [found for found in slots.values() if len(found) >= 0.25 * len(self._items)]
        columns: list[Column] = []
        covered: set[HtmlElement] = set()
        for found in usual[:_MOST_COLUMNS]:
            element, item = found[0]
            if sum(cell in covered for cell, _ in found) * 2 > len(found):
                continue
            examples = [element, *(self._namesakes(found) if kind == "text" else [])]
            path = relative_path(examples, [item] * len(examples), self._records)
            selected = [steps.select(other, path) for other in self._items]
            cells = [each[0] for each in selected if each]
            values = tuple(_value(each[0], kind) if each else "" for each in selected)
            if (share := sum(map(bool, values)) / len(values)) >= 0.5:
                covered.update(cell for each in selected for cell in each)
                columns.append(Column(path, cells, values, share))
        return columns

    def _namesakes(self, found: Sequence[tuple[HtmlElement, HtmlElement]]) -> list[HtmlElement]:
        """A second example, where each item has its own number of them, as with tags."""
        runs = [_run(element) for element, _ in found]
        varies = len({len(run) for run in runs if len(run) > 1}) > 1
        return runs[0][1:2] if varies or markup.classes(found[0][0]) else []

    def _slots(self, item: HtmlElement, kind: str) -> Iterator[tuple[object, HtmlElement]]:
        """Each element of the kind, with a key that its like in other items will have too."""
        seen: Counter[object] = Counter()
        for place, part in enumerate(self._records.parts(item)):
            for element in markup.inside(part, 120):
                if element in self._outline.text and _is_of_kind(element, kind):
                    near = markup.lineage(element, 0 if element is part else 1)
                    key = (place, *((e.tag, e is part or self._outline.kind(e)) for e in near))
                    seen[key] += 1
                    yield (key, seen[key]), element


def _run(element: HtmlElement) -> list[HtmlElement]:
    parent = element.getparent()
    children = [] if parent is None else parent[:30]
    is_run = all(e.tag == element.tag and e.get("class") == element.get("class") for e in children)
    return list(children) if is_run and children[:1] == [element] and element.tag != "td" else []


def _is_of_kind(element: HtmlElement, kind: str) -> bool:
    if kind != "text":
        return markup.is_link(element) if kind == "link" else element.tag == "img"
    parent = element.getparent()
    if element.tag in _EMPHASIS and parent is not None and not markup.classes(element):
        around = markup.own_text(parent)
        if len(around) > 40 or (around and parent.tag in {"a", "p", *markup.HEADINGS}):
            return False
    return any(character.isalnum() for character in markup.own_text(element))


def _value(element: HtmlElement, kind: str) -> str:
    if kind == "text":
        return " ".join(element.text_content().split())
    names = ("href",) if kind == "link" else ("data-src", "data-original", "src", "srcset")
    return next(filter(None, map(element.get, names)), "")


def _around(cell: HtmlElement) -> list[HtmlElement]:
    return [*markup.lineage(cell, 4), *markup.inside(cell, 6)]


def _title_score(column: Column) -> float:
    cell = column.cells[0]
    holders = markup.lineage(cell, 2)
    length = fmean(markup.width(value) for value in column.values if value)
    letters = fmean(sum(map(str.isalpha, v[:80])) / len(v[:80]) for v in column.values if v)
    is_named = cell.get("itemprop") in ("name", "headline") or any(
        word.endswith("title") or word in ("tit", "name", "subject", "headline")
        for holder in holders[:2]
        for word in markup.name_words(holder)
    )
    signs = (
        2.5 * any(holder.tag in markup.HEADINGS for holder in holders)
        + 1.5 * any(map(markup.is_link, markup.lineage(cell, 4)))
        + 1.0 * is_named
        + 1.5 * min(length, 30) / 30
        - 1.0 * (length > 110)
        - 2.0 * any(markup.name_words(holder) & _NOT_TITLES for holder in holders[:2])
    )
    return (1 + signs) * column.variety * (0.3 + 0.7 * letters)
