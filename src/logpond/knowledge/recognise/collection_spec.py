"""The keys of a template that say where a collection starts, and how far it goes."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Self

from croniter import croniter
from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from logpond.config.section import Section
from logpond.knowledge.recognise.conditions import Condition

MOST_START_URLS = 100_000

_RANGE = re.compile(r"\{(\d{1,18})\.\.(\d{1,18})(?:\.\.(\d{1,18}))?\}")


def numbered(url: str) -> Iterator[str]:
    """Each URL that `{1..20}`, `{01..20}` or `{0..100..20}` stands for."""
    if not (found := _RANGE.search(url)):
        yield url
        return
    width = len(found[1]) if found[1].startswith("0") else 0
    for number in _numbers(found):
        yield f"{url[: found.start()]}{number:0{width}}{url[found.end() :]}"


def _numbers(found: re.Match[str]) -> range:
    first, last, step = int(found[1]), int(found[2]), int(found[3] or 1) or 1
    return range(first, last + 1, step) if first <= last else range(first, last - 1, -step)


def _start_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^/?#\s]+\S*", url, re.IGNORECASE):
        raise ValueError(f"'{url}' is not a URL. Start it with https:// or http://.")
    if re.search("[{}]", _RANGE.sub("", url, count=1)):
        raise ValueError(f"'{url}' can have one range of numbers, written as in page={{1..20}}.")
    if (found := _RANGE.search(url)) and len(_numbers(found)) > MOST_START_URLS:
        raise ValueError(f"'{url}' stands for over {MOST_START_URLS:,} URLs. Narrow the range.")
    return url


def _schedule(schedule: str) -> str:
    if not (croniter.is_valid(schedule) and len(schedule.split()) in (1, 5)):
        raise ValueError(f"'{schedule}' is not a schedule. Write '0 6 * * *' or '@daily'.")
    return schedule


class UrlFile(Section):
    file: str
    """Relative to the template, and inside the templates' folder."""


StartUrl = Annotated[
    Annotated[str, AfterValidator(_start_url), Tag("[url]")] | Annotated[UrlFile, Tag("[file]")],
    Discriminator(lambda given: "[file]" if isinstance(given, dict | UrlFile) else "[url]"),
]
Schedule = Annotated[str, AfterValidator(_schedule)]


class PageRange(Section):
    """Counted from each start URL, which is page 1. `2-10` and `10` are short forms."""

    first: int = Field(default=1, ge=1)
    last: int | None = Field(default=None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: Any) -> Any:
        if found := re.fullmatch(r"(?:(\d+) *(?:-|\.\.) *)?(\d+)?", str(given)):
            return {"first": found[1], "last": found[2]}
        return given

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.last is not None and self.last < self.first:
            raise ValueError("the last page comes before the first.")
        return self


class Skip(Section):
    """How many items to leave out at each end of each page's list."""

    first: int = Field(default=0, ge=0)
    last: int = Field(default=0, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: Any) -> Any:
        return {"first": given} if isinstance(given, int) else given


class Stop(Section):
    when: Condition | None = None
    """The first record that fits ends the paging from its start URL, and is not kept."""
    at_known: bool = False
    """So does the first that an earlier run has collected."""
    after_records: int | None = Field(default=None, ge=1)
    """The whole run ends when it has so many."""
