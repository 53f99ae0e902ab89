"""A template's field in its long form. For example:

poster: {xpath: .//img, as: image}
director: {xpath: .//p, trim_start: "Director:"}
name: {xpath: [.//b, .//i], join: " "}
"""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from logpond.config.section import ONE_OR_MANY, Section
from logpond.knowledge.recognise.xpath import XPath

Kind = Literal["text", "html", "outer_html", "link", "image", "attribute", "url", "title", "time"]
OF_THE_PAGE = ("url", "title", "time")


def _field_name(name: str) -> str:
    if not re.fullmatch(r"\w([\w -]{0,61}[\w-])?", name):
        raise ValueError(f"'{name}' cannot be a field's name. Use letters, digits, spaces, _ or -.")
    return name


class FieldSpec(Section):
    xpath: Annotated[tuple[XPath, ...], ONE_OR_MANY] = ()
    kind: Kind = Field("text", alias="as")
    attribute: str | None = None
    trim_start: str | None = None
    """Each value loses this text, and all before it."""
    trim_end: str | None = None
    """Each value loses this text, and all after it."""
    join: str | None = None
    """Makes the values one, with this between them."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.kind in OF_THE_PAGE and self.xpath:
            raise ValueError(f"'as: {self.kind}' is about the whole page. Leave out 'xpath'.")
        if self.kind not in OF_THE_PAGE and not self.xpath:
            raise ValueError("give it an 'xpath', such as //h1.")
        if (self.kind == "attribute") != bool(self.attribute):
            raise ValueError("'as: attribute' goes with a name, such as 'attribute: data-id'.")
        if self.attribute and not re.fullmatch(r"[^\W\d][\w:.-]*", self.attribute):
            raise ValueError(f"'{self.attribute}' is not the name of an attribute.")
        return self


FieldName = Annotated[str, AfterValidator(_field_name)]
# Messages leave a tag in brackets out of the place that they name.
AnyField = Annotated[
    Annotated[XPath, Tag("[short]")] | Annotated[FieldSpec, Tag("[long]")],
    Discriminator(lambda given: "[long]" if isinstance(given, dict | FieldSpec) else "[short]"),
]


def in_long_form(field: str | FieldSpec) -> FieldSpec:
    return field if isinstance(field, FieldSpec) else FieldSpec.model_construct(xpath=(field,))
