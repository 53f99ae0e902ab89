"""Listing one person's calls."""

import re
from calendar import monthrange
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from logpond.base.days import parse_day
from logpond.base.errors import SettingsError
from logpond.config.phone_numbers import NUMBER_RULE
from logpond.warehouse.engine import HasWarehouse

COLUMNS = ("local_time", "direction", "other_phone", "other_name", "duration_s")
_QUERY = Path(__file__).with_name("person_calls.sql")

Calls = list[Sequence[Any]]


def month_span(text: str) -> tuple[str, str]:
    """The first and last day of a month such as 2024-03."""
    found = re.fullmatch(r"([1-9][0-9]{3})[-/]?(0?[1-9]|1[0-2])", text.strip())
    if not found:
        raise SettingsError(f"'{text}' is not a month. Write it as YYYY-MM.")
    year, month = int(found[1]), int(found[2])
    return f"{year}-{month:02d}-01", f"{year}-{month:02d}-{monthrange(year, month)[1]}"


def person_calls(project: HasWarehouse, number: str, first: str, last: str) -> Calls:
    """The `COLUMNS` of the published calls to and from `number`, oldest first."""
    if (phone := project.numbering.number(number)) is None:
        raise SettingsError(f"'{number}' is not a phone number. Write {NUMBER_RULE}.")
    query = _QUERY.read_text().format(
        columns=", ".join(COLUMNS),
        phone=project.pseudonyms.of(phone),
        first=parse_day(first),
        last=parse_day(last),
    )
    with project.engine.query(query) as result:
        return list(result.rows)
