"""Chooses the path for a field from one or more examples of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup, steps
from logpond.knowledge.pointing.records import Records
from logpond.knowledge.pointing.steps import select

_MOST_EXAMPLES = 4
_ALIKE = 0.3


def field_path(examples: Sequence[HtmlElement], items: Sequence[HtmlElement] = ()) -> str:
    """A path to the examples: from an item if they belong to `items`, and otherwise absolute."""
    if not examples:
        raise ValueError("Click on something in the page first.")
    examples = list(dict.fromkeys(examples))
    records = Records(items)
    owners = [owner for example in examples if (owner := records.owner(example)) is not None]
    if len(owners) == len(examples):
        return relative_path(examples, owners, records)
    return (None if owners else records.heading_path(examples)) or absolute_path(examples)


def absolute_path(examples: Sequence[HtmlElement]) -> str:
    """The tightest path to all the examples."""
    first, wanted = examples[0], set(examples)
    if len(examples) == 1:
        paths = chain(steps.sturdy_paths(first, None), steps.fragile_paths(first, None))
        exact = next((path for path in paths if select(first, path) == [first]), None)
        return steps.shortened(exact or steps.counted_path(first, None), [first])
    sizes = {
        path: len(found)
        for path in dict.fromkeys(chain(_paths(first, None), _any_tag(first, "//")))
        if wanted <= set(found := select(first, path))
    }
    if sizes:
        tightest = min(sizes, key=sizes.__getitem__)
        if sizes[tightest] == len(wanted) or _are_alike(examples):
            return steps.shortened(tightest, [first])
    return " | ".join(absolute_path([example]) for example in examples)


def relative_path(
    examples: Sequence[HtmlElement], owners: Sequence[HtmlElement], records: Records
) -> str:
    """A path from an item. `owners` has the item of each example."""
    wanted: dict[HtmlElement, set[HtmlElement]] = defaultdict(set)
    for example, owner in zip(examples, owners, strict=True):
        wanted[owner].add(example)
    items = list(dict.fromkeys([*wanted, *markup.sample(records.items)]))
    offered = zip(examples[:_MOST_EXAMPLES], owners, strict=False)
    paths = dict.fromkeys(path for pair in offered for path in _paths_from_item(*pair, records))
    covering = [path for path in paths if all(wanted[o] <= set(select(o, path)) for o in wanted)]
    exact = [path for path in covering if all(len(select(o, path)) == 1 for o in wanted)]
    if exact:
        return steps.shortened(_most_general(exact, examples, items), items)
    if covering:
        sizes = {path: sum(len(select(item, path)) for item in wanted) for path in covering}
        smallest = min(sizes.values())
        if smallest == len(examples) or _are_alike(examples):
            return steps.shortened(min(sizes, key=sizes.__getitem__), items)
    alone = (relative_path([e], [o], records) for e, o in zip(examples, owners, strict=True))
    return " | ".join(dict.fromkeys(alone))


def _most_general(
    paths: Sequence[str], examples: Sequence[HtmlElement], items: Sequence[HtmlElement]
) -> str:
    """The first of the paths that find one thing like the examples in the most items."""
    models = [_role(example) for example in examples]
    likeness: dict[HtmlElement, float] = {}

    def worth(found: Sequence[HtmlElement]) -> float:
        if len(found) != 1:
            return 0
        if found[0] not in likeness:
            role = _role(found[0])
            likeness[found[0]] = max(markup.overlap(role, model) for model in models)
        return 1 if likeness[found[0]] > _ALIKE else -1

    scores: dict[str, float] = {}
    for path in paths:
        scores[path] = sum(worth(select(item, path)) for item in items)
        if scores[path] == len(items):
            break
    return max(scores, key=scores.__getitem__)


def _role(element: HtmlElement) -> set[str]:
    """What tells a value from its neighbours: its label, or its names, or its parent's."""
    for holder in markup.lineage(element, 1):
        if (label := markup.label_of(holder)) is not None and label.tag != "dt":
            return {markup.opening_text(label)}
        if names := steps.marks(holder, with_id=False):
            return set(names)
    return set()


def _are_alike(examples: Sequence[HtmlElement]) -> bool:
    first = examples[0]
    return all(
        example.tag == first.tag or set(markup.classes(example)) & set(markup.classes(first))
        for example in examples
    ) and all(_is_kin(example, first) for example in examples)


def _is_kin(one: HtmlElement, other: HtmlElement) -> bool:
    return (
        one.getparent() is other.getparent()
        or markup.overlap(_role(one), _role(other)) > 0
        or (markup.lineage(one, 2)[-1] is markup.lineage(other, 2)[-1])
    )


def _paths(element: HtmlElement, top: HtmlElement | None) -> Iterator[str]:
    if element.tag == "td" and top is not None and element.getparent() is top:
        yield from (f".//{step}" for step in steps.named_steps(element, with_id=False))
        yield f"./td[{steps.position(element)}]"
    yield from steps.sturdy_paths(element, top)
    yield from steps.fragile_paths(element, top)


def _any_tag(element: HtmlElement, start: str) -> Iterator[str]:
    yield from (f"{start}*[{mark}]" for mark in steps.marks(element, with_id=False))
    for heading in markup.lineage(element, 1):
        if heading.tag in markup.HEADINGS:
            inner = "" if heading is element else f"/{steps.tag(element)}"
            yield f"{start}*[self::h2 or self::h3 or self::h4]{inner}"


def _paths_from_item(element: HtmlElement, item: HtmlElement, records: Records) -> Iterator[str]:
    top, way = records.part_holding(element, item)
    if element is top:
        yield way or "."
        return
    for path in chain(_paths(element, top), _any_tag(element, ".//")):
        yield way + path[1:] if way else path
    counted = steps.counted_path(element, top)
    yield f"{way}/{counted}" if way else counted
