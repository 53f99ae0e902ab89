"""Listing one person's calls."""

import re
from calendar import monthrange
from contextlib import AbstractContextManager
from pathlib import Path

from logpond.calls.numbers import NUMBER_RULE
from logpond.days import parse_day
from logpond.errors import SettingsError
from logpond.project import Project
from logpond.warehouse.engine import Rows

_QUERY = Path(__file__).with_name("person_calls.sql")


def month_span(text: str) -> tuple[str, str]:
    """The first and last day of a month such as 2024-03."""
    found = re.fullmatch(r"([1-9][0-9]{3})[-/]?(0?[1-9]|1[0-2])", text.strip())
    if not found:
        raise SettingsError(f"'{text}' is not a month. Write it as YYYY-MM.")
    year, month = int(found[1]), int(found[2])
    return f"{year}-{month:02d}-01", f"{year}-{month:02d}-{monthrange(year, month)[1]}"


def calls_of(project: Project, number: str, first: str, last: str) -> AbstractContextManager[Rows]:
    """The published calls to and from `number`, however it is spelled, oldest first."""
    phone = project.numbering.number(number)
    if phone is None:
        raise SettingsError(f"'{number}' is not a phone number. Write {NUMBER_RULE}.")
    query = _QUERY.read_text().format(phone=phone, first=parse_day(first), last=parse_day(last))
    return project.engine.query(query)
