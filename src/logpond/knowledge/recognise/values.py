"""Reading a field's values from what its XPath selects."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import escape
from urllib.parse import urljoin

from lxml import etree, html
from lxml.html import defs

from logpond.knowledge.recognise.field_spec import FieldSpec

# A page that loads its images late keeps a stand-in in `src`.
_IMAGE_ATTRIBUTES = ("data-src", "data-original", "data-lazy-src", "src", "data-srcset", "srcset")
_UNSEEN = {"script", "style"}
_ON_A_LINE_OF_ITS_OWN = (defs.block_tags - {"del", "ins"}) | {
    "br",
    "article",
    "section",
    "figcaption",
    "option",
}


def values_of(field: FieldSpec, nodes: Iterable[object], base: str) -> list[str]:
    """`base` is what the page's links are relative to."""
    return finished(field, (_value(field, node, base) for node in nodes))


def finished(field: FieldSpec, values: Iterable[str]) -> list[str]:
    """Trimmed and joined, without those that are empty."""
    kept = [value for each in values if (value := _trimmed(field, each))]
    return [field.join.join(kept)] if kept and field.join is not None else kept


def _trimmed(field: FieldSpec, value: str) -> str:
    if field.trim_start:
        value = value.split(field.trim_start, 1)[-1]
    if field.trim_end:
        value = value.split(field.trim_end, 1)[0]
    return value.strip()


def _value(field: FieldSpec, node: object, base: str) -> str:
    if field.kind in ("link", "image"):
        address = (link_of if field.kind == "link" else _image_of)(node).strip()
        with suppress(ValueError):
            if address and not address.lower().startswith(("javascript:", "data:", "#")):
                return urljoin(base, address)
        return ""
    if not isinstance(node, html.HtmlElement) or field.kind == "text":
        return " ".join(_text(node).split())
    if field.kind == "attribute":
        return " ".join((node.get(str(field.attribute).lower()) or "").split())
    if field.kind == "outer_html":
        return html.tostring(node, encoding="unicode", with_tail=False)
    inside = (html.tostring(child, encoding="unicode") for child in node)
    return escape(node.text or "", quote=False) + "".join(inside)


def link_of(node: object) -> str:
    """Its own address, or that of the link that it is in, or of the first link in it."""
    if not etree.iselement(node):
        return _text(node)
    paths = ("string(@href)", "string(ancestor::a[1]/@href)", "string(.//a/@href)")
    return next(filter(None, (str(node.xpath(path)) for path in paths)), "")


def _image_of(node: object) -> str:
    if not etree.iselement(node):
        return _text(node)
    for image in (node, *node.iterdescendants("img")):
        for name in _IMAGE_ATTRIBUTES:
            if (value := (image.get(name) or "").strip()) and not value.startswith("data:"):
                return value.split()[0].rstrip(",") if name.endswith("srcset") else value
    return ""


def _text(node: object) -> str:
    if etree.iselement(node):
        return "".join(_pieces(node)) if len(node) else node.text or ""
    if isinstance(node, float):
        return f"{node:.15g}".replace("nan", "")
    return str(node).lower() if isinstance(node, bool) else str(node)


def _pieces(root: etree._Element) -> Iterator[str]:
    """The text that a reader sees, with a space where one block ends and the next begins."""
    for event, element in etree.iterwalk(root, ("start", "end")):
        if element.tag in _ON_A_LINE_OF_ITS_OWN:
            yield " "
        if event == "start" and element.tag not in _UNSEEN:
            yield element.text or ""
        elif event == "end" and element is not root:
            yield element.tail or ""
