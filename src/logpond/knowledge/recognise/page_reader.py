"""Evaluating a template's XPaths on one page."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from lxml import etree, html

from logpond.base.errors import SettingsError
from logpond.knowledge.domains import registered_domain
from logpond.knowledge.recognise.field_spec import OF_THE_PAGE, AnyField, in_long_form
from logpond.knowledge.recognise.page import Page, page_title
from logpond.knowledge.recognise.page_urls import absolute, domains, pattern_host, split_url
from logpond.knowledge.recognise.template_file import TemplateFile
from logpond.knowledge.recognise.values import finished, link_of, values_of
from logpond.knowledge.recognise.xpath import NAMESPACES, XPATH_ERRORS

MOST_ITEMS = 10_000

_LONGEST_VALUE = 100_000
_MOST_VALUES = 1_000

Fields = Mapping[str, tuple[str, ...]]


class FailedXPathError(SettingsError):
    """An XPath that was valid on an empty page has failed on a real one."""

    def __init__(self, path: Path, key: str, why: str) -> None:
        super().__init__(f"{path}: {key}: {why}")
        self.key, self.why = key, why


class PageReader:
    def __init__(self, path: Path, spec: TemplateFile, page: Page) -> None:
        self._path, self._spec, self._page = path, spec, page
        self._base = absolute(page.url, page.document.xpath("string(//base/@href)")) or page.url
        host = split_url(page.url).hostname or ""
        # A list's items are often on another host of the site.
        self._own = {
            registered_domain(host) if spec.items else host,
            *map(pattern_host, spec.match),
        }

    def items(self) -> list[html.HtmlElement]:
        if (xpath := self._spec.items) is None:
            return []
        selected = self._select("items", xpath, self._page.document)
        return [node for node in selected if isinstance(node, html.HtmlElement)][:MOST_ITEMS]

    def fields(self, key: str, fields: Mapping[str, AnyField], within: html.HtmlElement) -> Fields:
        found = {name: self._values(f"{key}.{name}", fields[name], within) for name in fields}
        return {
            name: tuple(value[:_LONGEST_VALUE] for value in values[:_MOST_VALUES])
            for name, values in found.items()
        }

    def links(self, key: str, xpath: str | None, within: html.HtmlElement) -> Iterator[str]:
        for node in self._select(key, xpath, within) if xpath else ():
            if etree.iselement(node) and not self._spec.items:
                href = node.get("href")
            else:
                href = link_of(node)
            link = absolute(self._base, href) if href else self._page.url
            if link != self._page.url and self._is_on_site(link):
                yield link

    def _values(self, key: str, given: AnyField, within: html.HtmlElement) -> list[str]:
        if (field := in_long_form(given)).kind in OF_THE_PAGE:
            return finished(field, [self._about_the_page[field.kind]])
        nodes = (node for xpath in field.xpath for node in self._select(key, xpath, within))
        return values_of(field, nodes, self._base)

    @cached_property
    def _about_the_page(self) -> dict[str, str]:
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        return {"url": self._page.url, "title": page_title(self._page), "time": now}

    def _is_on_site(self, link: str) -> bool:
        """A page's author must not be able to send the crawler to other sites, or label them."""
        parts = split_url(link)
        return parts.scheme in ("http", "https") and not self._own.isdisjoint(domains(parts))

    def _select(self, key: str, xpath: str, within: html.HtmlElement) -> list[object]:
        try:
            selected = within.xpath(xpath, namespaces=NAMESPACES, smart_strings=False)
        except XPATH_ERRORS as error:
            why = "Use only the functions of XPath 1.0, re:test and re:replace."
            raise FailedXPathError(self._path, key, f"'{xpath}' failed ({error}). {why}") from None
        return selected if isinstance(selected, list) else [selected]
