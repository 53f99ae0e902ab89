"""What a template's `filters` and `stop` ask of a record, such as `{field: price, below: 20}`."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from logpond.config.section import Section
from logpond.knowledge.spellings import folded

_DATE = re.compile(r"(\d{4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,2})")
_NUMBER = re.compile(r"((?<!\w)-)?(\d{1,3}(,\d{3})+(?!\d)|\d+)(\.\d+)?")

# YAML reads 2024-03-01 as a date.
_Value = Annotated[
    str, Field(min_length=1), BeforeValidator(lambda v: v.isoformat() if isinstance(v, date) else v)
]


class Condition(Section):
    """Text is compared without regard to letter case. Any one of a field's values may fit."""

    field: str
    equals: _Value | None = None
    not_equals: _Value | None = None
    contains: _Value | None = None
    not_contains: _Value | None = None
    below: _Value | None = None
    above: _Value | None = None
    empty: bool | None = None

    @model_validator(mode="after")
    def _has_one_test(self) -> Self:
        tests = [name for name in type(self).model_fields if name != "field"]
        if sum(getattr(self, name) is not None for name in tests) != 1:
            raise ValueError(f"give exactly one of {', '.join(tests)}.")
        for limit in (self.below, self.above):
            if limit is not None and not (_DATE.fullmatch(limit) or _NUMBER.fullmatch(limit)):
                raise ValueError(f"'{limit}' is not a number, or a date such as 2024-03-01.")
        return self

    def holds(self, fields: Mapping[str, Sequence[str]]) -> bool:
        values = [folded(value) for value in fields.get(self.field, ())]
        if self.empty is not None:
            return self.empty != bool(values)
        if limit := self.below or self.above:
            orders = (_order(value, limit) for value in values)
            return (-1 if self.below else 1) in orders
        wanted = folded(self.equals or self.not_equals or self.contains or self.not_contains or "")
        is_whole = self.equals is not None or self.not_equals is not None
        fits = wanted in values if is_whole else any(wanted in value for value in values)
        return fits == (self.not_equals is None and self.not_contains is None)


def _order(value: str, limit: str) -> int | None:
    """By the first date or number in the value. One that has none is neither below nor above."""
    read = _date if _DATE.fullmatch(limit) else _number
    if (found := read(value)) is None or (other := read(limit)) is None:
        return None
    return (found > other) - (found < other)


def _date(text: str) -> Decimal | None:
    found = _DATE.search(text)
    return Decimal("{}{:0>2}{:0>2}".format(*found.groups())) if found else None


def _number(text: str) -> Decimal | None:
    found = _NUMBER.search(text)
    return Decimal(found[0].replace(",", "")) if found else None
