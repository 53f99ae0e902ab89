"""Tables of text cells, such as CSV files, as typed frames."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

import polars as pl

from logpond.errors import InputError
from logpond.interests.tree.columns import require_column
from logpond.sheets import (
    HEADER_WITHIN_ROWS,
    SEPARATORS,
    column_key,
    read_sheet,
    read_text,
    split_rows,
)

log = logging.getLogger(__name__)

DecimalMark = Literal[".", ","]

_MISSING = {"", "?"}
# Only among numbers: in a column of text, NA may be Namibia.
_MISSING_NUMBER = {"na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-", "\N{EN DASH}"}
# With this share of numbers among its distinct values, a column's other cells are typing errors.
_MOSTLY = 0.9
_SPACING = str.maketrans("\N{MINUS SIGN}", "-", " '\xa0\u202f\u2019")
_GROUPING: dict[DecimalMark, str] = {".": ",", ",": "."}
_NUMBER: dict[DecimalMark, re.Pattern[str]] = {
    mark: re.compile(
        rf"[-+\u2212]?(([1-9]\d{{0,2}}([{group} '\xa0\u202f\u2019]\d{{3}})+|\d+)([{mark}]\d*)?"
        rf"|[{mark}]\d+)([eE][-+]?\d+)?"
    )
    for mark, group in _GROUPING.items()
}


@dataclass(frozen=True)
class _Cells:
    """A column's distinct values, each with the line that it is first on."""

    name: str
    first_line: dict[str, int]

    def where(self, value: str) -> str:
        return f"line {self.first_line[value]}, column {self.name!r}: {value!r}"


