"""The `steps:` of a template: what the browser does on a page. For example:

- type: {into: '//input[@name="q"]', text: jazz, enter: true}
- repeat:
    times: 20
    steps:
      - click: //button[.="More"]
"""

import re
from datetime import timedelta
from typing import Annotated, Any, Self

from lxml import etree
from pydantic import AfterValidator, Field, TypeAdapter, field_validator, model_validator

from logpond.config.section import Duration, Section
from logpond.knowledge.recognise.xpath import NAMESPACES, XPath

BOTTOM = "bottom"
MOST_ROUNDS = 200
LONGEST_WAIT = timedelta(minutes=1)

_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_ENDS_IN_VALUE = re.compile(r"/(@[\w:*-]+|text\(\))\s*$")
_DURATION: TypeAdapter[timedelta] = TypeAdapter(Duration)


def _selects_elements(path: str) -> str:
    bare = _QUOTED.sub("", path)
    if re.search(r"\bre:\w+\s*\(", bare):
        raise ValueError(f"'{path}' uses a re: function, which the browser lacks. Use contains().")
    found = etree.XPath(path, namespaces=NAMESPACES)(etree.Element("html"))
    if not isinstance(found, list) or _ENDS_IN_VALUE.search(bare):
        raise ValueError(f"'{path}' does not select an element. Write a path such as //button.")
    return path


ElementPath = Annotated[XPath, AfterValidator(_selects_elements)]
_ELEMENT_PATH: TypeAdapter[str] = TypeAdapter(ElementPath)


def pause_of(wait: str) -> timedelta | None:
    """How long a `wait` lasts. None if it waits for an element."""
    return _DURATION.validate_python(wait) if re.match(r"\s*-?\.?\d", wait) else None


class Typing(Section):
    """Replaces the text of a field."""

    into: ElementPath
    text: str = Field(max_length=1_000)
    enter: bool = False


class Selection(Section):
    """Chooses from a drop-down list."""

    within: ElementPath = Field(alias="in")
    option: str
    """Its label or its value."""


class Repeat(Section):
    """Ends early when a round changes nothing, or what it clicks is gone or disabled."""

    times: int = Field(ge=1, le=MOST_ROUNDS)
    steps: tuple["Step", ...]

    @field_validator("steps")
    @classmethod
    def _is_flat(cls, steps: tuple["Step", ...]) -> tuple["Step", ...]:
        if not steps:
            raise ValueError("there is nothing to repeat. Add a step such as `scroll: bottom`.")
        if any(step.repeat for step in steps):
            raise ValueError("a repeat cannot hold another. Put one after the other.")
        return steps


class Step(Section):
    """One action. Exactly one of the fields is set."""

    click: ElementPath | None = None
    hover: ElementPath | None = None
    scroll: ElementPath | None = None
    """`bottom`, an element to bring into view, or a box with a scrollbar of its own."""
    type: Typing | None = None
    select: Selection | None = None
    wait: str | None = None
    """A length of time, or an element."""
    repeat: Repeat | None = None

    @property
    def action(self) -> str:
        """The name of the field that is set."""
        return self._actions()[0]

    def _actions(self) -> list[str]:
        return [name for name, value in self if value is not None]

    @model_validator(mode="before")
    @classmethod
    def _is_a_mapping(cls, given: Any) -> Any:
        if not isinstance(given, dict | Step):
            raise ValueError("write a step as an action and its value, such as `scroll: bottom`.")
        return given

    @field_validator("wait")
    @classmethod
    def _is_a_time_or_an_element(cls, wait: str) -> str:
        if (pause := pause_of(wait)) is None:
            return _ELEMENT_PATH.validate_python(wait)
        if pause > LONGEST_WAIT:
            raise ValueError(f"'{wait}' is too long. Wait 60s at most.")
        return wait

    @model_validator(mode="after")
    def _has_one_action(self) -> Self:
        if not (actions := self._actions()):
            raise ValueError(f"a step needs one of {', '.join(Step.model_fields)}.")
        if len(actions) > 1:
            raise ValueError(
                f"a step has one action, and this has {' and '.join(actions)}. "
                "Start each with a dash."
            )
        return self


Repeat.model_rebuild()
