"""Turns fetched bytes into a document, its title and its main text."""

import warnings
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice

from lxml import etree, html
from w3lib.encoding import html_to_unicode

with warnings.catch_warnings():
    # It looks for SOCKS support for its own downloader, which is not used.
    warnings.filterwarnings("ignore", "SOCKS support")
    import trafilatura

_TITLES = (
    "string(//title[not(ancestor::svg)])",
    "string(//meta[@property='og:title']/@content)",
    "string(//h1)",
)
# trafilatura falls back on all of a page's text when it finds little, as it does on short pages
# and, since it counts characters, on Chinese ones. What is plainly not content goes beforehand.
_FURNITURE = etree.XPath(
    "//body//*[self::nav or self::aside or self::footer or self::script or self::style"
    " or @role='navigation' or @role='banner' or @role='contentinfo'"
    " or ((@class or @id) and re:test(concat(@class, ' ', @id), $names, 'i'))]"
    "[not(.//h1 or .//article or .//main)]",
    namespaces={"re": "http://exslt.org/regular-expressions"},
)
_FURNITURE_NAMES = (
    r"(^|\s)((top|main|site|sub|side|left|right)[_-]?)?"
    r"(ads?|advert[a-z]*|sponsor[a-z]*|guanggao|banner|nav|navbar|navigation|menu|breadcrumbs?"
    r"|sidebar|footer)([\s\d_-]|$)"
)
_CONTENT_IN_HEAD = etree.XPath(
    "/html/head/*[self::nav or self::main or self::article or self::section or self::header"
    " or self::aside or self::footer or self::figure]"
)
_MOST_ELEMENTS = 5_000
_DEEPEST = etree.XPath("/*" * 100)
_LONGEST_TITLE = 300
_LONGEST_TEXT = 20_000


def decoded(url: str, body: bytes, charset: str | None = None) -> str:
    content_type = f"text/html; charset={charset}" if charset else None
    return html_to_unicode(content_type, body, url=url)[1]


@dataclass(frozen=True)
class Page:
    """A parsed HTML page."""

    url: str
    document: html.HtmlElement

    @classmethod
    def parse(cls, url: str, body: bytes, charset: str | None = None) -> "Page":
        """Decode and parse as a browser would. `charset` is the Content-Type header's."""
        text = decoded(url, body, charset)
        # Given as UTF-8 bytes, because lxml refuses text that opens with an XML declaration.
        # Without `huge_tree` it stops at 256 nested tags, which unclosed ones soon add up to.
        parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
        try:
            return cls(url, _with_body(html.document_fromstring(text.encode(), parser=parser)))
        except etree.ParserError:  # There is no element in it.
            return cls(url, html.Element("html"))


def _with_body(document: html.HtmlElement) -> html.HtmlElement:
    """Where `<body>` is left out, lxml keeps a leading `<nav>` or `<main>` in the head."""
    if strays := _CONTENT_IN_HEAD(document):
        if (body := document.find("body")) is None:
            document.append(body := html.Element("body"))
        strays[-1].tail, body.text = (strays[-1].tail or "") + (body.text or ""), None
        body[:0] = strays
    return document


@dataclass(frozen=True)
class PageText:
    """What a page says, without its navigation and adverts."""

    title: str
    main_text: str

    @property
    def text(self) -> str:
        """What the classifier reads. The title comes twice, as it says more than other lines."""
        return "\n".join(filter(None, [self.title, self.title, self.main_text]))


def page_title(page: Page) -> str:
    """The title on one line. It may be empty."""
    titles = (" ".join(page.document.xpath(path).split()) for path in _TITLES)
    return next(filter(None, titles), "")[:_LONGEST_TITLE]


def page_text(page: Page) -> PageText:
    """Find the title and the main text. Either may be empty."""
    document = _opening(page.document)
    for element in _FURNITURE(document, names=_FURNITURE_NAMES):
        element.clear(keep_tail=True)
    _flatten(document)
    main_text = trafilatura.extract(document, fast=True, include_comments=False) or ""
    return PageText(page_title(page), main_text[:_LONGEST_TEXT])


def _flatten(document: html.HtmlElement) -> None:
    """Keep only the innermost tags of what lies very deep. Nested tables take minutes otherwise."""
    for deep in _DEEPEST(document):
        for element in deep.iterdescendants(etree.Element):
            if len(element):
                element.tag = "logpond-nested"
        etree.strip_tags(deep, "logpond-nested")


def _opening(document: html.HtmlElement) -> html.HtmlElement:
    """A copy of the first elements. Extraction takes many seconds on a page of very many."""
    opening = deepcopy(document)
    if (last := next(islice(opening.iter(), _MOST_ELEMENTS, None), None)) is not None:
        del last[:]
        while (parent := last.getparent()) is not None:
            del parent[parent.index(last) + 1 :]
            last = parent
    return opening
