"""Small tables that people keep in spreadsheets, read and written as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from logpond.base.errors import InputError

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 30
LARGEST_LIST = 64 * 1024**2

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?|-")


@dataclass(frozen=True)
class Row:
    line_no: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    rows: list[Row]


def column_key(heading: str) -> str:
    """One spelling for `Total Bytes`, `total-bytes` and `TOTAL_BYTES`."""
    return re.sub(r"[\s_-]+", "_", heading.strip(" \t\ufeff\xa0").lower())


def read_sheet(path: Path, required: Sequence[str], encoding: str = "utf-8-sig") -> Sheet:
    """Read the table whose header names the `required` columns. Cells are keyed by `column_key`.

    The header settles the separator. Rows above it and empty rows are left out.
    """
    text = read_text(path, encoding)
    wanted = {column_key(name) for name in required}
    found = [
        (line_no, -len(cells), separator, cells)
        for line_no, separator, cells in top_rows(path, text)
        if wanted <= {column_key(cell) for cell in cells}
    ]
    if not found:
        raise InputError(
            f"{path}, line 1: no header row names {' and '.join(map(repr, required))}. "
            f"Add one, such as '{','.join(required)}', and save the file as CSV."
        )
    header_no, _, separator, header = min(found)
    columns = [column_key(cell) for cell in header]
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise InputError(f"{path}, line {header_no}: two columns are called '{repeated[0]}'.")
    rows = [
        _row(path, line_no, columns, cells)
        for line_no, cells in split_rows(path, text, separator, strict=True)
        if line_no > header_no and cells != header
    ]
    return Sheet([name for name in columns if name], rows)


def read_text(path: Path, encoding: str = "utf-8-sig") -> str:
    try:
        return path.read_text(encoding=encoding)
    except UnicodeDecodeError as error:
        line_no = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line_no}: the text is not {error.encoding}. "
            "Save the file as 'CSV UTF-8', or name its encoding."
        ) from None
    except LookupError:
        raise InputError(f"'{encoding}' is not an encoding. Try utf-8 or gb18030.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def read_list(path: Path, encoding: str, largest: int = LARGEST_LIST) -> str:
    """The text of a reference file, which is held in memory whole."""
    if path.is_file() and path.stat().st_size > largest:
        raise InputError(
            f"{path} is over {largest // 1024**2} MB, the limit for this list. "
            "Remove the columns and rows that are not needed."
        )
    return read_text(path, encoding)


def key_heading(path: Path, text: str, choices: Sequence[str]) -> str | None:
    """The first of `choices` that heads a column."""
    headings = {column_key(cell) for *_, cells in top_rows(path, text) for cell in cells}
    return next((name for name in choices if name in headings), None)


def top_rows(path: Path, text: str) -> Iterator[tuple[int, str, list[str]]]:
    """The rows that may be the header, as each separator splits them: line, separator, cells."""
    for separator in SEPARATORS:
        for line_no, cells in islice(split_rows(path, text, separator), HEADER_WITHIN_ROWS):
            yield line_no, separator, cells


def split_rows(
    path: Path, text: str, separator: str, *, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with the line it starts on."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line_no, lines = 1, text.split("\n") if strict else []
    try:
        for raw in reader:
            # A quote that is never closed swallows the rest of the file without complaint.
            if strict and reader.line_num > line_no:
                spanned = lines[line_no - 1 : reader.line_num]
                next(csv.reader(spanned, reader.dialect, strict=True))
            if any(cells := [cell.strip() for cell in raw]):
                yield line_no, cells
            line_no = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"{path}, line {line_no}: {error}. Check its quotes.") from None


def _row(path: Path, line_no: int, columns: list[str], cells: list[str]) -> Row:
    last_named = max(index for index, name in enumerate(columns) if name)
    if any(cells[last_named + 1 :]):
        raise InputError(
            f"{path}, line {line_no}: there are more cells than the header has names. "
            "Put quotes around a value that holds the separator, or name the column."
        )
    padded = [*cells, *[""] * (len(columns) - len(cells))]
    return Row(line_no, {n: _unguarded(c) for n, c in zip(columns, padded, strict=False) if n})


def write_sheet(out: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV in which no cell can run as a spreadsheet formula."""
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    # Only the terminator's characters are quoted by default, but a bare CR starts a row too.
    quoting_writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        has_return = any(isinstance(cell, str) and "\r" in cell for cell in row)
        (quoting_writer if has_return else writer).writerow(map(guarded, row))


def guarded(cell: object) -> object:
    """`cell`, behind an apostrophe if a spreadsheet would otherwise evaluate it."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
