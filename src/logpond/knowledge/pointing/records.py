"""Says which item of a list an element belongs to, even if it is not inside the item."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile

from lxml import etree
from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup, steps

_MOST_PARTS = 6


class Records:
    """A list's items, each with the siblings after it that carry on its record: a dt's dd."""

    def __init__(self, items: Sequence[HtmlElement]) -> None:
        self.items = items
        self._members = set(items)

    def parts(self, item: HtmlElement) -> list[HtmlElement]:
        """The item, then the rest of its record."""
        after = self._after(item)
        if item.tag == "dt":
            return [item, *takewhile(lambda part: part.tag == "dd", after)]
        usual = takewhile(lambda pair: (pair[0], pair[1].tag) in self._usual, enumerate(after))
        return [item, *(part for _, part in usual)]

    def owner(self, element: HtmlElement) -> HtmlElement | None:
        lineage = markup.lineage(element)
        if (item := next((e for e in lineage if e in self._members), None)) is not None:
            return item
        for holder in lineage:
            for earlier in islice(holder.itersiblings(etree.Element, preceding=True), _MOST_PARTS):
                if earlier in self._members and holder in self.parts(earlier):
                    return earlier
        return None

    def part_holding(self, element: HtmlElement, item: HtmlElement) -> tuple[HtmlElement, str]:
        """The part of a record that an element is in, and the step to it from the item, if any."""
        parts, lineage = self.parts(item), set(markup.lineage(element))
        place, part = next(pair for pair in enumerate(parts) if pair[1] in lineage)
        if part is item:
            return item, ""
        name = steps.tag(part)
        # Counted by tag, a record that lacks the part would be given the next record's.
        if not all(len(self.parts(other)) > place for other in markup.sample(self.items)):
            return part, "/".join(
                [
                    "following-sibling::*[1]/self::" + steps.tag(step)
                    for step in parts[1 : place + 1]
                ]
            )
        count = sum(name in ("*", other.tag) for other in parts[1 : place + 1])
        return part, f"following-sibling::{name}[{count}]"

    def heading_path(self, examples: Sequence[HtmlElement]) -> str | None:
        """The path from an item to its group's heading, if that is what the examples are."""
        if (item := self._item_after(examples[0])) is None:
            return None
        following = [self._item_after(example) for example in examples[1:4]]
        items = [item, *(other for other in following if other is not None)]
        items += markup.sample(self.items, 12)
        for path in _heading_paths(examples[0], item):
            if steps.select(item, path) != [examples[0]]:
                continue
            found = [steps.select(other, path) for other in items]
            headings = {heading for each in found for heading in each}
            if (
                all(len(each) == 1 for each in found)
                and len(headings) > 1
                and headings >= set(examples[:4])
                and all(self.owner(heading) is None for heading in headings)
            ):
                return steps.shortened(path, items)
        return None

    def _item_after(self, element: HtmlElement) -> HtmlElement | None:
        page = element.getroottree().iter(etree.Element)
        any(other is element for other in page)
        return next((other for other in page if other in self._members), None)

    def _after(self, item: HtmlElement) -> list[HtmlElement]:
        siblings = islice(item.itersiblings(etree.Element), _MOST_PARTS)
        return list(takewhile(lambda sibling: sibling not in self._members, siblings))

    @cached_property
    def _usual(self) -> set[tuple[int, object]]:
        items = markup.sample(self.items)
        counts = Counter(
            (place, part.tag) for item in items for place, part in enumerate(self._after(item))
        )
        return {key for key, count in counts.items() if count > 0.6 * len(items)}


def _heading_paths(heading: HtmlElement, item: HtmlElement) -> Iterator[str]:
    above = set(item.iterancestors())
    group = next((other for other in heading.iterancestors() if other in above), None)
    if group is not None:
        name = steps.tag(group)
        count = sum(name in ("*", e.tag) for e in [*steps.below(item, group)[1:], group])
        ways = [f"ancestor::{name}[{mark}][1]" for mark in steps.marks(group, with_id=False)[:2]]
        for way in [*ways, f"ancestor::{name}[{count}]"]:
            yield from (way + path[1:] for path in islice(steps.sturdy_paths(heading, group), 8))
    for holder in steps.below(heading, group)[:3]:
        name = steps.tag(holder)
        down = "".join(f"/{steps.tag(e)}" for e in reversed(steps.below(heading, holder)))
        for test in [*(f"[{mark}]" for mark in steps.marks(holder, with_id=False)[:2]), ""]:
            yield f"preceding::{name}{test}[1]{down}"
        if holder.get("colspan"):
            yield f"preceding::{name}[@colspan][1]{down}"
