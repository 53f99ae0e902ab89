"""Telling which columns of text hold numbers, and which decimal mark they are written with."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from logpond.base.errors import InputError

DecimalMark = Literal[".", ","]

MISSING = {"", "?"}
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


def number_columns(
    text: Mapping[str, Sequence[str]], lines: Sequence[int], decimal: DecimalMark | None
) -> dict[str, pl.Series]:
    """Those columns that hold numbers, as doubles. `lines` gives each row's line, for errors."""
    numeric = list(filter(_holds_numbers, (_distinct(name, text[name], lines) for name in text)))
    shown = {marks[0] for cells in numeric if len(marks := _possible_marks(cells)) == 1}
    columns = {}
    for cells in numeric:
        mark = decimal or _decimal_mark(cells, shown)
        numbers = {value: _number(cells, value, mark) for value in cells.first_line}
        columns[cells.name] = pl.Series(list(map(numbers.get, text[cells.name])), dtype=pl.Float64)
    return columns


def _distinct(name: str, cells: Sequence[str], lines: Sequence[int]) -> _Cells:
    first_line: dict[str, int] = {}
    for line, cell in zip(lines, cells, strict=True):
        if cell not in MISSING and cell.lower() not in _MISSING_NUMBER:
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
