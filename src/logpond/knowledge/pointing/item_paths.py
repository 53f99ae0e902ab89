"""Writes the path that selects a list's items and nothing between them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup, steps
from logpond.knowledge.pointing.lists import list_around
from logpond.knowledge.pointing.outline import Outline, is_advert_sign
from logpond.knowledge.pointing.steps import select

_MOST_CONDITIONS = 3
_MOST_BASES = 3


def items_path(examples: Sequence[HtmlElement]) -> str:
    """The path of the list that was clicked in. Raises `ValueError` if there is none."""
    if not examples:
        raise ValueError("Click on one item of the list first.")
    outline = Outline(examples[0].getroottree().getroot())
    if items := list_around(examples, outline) or _siblings_holding(examples):
        return path_of_items(items)
    raise ValueError(
        "What you clicked does not seem to be part of a list. "
        "Click the title of one item, then the title of another."
    )


def _siblings_holding(examples: Sequence[HtmlElement]) -> list[HtmlElement]:
    """Two clicks on like things mean a list, however little else suggests one."""
    first, last = examples[0], examples[-1]
    above = set(last.iterancestors())
    parent = next((element for element in first.iterancestors() if element in above), None)
    if parent is None or first.tag != last.tag:
        return []
    one, other = steps.below(first, parent)[-1], steps.below(last, parent)[-1]
    if one is other or one.tag != other.tag:
        return []
    shared = set(markup.classes(one)) & set(markup.classes(other))
    return [e for e in parent if e.tag == one.tag and shared <= set(markup.classes(e))]


def path_of_items(items: Sequence[HtmlElement]) -> str:
    """An absolute path to the items, or to as nearly those as can be written."""
    model, wanted = items[len(items) // 2], set(items)
    nearest: dict[str, int] = {}
    for paths in (steps.sturdy_paths(model, None), steps.fragile_paths(model, None)):
        surplus: dict[str, list[HtmlElement]] = {}
        for path in dict.fromkeys(paths):
            found = set(selected := select(model, path))
            if found == wanted:
                return steps.shortened(path, [model])
            nearest[path] = len(found - wanted) + 2 * len(wanted - found)
            if found > wanted:
                surplus[path] = [element for element in selected if element not in wanted]
        for base in sorted(surplus, key=lambda path: len(surplus[path]))[:_MOST_BASES]:
            narrowed = base + _conditions(items, surplus[base])
            for path in (narrowed, f"{narrowed}[position()>1]"):
                if (found := set(select(model, path))) == wanted:
                    return steps.shortened(path, [model])
                nearest[path] = len(found - wanted) + 2 * len(wanted - found)
    return steps.shortened(min(nearest, key=nearest.__getitem__), [model])


def _conditions(items: Sequence[HtmlElement], others: Sequence[HtmlElement]) -> str:
    """Predicates that the items meet and as few of the others as can be."""
    some = markup.sample(items, 60)
    others = markup.sample(others, 30)
    offered = dict.fromkeys([*_signs(others[:6]), *_contents(some[0]), *_differences(others[:4])])
    failing = {
        test: {other for other in others if not other.xpath(f"boolean({test})")}
        for test in offered
        if all(item.xpath(f"boolean({test})") for item in some)
    }
    chosen, left = "", set(others)
    for _ in range(_MOST_CONDITIONS):
        best = max(failing, key=lambda test: len(failing[test] & left), default=None)
        if best is None or not failing[best] & left:
            break
        chosen, left = f"{chosen}[{best}]", left - failing[best]
    return chosen


def _signs(others: Sequence[HtmlElement]) -> Iterator[str]:
    for other in others:
        for sign in islice(filter(is_advert_sign, markup.inside(other, 30)), 2):
            tests = [*steps.marks(sign, with_id=False)]
            tests += [f"@{name}" for name in _data_attributes(sign)]
            if sponsor := re.match(r"(?i)\w+ by ", markup.opening_text(sign)):
                tests.append(f"starts-with(normalize-space(),'{sponsor[0]}')")
            if not len(sign) and (text := steps.has_text(sign)):
                tests.append(text)
            for test in tests:
                yield f"not({test})" if sign is other else f"not(.//{steps.tag(sign)}[{test}])"


def _contents(item: HtmlElement) -> Iterator[str]:
    yield from steps.marks(item, with_id=False)
    parts = markup.inside(item, 15)[1:]
    yield from (steps.tag(part) for part in parts if part.getparent() is item)
    yield from (f".//{steps.tag(part)}" for part in parts)
    for part in parts:
        yield from (f".//{steps.tag(part)}[{m}]" for m in steps.marks(part, with_id=False)[:1])
    yield from (f"@{name}" for name in _data_attributes(item))
    yield from ("td[2]", "td[3]", "normalize-space()")
    yield from (step.partition("[")[2][:-1] for step in steps.styled_steps(item))


def _differences(others: Sequence[HtmlElement]) -> Iterator[str]:
    for other in others:
        yield from (f"not({mark})" for mark in steps.marks(other))
        yield from (f"not(.//{steps.tag(part)})" for part in markup.inside(other, 8)[1:])
        if start := re.match(r"#|mailto:|tel:|javascript:", other.get("href", "")):
            yield f"not(starts-with(@href,'{start[0]}'))"
    yield from ("not(@class)", "not(td[@colspan])", "not(.//a[contains(@href,'sort=')])")


def _data_attributes(element: HtmlElement) -> list[str]:
    names = (str(name) for name in islice(element.attrib, 12))
    return [n for n in names if n.startswith("data-") and n.isascii() and markup.is_plain(n)]
