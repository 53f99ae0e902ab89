"""The contacts file: a phone number and a name on each row, with or without a header."""

import re
from dataclasses import dataclass
from pathlib import Path

from logpond.base.errors import InputError
from logpond.base.sheets import SEPARATORS, column_key, read_list, split_rows, top_rows
from logpond.config.phone_numbers import NUMBER_RULE, PhoneNumbering

LARGEST_FILE = 256 * 1024**2

# A spreadsheet's errors, such as #N/A and #REF!, are no comments.
_COMMENT = re.compile(r"#(?![A-Z/0]+[A!?]$)")
_PHONE_HEADINGS = ("phone", "phone_number", "telephone", "mobile", "number")
_NAME_HEADINGS = ("name", "full_name", "contact")


@dataclass(frozen=True, order=True)
class _Layout:
    is_guessed: bool
    first_line: int
    separator: str
    phone: int
    name: int
    width: int = 2


def read_contacts(path: Path, encoding: str, numbering: PhoneNumbering) -> dict[str, str]:
    """Each name by its number, spelled as calls land."""
    text = read_list(path, encoding, LARGEST_FILE).removeprefix("\ufeff")
    layout = _layout(path, text)
    names: dict[str, str] = {}
    headings = []
    for line_no, cells in split_rows(path, text, layout.separator, strict=True):
        where = f"{path}, line {line_no}"
        # A title may hold a date, but a guessed layout must not pass over a mistyped first row.
        is_data = layout.is_guessed and any(re.search(r"[0-9]{7}|[0-9]E\+", c) for c in cells)
        if line_no < layout.first_line and not (is_data and any(cells[1:])):
            headings.append(cells)
        elif cells not in headings and not _COMMENT.match(cells[0]):
            phone, name = _contact(where, cells, layout, numbering)
            if name and names.setdefault(phone, name) != name:
                raise InputError(f"{where}: {phone} has another name further up. Keep one.")
    return names


def _contact(
    where: str, cells: list[str], layout: _Layout, numbering: PhoneNumbering
) -> tuple[str, str]:
    if any(cells[layout.width :]):
        raise InputError(
            f"{where}: there are more than {layout.width} cells. Put quotes around a name that "
            "holds the separator, or add a header row that names 'phone', 'name' and the rest."
        )
    cells = [*cells, *[""] * layout.width]
    if (phone := _number(cells[layout.phone], numbering)) is None:
        raise InputError(
            f"{where}: '{cells[layout.phone][:40]}' is not a phone number ({NUMBER_RULE}). "
            "Fix it; in a spreadsheet, keep numbers as text."
        )
    return phone, cells[layout.name]


def _number(cell: str, numbering: PhoneNumbering) -> str | None:
    # A spreadsheet's ways of keeping a number as text: '0123 and ="0123".
    return numbering.number(cell.lstrip("'=").strip('"'))


def _layout(path: Path, text: str) -> _Layout:
    """A header settles it, or else the first row with a number and something beside it."""
    found = [
        layout
        for line_no, separator, cells in top_rows(path, text)
        if (layout := _by_header(line_no, separator, cells) or _by_row(line_no, separator, cells))
    ]
    if not found and text.strip(f" \r\n{SEPARATORS}"):
        raise InputError(
            f"{path}, line 1: no row has a phone number ({NUMBER_RULE}) and a name, separated by "
            "a tab, comma or semicolon. In a spreadsheet, keep numbers as text and save as CSV."
        )
    return min(found, default=_Layout(True, 1, ",", 0, 1))


def _by_header(line_no: int, separator: str, cells: list[str]) -> _Layout | None:
    keys = [column_key(cell) for cell in cells]
    phones, names = (
        [keys.index(k) for k in each if k in keys] for each in (_PHONE_HEADINGS, _NAME_HEADINGS)
    )
    if not (phones and names):
        return None
    return _Layout(False, line_no + 1, separator, phones[0], names[0], len(keys))


def _by_row(line_no: int, separator: str, cells: list[str]) -> _Layout | None:
    if len(cells) > 1 and all(cells[:2]):
        for index in (0, 1):
            if _number(cells[index], PhoneNumbering()):
                return _Layout(True, line_no, separator, index, 1 - index)
    return None
