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

from lxml import etree
from pydantic import AfterValidator, Field, model_validator

from logpond.base.errors import suggest
from logpond.config.section import ONE_OR_MANY, Name, Section

NAMESPACES = {"re": "http://exslt.org/regular-expressions"}
XPATH_ERRORS = (etree.Error, re.error, TypeError, ValueError)
"""The `re:` functions are Python's, and raise Python's errors."""

_PATTERN = re.compile(r"[\w-]+(\.[\w-]+)*(/\S*)?")


def _xpath(expression: str) -> str:
    try:
        # Evaluated as well as compiled, since that is when an unknown function shows.
        etree.XPath(expression, namespaces=NAMESPACES)(etree.Element("html"))
    except XPATH_ERRORS as error:
        raise ValueError(
            f"'{expression}' is not XPath 1.0 ({error}). Write a path such as //h1 or //a/@href."
        ) from None
    return expression


def _pattern(pattern: str) -> str:
    if not _PATTERN.fullmatch(pattern):
        raise ValueError(
            f"'{pattern}' is not a pattern. Write example.com or example.com/watch/*, "
            "with no scheme or port."
        )
    return pattern


_Pattern = Annotated[str, AfterValidator(_pattern)]
XPath = Annotated[str, AfterValidator(_xpath)]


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

    match: Annotated[list[_Pattern], Field(min_length=1), ONE_OR_MANY]
    labels: FixedLabels = FixedLabels()
    fields: dict[Name, XPath] = Field(default_factory=dict)
    required: tuple[str, ...] = ()
    """Fields without which the template gives no label: an error page, or a redesigned site."""
    follow: Follow = Follow()

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        for name in self.required:
            if name not in self.fields:
                raise ValueError(f"required: '{name}' is no field. {suggest(name, self.fields)}")
        has_category = self.labels.category or "category" in self.fields
        if not (has_category or self.follow.next_page or self.follow.detail):
            raise ValueError(
                "the template gives no category and follows no link. "
                "Add labels.category, fields.category or follow."
            )
        return self