def read_table(
    path: Path,
    target: str,
    *,
    encoding: str = "utf-8-sig",
    decimal: DecimalMark | None = None,
    categories: Collection[str] = (),
) -> tuple[pl.DataFrame, str]:
    """A CSV file as a typed frame, and the name that `target` has in it (see `column_key`)."""
    target, categories = column_key(target), [column_key(name) for name in categories]
    _require_heading(path, target, encoding)
    sheet = read_sheet(path, [target], encoding)
    rows = [[row.cells[name] for name in sheet.columns] for row in sheet.rows]
    lines = [row.line_no for row in sheet.rows]
    try:
        frame = typed_frame(
            sheet.columns, rows, target, decimal=decimal, categories=categories, lines=lines
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return frame, target


def _require_heading(path: Path, target: str, encoding: str) -> None:
    """A mistyped target would otherwise be reported as a missing header row."""
    text = read_text(path, encoding)
    top = [
        [column_key(cell) for cell in cells]
        for separator in SEPARATORS
        for _, cells in islice(split_rows(path, text, separator), HEADER_WITHIN_ROWS)
    ]
    if top and not any(target in cells for cells in top):
        require_column(target, max(top, key=lambda cells: sum(c[:1].isalpha() for c in cells)))


def typed_frame(
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    target: str,
    *,
    decimal: DecimalMark | None = None,
    categories: Collection[str] = (),
    lines: Sequence[int] | None = None,
) -> pl.DataFrame:
    """Columns of numbers become doubles; the others, `target` and `categories` stay text.

    An empty cell or `?` is missing. `lines` gives each row's line number, for errors.
    """
    lines = lines or range(2, len(rows) + 2)
    for name in (target, *categories):
        require_column(name, header)
    _check_shape(header, rows, lines)
    text = {
        name: [row[index].replace("\xa0", " ").strip() for row in rows]
        for index, name in enumerate(header)
    }
    candidates = [
        _distinct(name, text[name], lines) for name in header if name not in (target, *categories)
    ]
    numeric = [cells for cells in candidates if _holds_numbers(cells)]
    shown = {marks[0] for cells in numeric if len(marks := _possible_marks(cells)) == 1}
    for name in text.keys() - {*categories, *(cells.name for cells in numeric)}:
        text[name] = _in_one_spelling(name, text[name])
    columns = {
        name: pl.Series([None if cell in _MISSING else cell for cell in cells], dtype=pl.String)
        for name, cells in text.items()
    }
    for cells in numeric:
        mark = decimal or _decimal_mark(cells, shown)
        numbers = {value: _number(cells, value, mark) for value in cells.first_line}
        columns[cells.name] = pl.Series(list(map(numbers.get, text[cells.name])), dtype=pl.Float64)
    return pl.DataFrame(columns)


def _check_shape(
    header: Sequence[str], rows: Sequence[Sequence[str]], lines: Sequence[int]
) -> None:
    if repeated := [name for name in header if header.count(name) > 1]:
        raise InputError(f"Two columns are called {repeated[0]!r}. Rename one.")
    if len(rows) < 2:
        raise InputError(f"Too few rows: there are {len(rows)} below the header. Add more.")
    for line, row in zip(lines, rows, strict=True):
        if len(row) != len(header):
            raise InputError(f"line {line} has {len(row)} cells, but the header has {len(header)}.")


def _in_one_spelling(name: str, cells: Sequence[str]) -> list[str]:
    """`Yes` and `YES` become whichever is commoner, since each would be a branch otherwise."""
    commonest: dict[str, str] = {}
    spelling = {
        cell: commonest.setdefault(unicodedata.normalize("NFKC", cell).casefold(), cell)
        for cell, _ in Counter(cells).most_common()
    }
    if other := next((cell for cell, usual in spelling.items() if cell != usual), None):
        log.warning(
            "Column %r: reading %r as %r. To keep them apart, name the column with --category.",
            *(name, other, spelling[other]),
        )
    return [spelling[cell] for cell in cells]


def _distinct(name: str, cells: Sequence[str], lines: Sequence[int]) -> _Cells:
    first_line: dict[str, int] = {}
    for line, cell in zip(lines, cells, strict=True):
        if cell not in _MISSING and cell.lower() not in _MISSING_NUMBER:
            first_line.setdefault(cell, line)
    return _Cells(name, first_line)


def _holds_numbers(cells: _Cells) -> bool:
    words = [
        value
        for value in cells.first_line
        if not any(pattern.fullmatch(value) for pattern in _NUMBER.values())
    ]
    if words and 1 - len(words) / len(cells.first_line) >= _MOSTLY:
        raise InputError(
            f"{cells.where(words[0])} is not a number, though most of the column is. "
            "Correct it, leave it empty, or name the column with --category."
        )
    return bool(cells.first_line) and not words


def _possible_marks(cells: _Cells) -> list[DecimalMark]:
    return [
        mark for mark, pattern in _NUMBER.items() if all(map(pattern.fullmatch, cells.first_line))
    ]


def _decimal_mark(cells: _Cells, shown: set[DecimalMark]) -> DecimalMark:
    """The column's own values decide; failing that, the marks that other columns have `shown`."""
    marks = _possible_marks(cells)
    if not marks:
        commas = sum(not _NUMBER["."].fullmatch(value) for value in cells.first_line)
        points = sum(not _NUMBER[","].fullmatch(value) for value in cells.first_line)
        return "," if commas > points else "."
    if len(marks) == 1:
        return marks[0]
    if len(shown) == 1:
        return next(iter(shown))
    doubtful = [value for value in cells.first_line if "," in value or (shown and "." in value)]
    if doubtful:
        raise InputError(
            f"{cells.where(doubtful[0])} is ambiguous: it may hold a decimal mark or a thousands "
            "separator. Give the decimal mark, '.' or ',', with --decimal."
        )
    return "."


def _number(cells: _Cells, value: str, mark: DecimalMark) -> float:
    if not _NUMBER[mark].fullmatch(value):
        raise InputError(
            f"{cells.where(value)} is not a number with {mark!r} as its decimal mark. "
            "Write the whole column one way."
        )
    return float(value.translate(_SPACING).replace(_GROUPING[mark], "").replace(",", "."))
