"""The YAML of a template. For example:

match: [video.example.com/watch/*]
labels: {site: Example Video, category: video}
fields:
  topic: //a[@class="genre"]
  author: //span[@class="uploader"]
  actors: //ul[@id="cast"]/li
required: [topic]
follow:
  next_page: //a[@rel="next"]/@href
  detail: //ul[@id="episodes"]//a/@href
"""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from logpond.base.errors import suggest
from logpond.config.section import ONE_OR_MANY, Section
from logpond.knowledge.crawl.steps import Step
from logpond.knowledge.recognise.collection_spec import PageRange, Schedule, Skip, StartUrl, Stop
from logpond.knowledge.recognise.conditions import Condition
from logpond.knowledge.recognise.field_spec import AnyField, FieldName
from logpond.knowledge.recognise.xpath import NAMESPACES as NAMESPACES
from logpond.knowledge.recognise.xpath import XPATH_ERRORS as XPATH_ERRORS
from logpond.knowledge.recognise.xpath import XPath as XPath

_PATTERN = re.compile(r"[\w-]+(\.[\w-]+)*(/\S*)?")
_AS_LIST = BeforeValidator(lambda given: [given] if isinstance(given, str | dict) else given)


def _pattern(pattern: str) -> str:
    if not _PATTERN.fullmatch(pattern):
        raise ValueError(
            f"'{pattern}' is not a pattern. Write example.com or example.com/watch/*, "
            "with no scheme or port."
        )
    return pattern


_Pattern = Annotated[str, AfterValidator(_pattern)]


class FixedLabels(Section):
    """Labels for every page of a template, unless a field of the same name finds something."""

    site: str | None = None
    category: str | None = None
    topic: str | None = None
    author: str | None = None


class Follow(Section):
    """The links to follow, and how many of them from each URL of the crawl queue."""

    next_page: XPath | None = None
    detail: XPath | None = None
    max_next_pages: int = Field(default=5, ge=0)
    max_details: int = Field(default=50, ge=0)


class TemplateFile(Section):
    """One kind of page on one site."""

    match: Annotated[list[_Pattern], ONE_OR_MANY] = Field(default_factory=list)
    labels: FixedLabels = FixedLabels()
    fields: dict[FieldName, AnyField] = Field(default_factory=dict)
    required: tuple[str, ...] = ()
    """Fields without which the template gives no label: an error page, or a redesigned site."""
    follow: Follow = Follow()

    items: XPath | None = None
    """Makes it a list: `fields` and `follow.detail` are then read from each of these elements."""
    detail_fields: dict[FieldName, AnyField] = Field(default_factory=dict)
    """Read from each item's detail page, which is fetched only for them."""
    skip: Skip = Skip()
    filters: Annotated[tuple[Condition, ...], _AS_LIST] = ()
    key: Annotated[tuple[str, ...], ONE_OR_MANY] = ()

    start_urls: Annotated[tuple[StartUrl, ...], _AS_LIST] = ()
    pages: PageRange = PageRange()
    stop: Stop = Stop()
    schedule: Schedule | None = None
    render: bool = False
    steps: tuple[Step, ...] = ()

    @property
    def all_fields(self) -> dict[str, AnyField]:
        return self.fields | self.detail_fields

    @model_validator(mode="after")
    def _names_its_own_fields(self) -> Self:
        used = {
            "required": self.required,
            "key": self.key,
            "filters": [each.field for each in self.filters],
            "stop": [self.stop.when.field] if self.stop.when else [],
        }
        known = self.all_fields
        for key, name in ((key, name) for key, names in used.items() for name in names):
            if name not in known:
                raise ValueError(f"{key}: '{name}' is no field. {suggest(name, known)}")
        if twice := self.fields.keys() & self.detail_fields.keys():
            raise ValueError(f"detail_fields: '{min(twice)}' is in 'fields' too. Rename one.")
        return self

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        has_category = self.labels.category or "category" in self.all_fields
        collects = self.all_fields and (self.items or self.start_urls)
        if not (self.match or self.start_urls):
            raise ValueError("match: name the pages that it reads, as in example.com/watch/*.")
        if not (has_category or collects or self.follow.next_page or self.follow.detail):
            raise ValueError(
                "the template gives no category and follows no link. "
                "Add labels.category, fields.category or follow."
            )
        if self.detail_fields and not (self.items and self.follow.detail):
            raise ValueError("detail_fields: they need 'items', and 'follow.detail' for the link.")
        if self.skip != Skip() and not self.items:
            raise ValueError("skip: only a list has items to skip. Add 'items'.")
        if self.schedule and not self.start_urls:
            raise ValueError("schedule: a scheduled run needs 'start_urls'.")
        if self.steps and not self.render:
            raise ValueError("steps: they need a browser. Add 'render: true'.")
        return self
