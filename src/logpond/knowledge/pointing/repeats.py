"""Groups the elements of a page that are built alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup
from logpond.knowledge.pointing.outline import Outline

_NOT_ITEMS = frozenset({"br", "hr", "img", "option", "input", "dd", "th", "thead", "body"})


def repeated_groups(outline: Outline) -> Iterator[list[HtmlElement]]:
    """Elements reached by the same kinds of ancestor, so the cards of every row are together."""
    routes: dict[object, int] = {}
    route_of: dict[HtmlElement | None, int] = {}
    groups: dict[int, list[HtmlElement]] = defaultdict(list)
    for element in outline.elements:
        kind = outline.kind(element)
        key = (route_of.get(element.getparent()), element.tag, kind, element in outline.furniture)
        route = routes.setdefault(key, len(routes))
        if element.tag not in _NOT_ITEMS and (outline.text[element] or element in outline.link):
            groups[route].append(element)
        if not kind and element.tag == "div" and (name := markup.stable_id(element)):
            route = routes.setdefault((route, name.rstrip("0123456789")), len(routes))
        if element.tag == "td" and element.find("table") is not None and not kind:
            is_column = not any(shape(e) == shape(element) for e in _neighbours(element))
            route = routes.setdefault((route, element), len(routes)) if is_column else route
        route_of[element] = route
    for group in filter(repeats, groups.values()):
        yield group
        yield from filter(repeats, _unlike_parts(group))
    known = {(group[0], len(group)) for group in groups.values()}
    yield from (g for g in _namesakes(outline) if (g[0], len(g)) not in known and repeats(g))


def _namesakes(outline: Outline) -> Iterable[list[HtmlElement]]:
    """Elements of one class at one depth, in sections that each have a class of their own."""
    depths: dict[HtmlElement | None, int] = {}
    groups: dict[object, list[HtmlElement]] = defaultdict(list)
    for element in outline.elements:
        depths[element] = depths.get(element.getparent(), 0) + 1
        if (
            (element.tag == "article" or markup.classes(element))
            and outline.pieces[element] > 1
            and element.tag not in _NOT_ITEMS
            and element not in outline.furniture
        ):
            groups[depths[element], element.tag, outline.kind(element)].append(element)
    return groups.values()


def _unlike_parts(group: Sequence[HtmlElement]) -> list[list[HtmlElement]]:
    """On a page without classes, a menu and a list may be reached by the same tags."""
    siblings: dict[object, list[HtmlElement]] = defaultdict(list)
    for element in group:
        siblings[element.getparent()].append(element)
    if not 1 < len(siblings) <= 10 or markup.classes(group[0]) or len(group) < 6:
        return []
    parts: dict[object, list[HtmlElement]] = defaultdict(list)
    for members in siblings.values():
        parts[frozenset(usual_shape(members))].extend(members)
    return list(parts.values()) if len(parts) > 1 else []


def _neighbours(element: HtmlElement) -> list[HtmlElement]:
    return [e for e in (element.getprevious(), element.getnext()) if e is not None]


def repeats(group: Sequence[HtmlElement]) -> bool:
    return len(group) > 1 and len(group) >= 1.4 * len({e.getparent() for e in group})


def shape(element: HtmlElement) -> frozenset[object]:
    parts = markup.inside(element, 30)
    return frozenset((part.tag, child.tag) for part in parts for child in part[:8])


def usual_shape(items: Sequence[HtmlElement]) -> set[object]:
    some = markup.sample(items, 15)
    counts = Counter(part for item in some for part in shape(item))
    return {part for part, count in counts.items() if count * 2 > len(some)}


def first_rows(group: list[HtmlElement]) -> list[HtmlElement]:
    """Where two or three shapes take turns, each turn is one record."""
    shapes = [(shape(element), min(len(element), 9)) for element in group[:24]]
    for start, period in ((0, 2), (0, 3), (1, 2), (1, 3)):
        turn, rest = shapes[start : start + period], shapes[start:]
        if len(rest) >= 3 * period and len(set(turn)) == period:
            firsts = [(form == turn[0]) == (n % period == 0) for n, form in enumerate(rest)]
            are_unlike = markup.overlap(turn[0][0], turn[1][0]) < 0.4
            is_run = group[0].getparent() is group[len(shapes) - 1].getparent()
            if all(firsts) and is_run and (group[0].tag == "tr" or are_unlike):
                return group[start::period]
    return group
