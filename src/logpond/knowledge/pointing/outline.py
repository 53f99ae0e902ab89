"""Measures every element of a page once, so that lists can be compared cheaply."""

import re
from collections import Counter

from lxml import etree
from lxml.html import HtmlElement

from logpond.knowledge.pointing import markup

_FURNITURE_TAGS = frozenset({"nav", "aside", "footer", "header"})
_FURNITURE = re.compile(
    r"(top|main|sub|site|left|right|mega|side)?(nav|navbar|navigation|menu|menus)"
    r"|side|sidebar|aside|complementary|foot|footer|contentinfo|header|topbar|breadcrumbs?"
    r"|related|recommend(ed|ations)?|hot|popular|trending|comments?|dropdown|carousel|swiper|slider"
    r"|pagination|pager|friendlinks?|facets?|filters?|toc"
)
_LAYOUT = frozenset({"has", "with", "no", "without", "layout", "results"})
_ADVERT = re.compile(
    r"(?:^|[\s_-])(?i:ads?|adv|ad(?:box|item|slot|unit)|advert[a-z]*|adsbygoogle|sponsor[a-z]*"
    r"|promoted|guanggao|tuiguang|gg)(?:[\s_-]|[A-Z][a-z]{2}|\d*$)"
)
_ADVERT_LABEL = re.compile(
    r"\W*(ad|advert(isement)?|(sponsored|promoted)( by .*| content| post)?|广告|推广|赞助)\W*", re.I
)


class Outline:
    """The elements that a reader sees, in order, and how much each of them holds."""

    def __init__(self, root: HtmlElement) -> None:
        self.elements = _visible(root)
        self.text: dict[HtmlElement, int] = {}
        """The width of all its text."""
        self.pieces: dict[HtmlElement, int] = {}
        """How many elements with text of their own it holds."""
        self.prose: dict[HtmlElement, int] = {}
        """The width of its own text and of its paragraphs, without links."""
        self.link: dict[HtmlElement, HtmlElement] = {}
        """Its link with the most text."""
        self._measure()
        self.furniture = self._furniture()
        """What is in a menu, a sidebar, a footer or the like."""
        self._uses = Counter(name for e in self.elements for name in markup.classes(e))

    def kind(self, element: HtmlElement) -> object:
        """The same for elements that play the same part, whatever classes one has besides."""
        if names := markup.classes(element):
            return max(names, key=self._uses.__getitem__)
        return markup.styling(element.get("class", "")[:500])

    def _measure(self) -> None:
        for element in self.elements:
            own = markup.width(markup.own_text(element))
            self.text[element], self.pieces[element] = own, int(own > 0)
            self.prose[element] = own
        for element in reversed(self.elements[1:]):
            parent = element.getparent()
            assert parent is not None
            self.text[parent] += self.text[element]
            self.pieces[parent] += self.pieces[element]
            if element.tag == "p":
                self.prose[parent] += self.prose[element]
            if markup.is_link(element):
                self.link[element] = element
            if (link := self.link.get(element)) is not None:
                rival = self.link.get(parent)
                if rival is None or self.text[link] >= self.text[rival]:
                    self.link[parent] = link

    def _furniture(self) -> set[HtmlElement]:
        # A wrapper of the whole page is often named after the sidebar or the menu that it has.
        content = [e for e in self.elements if e.tag == "main" or e.get("role") == "main"][:1]
        content += [e for e in self.elements if e.tag == "h1" and e not in self.link][-1:]
        wrappers = {e for part in content for e in markup.lineage(part)}
        found: set[HtmlElement] = set()
        for element in self.elements:
            if element.getparent() in found or (
                _is_furniture(element)
                and (element not in wrappers or element.tag in _FURNITURE_TAGS)
            ):
                found.add(element)
        return found


def _is_furniture(element: HtmlElement) -> bool:
    if element.tag in _FURNITURE_TAGS:
        return True
    if element.tag in ("html", "body") or not element.attrib:
        return False
    if "hidden" in element.attrib or "display:none" in element.get("style", "").replace(" ", ""):
        return True
    words = markup.name_words(element)
    return words.isdisjoint(_LAYOUT) and any(map(_FURNITURE.fullmatch, words))


def _visible(root: HtmlElement) -> list[HtmlElement]:
    shown, seen = [root], {root}
    for element in root.iterdescendants(etree.Element):
        if element.tag not in markup.UNSEEN and element.getparent() in seen:
            shown.append(element)
            seen.add(element)
    return shown


def is_advert(item: HtmlElement) -> bool:
    return any(map(is_advert_sign, markup.inside(item, 30)))


def is_advert_sign(element: HtmlElement) -> bool:
    if element.text and len(element.text) < 40 and _ADVERT_LABEL.fullmatch(element.text):
        return True
    return bool(element.attrib) and (
        "sponsored" in element.get("rel", "")
        or any(name.startswith(("data-ad-", "data-spons")) for name in element.attrib)
        or "data-ad" in element.attrib
        or any(_ADVERT.search(element.get(name, "")[:300]) for name in ("class", "id"))
    )
