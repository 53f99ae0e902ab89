"""Finds the template for a URL, and reads a page's fields and links with it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from urllib.parse import SplitResult, unquote, urljoin, urlsplit

from lxml import etree

from logpond.base.errors import SettingsError
from logpond.base.fingerprints import fingerprint
from logpond.config.section import read_yaml
from logpond.knowledge.recognise import template_file
from logpond.knowledge.recognise.page import Page
from logpond.knowledge.recognise.template_file import FixedLabels, TemplateFile
from logpond.storage.disk import project_files

_LONGEST_LABEL = 200
_LONGEST_EXTRA = 2_000
_MOST_EXTRAS = 100


@dataclass(frozen=True)
class Label:
    """What a page is."""

    site: str | None
    category: str
    topic: str | None
    author: str | None


@dataclass(frozen=True)
class Extraction:
    """What a template found on a page."""

    template: "Template"
    label: Label | None
    """None if no category was found, or a required field was not."""
    extra: Mapping[str, tuple[str, ...]]
    """Every value of each field that is not part of the label."""
    missing: tuple[str, ...]
    """The fields that found nothing."""
    next_page: str | None
    details: tuple[str, ...]


@dataclass(frozen=True)
class Template:
    """A checked template file."""

    path: Path
    spec: TemplateFile

    @classmethod
    def load(cls, path: Path) -> "Template":
        """Raises `SettingsError`, naming the file and the key."""
        return cls(path, TemplateFile.parse(read_yaml(path) or {}, path))

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that could change what it finds on a page."""
        return fingerprint(self.spec.model_dump(exclude={"match"}))

    def extract(self, page: Page) -> Extraction:
        """Read a page, whether or not its URL matches."""
        found = {
            name: _texts(self._select(page, f"fields.{name}", xpath))
            for name, xpath in self.spec.fields.items()
        }
        missing = tuple(name for name, values in found.items() if not values)
        next_pages = self._links(page, "follow.next_page", self.spec.follow.next_page)
        return Extraction(
            template=self,
            label=None if set(missing) & set(self.spec.required) else self._label(found),
            extra={
                name: tuple(value[:_LONGEST_EXTRA] for value in values[:_MOST_EXTRAS])
                for name, values in found.items()
                if values and name not in FixedLabels.model_fields
            },
            missing=missing,
            next_page=next(iter(next_pages), None),
            details=self._links(page, "follow.detail", self.spec.follow.detail),
        )

    def _label(self, found: Mapping[str, list[str]]) -> Label | None:
        values = {
            name: found[name][0][:_LONGEST_LABEL] if found.get(name) else fixed
            for name, fixed in self.spec.labels
        }
        return Label(**values) if values["category"] else None

    def _links(self, page: Page, key: str, xpath: str | None) -> tuple[str, ...]:
        if xpath is None:
            return ()
        base = absolute(page.url, page.document.xpath("string(//base/@href)")) or page.url
        hrefs = (
            node.get("href") if etree.iselement(node) else str(node)
            for node in self._select(page, key, xpath)
        )
        links = (absolute(base, href) for href in hrefs if href)
        return tuple(
            dict.fromkeys(link for link in links if link != page.url and self._on_site(link, page))
        )

    def _on_site(self, link: str, page: Page) -> bool:
        """A page's author must not be able to send the crawler to other sites."""
        own = {
            split_url(page.url).hostname,
            *(pattern_host(pattern) for pattern in self.spec.match),
        }
        parts = split_url(link)
        return parts.scheme in ("http", "https") and not own.isdisjoint(domains(parts))

    def _select(self, page: Page, key: str, xpath: str) -> list[object]:
        try:
            selected = page.document.xpath(
                xpath, namespaces=template_file.NAMESPACES, smart_strings=False
            )
        except template_file.XPATH_ERRORS as error:
            raise SettingsError(
                f"{self.path}: {key}: '{xpath}' failed ({error}). "
                "Use only the functions of XPath 1.0, re:test and re:replace."
            ) from None
        return selected if isinstance(selected, list) else [selected]


def _texts(nodes: Iterable[object]) -> list[str]:
    return [text for node in nodes if (text := " ".join(_text(node).split()))]


def _text(node: object) -> str:
    if etree.iselement(node):
        return str(node.xpath("string()"))
    if isinstance(node, float):
        return f"{node:.15g}".replace("nan", "")
    return str(node).lower() if isinstance(node, bool) else str(node)


class LinkLimits:
    """Counts the links followed from each URL of the queue, through all the pages it leads to."""

    def __init__(self) -> None:
        self._followed: Counter[tuple[str, str]] = Counter()

    def follow(self, seed: str, extraction: Extraction, add: Callable[[str], bool]) -> None:
        """Offer a page's links to `add`. Those that it declines, as known ones, do not count."""
        limits = extraction.template.spec.follow
        next_pages = [extraction.next_page] if extraction.next_page else []
        for kind, links, limit in (
            ("detail", extraction.details, limits.max_details),
            ("next_page", next_pages, limits.max_next_pages),
        ):
            for link in links:
                if self._followed[seed, kind] >= limit:
                    break
                self._followed[seed, kind] += add(link)


def pattern_host(pattern: str) -> str:
    return pattern.partition("/")[0].lower()


def domains(url: SplitResult) -> list[str]:
    """The host, then each domain that it is under."""
    labels = (url.hostname or "").split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


def split_url(url: str) -> SplitResult:
    """A URL from a log or a page may be malformed."""
    try:
        return urlsplit(url)
    except ValueError:
        return urlsplit("")


def absolute(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip()).partition("#")[0]
    except ValueError:
        return ""


class Templates:
    """A project's templates, by the URLs that they match.

    `example.com` matches the domain and its subdomains. `example.com/watch/*` matches that host,
    with `*` for any characters, and looks at the query only if it has a `?`. A pattern with a path
    wins over one without, and then the longer wins.
    """

    def __init__(self, templates: Iterable[Template]) -> None:
        self._by_host: dict[str, dict[str, Template]] = defaultdict(dict)
        for template in templates:
            for pattern in template.spec.match:
                self._add(pattern, template)

    @classmethod
    def load(cls, folder: Path) -> "Templates":
        """Every `.yml` and `.yaml` file under a folder, which need not exist."""
        return cls(Template.load(path) for path in project_files(folder, ".yml", ".yaml"))

    def find(self, url: str) -> Template | None:
        """The most specific template for an absolute URL."""
        parts = split_url(url)
        by_path = self._by_host.get(parts.hostname or "", {})
        if paths := [path for path in by_path if path and _path_matches(path, parts)]:
            return by_path[max(paths, key=lambda path: len(path.replace("*", "")))]
        whole_domains = (self._by_host.get(domain, {}).get("") for domain in domains(parts))
        return next(filter(None, whole_domains), None)

    def _add(self, pattern: str, template: Template) -> None:
        _, slash, path = pattern.partition("/")
        first = self._by_host[pattern_host(pattern)].setdefault(slash + path, template)
        if first is not template:
            raise SettingsError(
                f"{template.path}: match: '{pattern}' is also in {first.path}. "
                "Remove it from one of them."
            )


def _path_matches(pattern: str, url: SplitResult) -> bool:
    target = (url.path or "/") + (f"?{url.query}" if "?" in pattern else "")
    only_stars = unquote(pattern).replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(unquote(target), only_stars)
