"""Writes the XPaths that could lead to an element, the sturdiest first."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup

_TAG = re.compile(r"[a-z][a-z0-9_-]{0,39}")
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_XML_SPACE = re.compile(r"[ \t\r\n]+")
_EXACT_CLASS = re.compile(r"contains\(concat\(' ',normalize-space\(@class\),' '\),' ([\w-]+) '\)")
_NAMING = ("itemprop", "rel", "data-testid", "property", "name")
_TELLING_TAGS = markup.HEADINGS | {"main", "article", "time", "title", "cite", "address", "img"}
_LANDMARKS = _TELLING_TAGS | {"table", "ul", "ol", "dl", "nav", "aside", "header", "footer"}
_MOST_ANCHORS = 5
_MOST_NAMESAKES = 100
_LONGEST_CHAIN = 12


def select(context: HtmlElement, path: str) -> list[HtmlElement]:
    return list(context.xpath(path))


def literal(text: str) -> str | None:
    """A quoted string, or None for one that XPath cannot quote in a way that is easy to read."""
    if _UNWRITABLE.search(text) or len(text) > 80:
        return None
    return next((f"{quote}{text}{quote}" for quote in "'\"" if quote not in text), None)


def tag(element: HtmlElement) -> str:
    name = str(element.tag)
    return name if _TAG.fullmatch(name) else "*"


def has_class(name: str) -> str:
    return f"contains(concat(' ',normalize-space(@class),' '),' {name} ')"


def has_text(element: HtmlElement) -> str | None:
    text = _XML_SPACE.sub(" ", element.text_content()).strip(" ")
    quoted = literal(text) if text else None
    return quoted and f"normalize-space()={quoted}"


def shortened(path: str, contexts: Sequence[HtmlElement]) -> str:
    """With the short test for a class, where that selects nothing more."""
    for exact in list(_EXACT_CLASS.finditer(path)):
        if len(exact[1]) < 3:
            continue
        short = path.replace(exact[0], f"contains(@class,'{exact[1]}')")
        if all(select(context, short) == select(context, path) for context in contexts):
            path = short
    return path


def marks(element: HtmlElement, *, with_id: bool = True) -> list[str]:
    """Conditions on what the page's author called the element."""
    found = [
        f"@{attribute}={quoted}"
        for attribute in _NAMING
        if (value := element.get(attribute))
        and not re.search(r"\d|^no[fro]", value)
        and (quoted := literal(value))
    ]
    if with_id and (name := markup.stable_id(element)):
        found.insert(0, f"@id='{name}'")
    return found + [has_class(name) for name in markup.classes(element)[:4]]


def named_steps(element: HtmlElement, *, with_id: bool = True) -> list[str]:
    """Steps that pick the element out by its label, its names or a tag that says enough."""
    name = tag(element)
    steps = [f"{name}[{mark}]" for mark in marks(element, with_id=with_id)]
    if (label := markup.label_of(element)) is not None and (text := has_text(label)):
        steps.insert(0, f"{tag(label)}[{text}]/following-sibling::{name}[1]")
    if name == "h1":
        return [name, *steps]
    return [*steps, name] if name in _TELLING_TAGS else steps


def styled_steps(element: HtmlElement) -> list[str]:
    """Steps by hashed or utility classes, for where the only other way is to count."""
    names = markup.styling(element.get("class", ""))
    modules = [name.rpartition("__")[0] for name in names if markup.is_plain(name)]
    tests = [f"contains(@class,'{module}__')" for module in modules if module]
    tests += [has_class(name) for name in names if markup.is_plain(name)]
    return [f"{tag(element)}[{test}]" for test in tests[:4]]


def below(element: HtmlElement, top: HtmlElement | None) -> list[HtmlElement]:
    """The element and its ancestors, up to but without `top`."""
    return list(takewhile(lambda step: step is not top, markup.lineage(element)))


def anchors(element: HtmlElement, top: HtmlElement | None) -> Iterator[tuple[HtmlElement, str]]:
    """The nearest ancestors that can be named, each with a path to it."""
    start, count = ("//" if top is None else ".//"), 0
    for ancestor in below(element, top)[1:40]:
        if ancestor.tag in ("html", "body") or count == _MOST_ANCHORS:
            return
        steps = named_steps(ancestor, with_id=top is None)[:3]
        if not steps and ancestor.tag in _LANDMARKS:
            steps = [tag(ancestor)]
        count += bool(steps)
        for step in steps:
            # libxml2 takes quadratic time to look under each of very many elements.
            if (element if top is None else top).xpath(f"count({start}{step})") <= _MOST_NAMESAKES:
                yield ancestor, start + step


def sturdy_paths(element: HtmlElement, top: HtmlElement | None) -> Iterator[str]:
    """Paths with no positions, from `top` or else from the root. They may select more."""
    start = "//" if top is None else ".//"
    named, name = named_steps(element, with_id=top is None), tag(element)
    yield from (start + step for step in named)
    above = list(anchors(element, top))
    for ancestor, path in above:
        yield from (f"{path}//{step}" for step in [*named[:3], name])
        if ancestor is element.getparent():
            yield from (f"{path}/{step}" for step in [*named[:1], name])
    yield start + name
    if len(names := markup.classes(element)) > 1:
        yield f"{start}{name}[{has_class(names[0])}][{has_class(names[-1])}]"
    if names and (quoted := literal(element.get("class", ""))):
        yield f"{start}{name}[@class={quoted}]"
    for ancestor, path in above:
        yield from _chains(path, below(element, ancestor))
    if top is not None:
        yield from _chains(".", below(element, top))


def fragile_paths(element: HtmlElement, top: HtmlElement | None) -> Iterator[str]:
    """Paths by position or by looks, with as few positions as will do. They may select more."""
    start = "//" if top is None else ".//"
    styled = [start + step for step in styled_steps(element)]
    yield from (path for path in styled if "__" in path)
    origins = [(path, below(element, ancestor)) for ancestor, path in anchors(element, top)][:4]
    origins.append(("" if top is None else ".", below(element, top)))
    for path, chain in origins:
        yield from _chains(path, chain)
        if len(chain) <= _LONGEST_CHAIN:
            for place in range(len(chain)):
                yield _chain(path, chain, range(place, place + 1))
    for path, chain in origins:
        for skipped in (2, 1, 0):
            if skipped < len(chain) <= _LONGEST_CHAIN:
                yield _chain(path, chain, range(skipped, len(chain)))
    yield from styled


def counted_path(element: HtmlElement, top: HtmlElement | None) -> str:
    """A path that selects this element alone, whatever the page is like."""
    name = tag(element)
    if top is None:
        return f"(//{name})[{select(element, f'//{name}').index(element) + 1}]"
    return f"descendant::{name}[{select(top, f'.//{name}').index(element) + 1}]"


def position(element: HtmlElement) -> int:
    return int(element.xpath(f"count(preceding-sibling::{tag(element)})")) + 1


def _chains(start: str, chain: Sequence[HtmlElement]) -> Iterator[str]:
    if len(chain) <= _LONGEST_CHAIN:
        yield _chain(start, chain, range(0))


def _chain(start: str, chain: Sequence[HtmlElement], counted: range) -> str:
    steps = [
        f"{tag(step)}[{position(step)}]"
        if place in counted and step.tag not in ("html", "body")
        else tag(step)
        for place, step in enumerate(chain)
    ]
    return "/".join([start, *reversed(steps)])
