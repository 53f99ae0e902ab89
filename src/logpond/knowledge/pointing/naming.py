"""Proposes a name for a field."""

import re
from collections.abc import Collection, Iterator
from itertools import count

from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup, steps

_MEANINGS = {
    "title": r"title|titleline|headline|subject|tit|标题|名称",
    "price": r"price|价格|售价",
    "date": r"date|time|datetime|published|pubdate|日期|时间|发布时间|发布日期",
    "author": r"author|byline|作者",
    "summary": r"summary|excerpt|desc|description|intro|abstract|snippet|简介|摘要",
    "tags": r"tags?|标签",
    # A field called site or category would become the label of the URL.
    "section": r"category|categories|分类|类别",
    "source": r"site|来源",
}
_DATE = re.compile(r"\W*(\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/]\d\d?\b|\w+ \d\d?, \d{4}).{0,12}")
_PRICE = re.compile(r"[$£€¥￥] ?\d[\d,.]*|\d[\d,.]* ?[元€]")
_VAGUE = frozenset({"item", "text", "txt", "inner", "wrap", "wrapper", "box", "row", "link"})


def field_name(element: HtmlElement, kind: str, taken: Collection[str]) -> str:
    """A readable name that is not among those `taken`."""
    names = [kind] if kind in ("link", "image") else list(_names(element))
    if free := next((name for name in names if name not in taken), None):
        return free
    stem = names[0] if names else "field"
    return next(name for number in count(2) if (name := f"{stem}_{number}") not in taken)


def _names(element: HtmlElement) -> Iterator[str]:
    holders = markup.lineage(element, 1)
    said = [element.get("itemprop", ""), *map(_label, holders)]
    wrappers = [element, *(parent for parent in holders[1:] if not parent[1:2])]
    classes = [name for wrapper in wrappers for name in markup.classes(wrapper)]
    if element.get("rel") == "author":
        yield "author"
    yield from filter(None, (_meaning(name) or _identifier(name) for name in said))
    yield from filter(None, map(_meaning, markup.classes(element)))
    if any(holder.tag in markup.HEADINGS for holder in holders):
        yield "title"
    text = markup.opening_text(element)
    if element.tag == "time" or _DATE.fullmatch(text):
        yield "date"
    if _PRICE.fullmatch(text):
        yield "price"
    if element.tag == "a":
        yield from filter(None, map(_meaning, markup.classes(holders[-1])))
    for name in classes:
        if (word := _meaning(name) or _identifier(name.rpartition("__")[2])) and word != "topic":
            yield word
    if markup.width(markup.own_text(element)) > 60:
        yield "summary"


def _label(element: HtmlElement) -> str:
    """The words before a value, or at the top of its column."""
    label = markup.label_of(element)
    table = next(element.iterancestors("table"), None)
    if label is None and element.tag == "td" and table is not None:
        column = int(element.xpath("count(preceding-sibling::*)")) + 1
        headers = steps.select(table, f"(tr|*/tr)[1][not(td) or parent::thead]/*[{column}]")
        label = next(iter(headers), None)
    return "" if label is None else markup.opening_text(label).rstrip(":： ")


def _meaning(name: str) -> str | None:
    """By the last word, as `author-bio` is not an author."""
    words = re.findall(r"[A-Z]?[a-z]+|[^\W_a-z]+", name[:60])
    last = words[-1].lower() if words else ""
    return next((meant for meant, said in _MEANINGS.items() if re.fullmatch(said, last)), None)


def _identifier(name: str) -> str | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[:40]).lower()
    word = "_".join(re.findall(r"[a-z0-9]+", spaced))
    if word in ("site", "category", *_VAGUE):
        return None
    return word if re.fullmatch(r"[a-z][a-z0-9_]{1,50}", word) else None
