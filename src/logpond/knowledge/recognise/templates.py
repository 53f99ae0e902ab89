"""Finds the template for a URL, and reads a page's fields and links with it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote

from lxml import html

from logpond.base.errors import SettingsError
from logpond.base.fingerprints import fingerprint
from logpond.knowledge.recognise.field_spec import OF_THE_PAGE, in_long_form
from logpond.knowledge.recognise.page import Page
from logpond.knowledge.recognise.page_reader import Fields as Fields
from logpond.knowledge.recognise.page_reader import PageReader
from logpond.knowledge.recognise.page_urls import absolute as absolute
from logpond.knowledge.recognise.page_urls import domains as domains
from logpond.knowledge.recognise.page_urls import pattern_host as pattern_host
from logpond.knowledge.recognise.page_urls import split_url as split_url
from logpond.knowledge.recognise.template_file import FixedLabels, TemplateFile
from logpond.knowledge.recognise.template_folder import SUFFIXES, read_template
from logpond.storage.disk import project_files

_LONGEST_LABEL = 200
_LONGEST_EXTRA = 2_000
_MOST_EXTRAS = 100
_FIRST_KEYS = {"labels", "fields", "required", "follow"}


@dataclass(frozen=True)
class Label:
    """What a page is."""

    site: str | None
    category: str
    topic: str | None
    author: str | None


@dataclass(frozen=True)
class Record:
    """The values of a single page's fields, or of those of one item in a list."""

    fields: Fields
    item_no: int | None = None
    detail_url: str | None = None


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
    records: tuple[Record, ...] = ()
    """Those that have their required fields. No filter has been applied."""

    @property
    def is_empty(self) -> bool:
        """Whether the template does not fit the page. Fixed labels alone fit any."""
        spec = self.template.spec
        has_to_find = spec.items or spec.fields or not self.label
        return bool(has_to_find) and not (self.records or self.details)


@dataclass(frozen=True)
class Template:
    """A checked template file."""

    path: Path
    spec: TemplateFile

    @classmethod
    def load(cls, path: Path) -> "Template":
        """Raises `SettingsError`, naming the file and the key."""
        return cls(path, read_template(path))

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that could change what it finds on a page.

        Keys that later releases added count only when set, so an upgrade fetches nothing again.
        """
        unread = _FIRST_KEYS | {"match", "start_urls", "schedule"}
        later = self.spec.model_dump(exclude=unread, exclude_defaults=True)
        return fingerprint(self.spec.model_dump(include=_FIRST_KEYS) | later)

    @property
    def is_for_the_collector(self) -> bool:
        """Whether a URL takes it more than one plain request."""
        return bool(self.spec.items or self.spec.render)

    def extract(self, page: Page) -> Extraction:
        """Read a page, whether or not its URL matches."""
        reader, follow = PageReader(self.path, self.spec, page), self.spec.follow
        next_page = next(reader.links("follow.next_page", follow.next_page, page.document), None)
        if self.spec.items:
            return self._of_list(reader, next_page)
        found = reader.fields("fields", self.spec.fields, page.document)
        return Extraction(
            template=self,
            label=None if self.lacks_required(found) else self.label_of(found),
            extra=extra_of(found),
            missing=tuple(name for name, values in found.items() if not values),
            next_page=next_page,
            details=tuple(
                dict.fromkeys(reader.links("follow.detail", follow.detail, page.document))
            ),
            records=tuple(filter(self._is_record, [Record(found)])),
        )

    def detail_fields(self, page: Page) -> Fields:
        reader = PageReader(self.path, self.spec, page)
        return reader.fields("detail_fields", self.spec.detail_fields, page.document)

    def items_on(self, page: Page) -> list[html.HtmlElement]:
        return PageReader(self.path, self.spec, page).items()

    def labels_of(self, found: Fields) -> dict[str, Any]:
        return {
            name: found[name][0][:_LONGEST_LABEL] if found.get(name) else fixed
            for name, fixed in self.spec.labels
        }

    def label_of(self, found: Fields) -> Label | None:
        values = self.labels_of(found)
        return Label(**values) if values["category"] else None

    def accepts(self, found: Fields) -> bool:
        """Whether a record passes the filters, as far as its fields have been read."""
        tests = (each for each in self.spec.filters if each.field in found)
        return all(each.holds(found) for each in tests) and not self.lacks_required(found)

    def lacks_required(self, found: Fields) -> bool:
        return any(not found[name] for name in self.spec.required if name in found)

    def _of_list(self, reader: PageReader, next_page: str | None) -> Extraction:
        spec, items = self.spec, list(enumerate(reader.items(), 1))
        read = [
            Record(
                reader.fields("fields", spec.fields, item),
                number,
                next(reader.links("follow.detail", spec.follow.detail, item), None),
            )
            for number, item in items[spec.skip.first : max(0, len(items) - spec.skip.last)]
        ]
        records = tuple(filter(self._is_record, read))
        return Extraction(
            template=self,
            label=self.label_of({}) if records else None,
            extra={},
            missing=tuple(n for n in spec.fields if not any(each.fields[n] for each in read)),
            next_page=next_page,
            details=tuple(dict.fromkeys(each.detail_url for each in records if each.detail_url)),
            records=records,
        )

    @cached_property
    def _content_fields(self) -> list[str]:
        fields = self.spec.fields
        return [name for name in fields if in_long_form(fields[name]).kind not in OF_THE_PAGE]

    def _is_record(self, record: Record) -> bool:
        """Every page has a URL and a time, so those count only if there is nothing else to find."""
        telling = self._content_fields or self.spec.fields
        has_values = record.detail_url or any(record.fields[name] for name in telling)
        return bool(has_values) and not self.lacks_required(record.fields)


def extra_of(found: Fields) -> Fields:
    """What an instance keeps of the fields that are not its label."""
    return {
        name: tuple(value[:_LONGEST_EXTRA] for value in values[:_MOST_EXTRAS])
        for name, values in found.items()
        if values and name not in FixedLabels.model_fields
    }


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


class Templates:
    """A project's templates, by the URLs that they match.

    `example.com` matches the domain and its subdomains. `example.com/watch/*` matches that host,
    with `*` for any characters, and looks at the query only if it has a `?`. A pattern with a path
    wins over one without, and then the longer wins.
    """

    def __init__(self, templates: Iterable[Template]) -> None:
        self._by_host: dict[str, dict[str, Template]] = defaultdict(dict)
        self._all = list(templates)
        for template in self._all:
            for pattern in template.spec.match:
                self._add(pattern, template)

    @classmethod
    def load(cls, folder: Path) -> "Templates":
        """Every `.yml` and `.yaml` file under a folder, which need not exist."""
        return cls(Template.load(path) for path in project_files(folder, *SUFFIXES))

    def __iter__(self) -> Iterator[Template]:
        return iter(self._all)

    @property
    def hosts(self) -> list[str]:
        """The hosts and domains that they match on."""
        return sorted(self._by_host)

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
