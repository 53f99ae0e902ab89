"""Lists of subscribers, and matching them with the subscribers in the logs."""

import re
from collections.abc import Sequence
from pathlib import Path

from logpond.errors import InputError
from logpond.interests.lists import key_heading, read_list
from logpond.project import Project
from logpond.sheets import SEPARATORS, read_sheet, split_rows

HEADINGS = ("subscriber", "phone", "phone_number", "msisdn", "number")

_NUMBER = re.compile(r"\(?\+?[0-9][0-9\s()\-\u2010-\u2015]*")
_ID = re.compile(r"[^\s,;|\"\x00]+")
_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)
# What spreadsheets put around a number: ="0138", '0138 and 138.0.
_WRAPPED = re.compile(r"""="(.*)"|'(.*)|(\d{5,})[.,]0{1,2}""")


def subscriber_key(subscriber: str) -> str:
    """What the dbt macro of this name makes of a logged subscriber."""
    return subscriber.removeprefix("+").lower()


def keys_of(typed: Sequence[str], country: str | None) -> list[set[str]]:
    """For each subscriber as someone typed it, the keys under which the logs may hold it."""
    compact = [re.sub(r"[^0-9+]", "", each) if _NUMBER.fullmatch(each) else each for each in typed]
    landed = compact
    return [set(map(subscriber_key, forms)) for forms in zip(typed, compact, landed, strict=True)]


def checked_subscriber(cell: str, path: Path, line_no: int) -> str:
    """Refuses what could match nobody, since a missed opt-out would go unnoticed."""
    if wrapped := _WRAPPED.fullmatch(cell):
        cell = "".join(wrapped.groups(""))
    if _ROUNDED.fullmatch(cell):
        raise InputError(
            f"{path}, line {line_no}: a spreadsheet has rounded the number to {cell}. "
            "Format the column as text, and enter the numbers again."
        )
    if not (_NUMBER.fullmatch(cell) or _ID.fullmatch(cell)):
        raise InputError(
            f"{path}, line {line_no}: {cell[:60]!r} is not one phone number or id. "
            "Give one a row, under the header 'subscriber'."
        )
    return cell


def read_subscribers(path: Path, encoding: str) -> list[str]:
    """A column of subscribers. A file with nothing else in it needs no header."""
    text = read_list(path, encoding)
    if heading := key_heading(path, text, HEADINGS):
        rows = read_sheet(path, [heading], encoding).rows
        cells = [(row.line_no, row.cells[heading]) for row in rows]
    else:
        lines = split_rows(path, text, "\t", strict=True)
        cells = [(line_no, "|".join(row).strip(SEPARATORS)) for line_no, row in lines]
        cells = [(line_no, cell) for line_no, cell in cells if cell]
        if not cells:
            raise InputError(f"{path} is empty. If it lists nobody, give it the line 'subscriber'.")
    return [checked_subscriber(cell, path, line_no) for line_no, cell in cells]


def opted_out(project: Project) -> set[str]:
    """The keys on the opt-out list as it is now. A list that cannot be read stops the work."""
    settings = project.settings
    if settings.reference.opt_out is None:
        return set()
    try:
        listed = read_subscribers(
            project.root / settings.reference.opt_out, settings.reference.encoding
        )
    except InputError as error:
        raise InputError(
            f"reference.opt_out: {error} Until it can be read, nobody is profiled or listed."
        ) from None
    return {key for keys in keys_of(listed, settings.country) for key in keys}
