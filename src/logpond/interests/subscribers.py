"""Lists of subscribers, and matching them with the subscribers in the logs."""

import logging
import re
from pathlib import Path

from logpond.base.errors import InputError
from logpond.base.sheets import SEPARATORS, key_heading, read_list, read_sheet, split_rows
from logpond.config.phone_numbers import TYPED_NUMBER
from logpond.config.project import HasSettings
from logpond.config.subscriber_ids import SubscriberIds

log = logging.getLogger(__name__)

HEADINGS = ("subscriber", "subscriber_id", "phone", "phone_number", "mobile", "msisdn", "number")

_SEVERAL_NUMBERS = re.compile(r"\+?[0-9]{7,}([\s/]+\+?[0-9]{7,})+")
_ID = re.compile(r"[^\s,;|\"\x00]+")
# Text with too few digits to hide a phone number.
_NAME = re.compile(r"[^0-9\x00]*([0-9][^0-9\x00]*){0,6}")
_FAILED_FORMULA = re.compile(r"#N/A|#[A-Z/0]+[!?]")
_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)
# What spreadsheets put around a number: ="0138", '0138 and 138.0.
_WRAPPED = re.compile(r"""="(.*)"|'(.*)|(\d{5,})[.,]0{1,2}""")


def subscriber_key(subscriber: str) -> str:
    """What the dbt macro of this name makes of a logged subscriber."""
    return subscriber.removeprefix("+").lower()


def keys_of(typed: str, numbering: SubscriberIds) -> set[str]:
    """The keys under which the logs may hold a subscriber, as someone typed them."""
    if numbering.pseudonyms.key is None:
        return set(map(subscriber_key, numbering.spellings(typed)))
    # Hashes cannot be compared without regard to letter case or a plus, so each form has its own.
    return set().union(*map(numbering.stored_as, {typed, typed.lower(), typed.upper()}))


def unwrapped(cell: str, path: Path, line_no: int) -> str:
    """An id without what a spreadsheet put around it."""
    if wrapped := _WRAPPED.fullmatch(cell):
        cell = "".join(wrapped.groups(""))
    if _ROUNDED.fullmatch(cell):
        raise InputError(
            f"{path}, line {line_no}: a spreadsheet has rounded the number to {cell}. "
            "Format the column as text, and enter the numbers again."
        )
    return cell


def checked_subscriber(cell: str, path: Path, line_no: int, *, headed: bool = True) -> str:
    """Refuses what could match nobody, since a missed opt-out would go unnoticed.

    Under a header, a name may hold spaces and commas. With none, that would be a row of cells.
    """
    cell = unwrapped(cell, path, line_no)
    fits = TYPED_NUMBER.fullmatch(cell) or _ID.fullmatch(cell) or (headed and _NAME.fullmatch(cell))
    if not fits or _SEVERAL_NUMBERS.fullmatch(cell) or _FAILED_FORMULA.fullmatch(cell):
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
            log.warning("%s is empty. If it lists nobody, give it the line 'subscriber'.", path)
    return [
        checked_subscriber(cell, path, line_no, headed=bool(heading))
        for line_no, cell in cells
        if cell
    ]


def opted_out(project: HasSettings) -> set[str]:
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
    return {key for each in listed for key in keys_of(each, project.numbering)}
