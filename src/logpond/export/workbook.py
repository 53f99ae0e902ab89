"""Writing an xlsx workbook in which text can only be text."""

import math
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from logpond.base.errors import InputError
from logpond.export.extracts import Extract, rows_of

MOST_ROWS = 1_048_575
LONGEST_CELL = 32_767
LONGEST_SHEET_NAME = 31
# A spreadsheet keeps 15 digits of a number.
LARGEST_EXACT = 10**15 - 1

_OTHER_FORMATS = "Choose fewer days with --from and --to, or write a .csv or .parquet file."


def refuse_past_limits(extract: Extract) -> None:
    """Reading is far quicker than writing a workbook, so the limits are checked first."""
    if extract.has_over(MOST_ROWS):
        raise InputError(
            f"{extract.name} has more than the {MOST_ROWS:,} rows that fit in a worksheet. "
            f"{_OTHER_FORMATS}"
        )
    for batch in extract.batches():
        for name, column in zip(batch.schema.names, batch.columns, strict=True):
            if _has_too_long_text(column):
                raise InputError(
                    f"A value of {extract.name}.{name} is longer than the {LONGEST_CELL:,} "
                    f"characters that fit in a cell. {_OTHER_FORMATS}"
                )


def write_workbook(
    path: Path, title: str, columns: list[str], batches: Iterable[pa.RecordBatch]
) -> None:
    options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
    try:
        with xlsxwriter.Workbook(path, options) as book:
            sheet = _Sheet(book, title, columns)
            for batch in batches:
                for row in rows_of(batch):
                    sheet.add(row)
    except FileCreateError as error:
        raise error.args[0] from None


def _has_too_long_text(column: pa.Array) -> bool:
    if column.type not in (pa.string(), pa.large_string()):
        return False
    # Excel counts an emoji as two characters.
    suspects = column.filter(pc.greater(pc.binary_length(column), LONGEST_CELL)).to_pylist()
    return any(len(text.encode("utf-16-le")) > 2 * LONGEST_CELL for text in suspects)


class _Sheet:
    def __init__(self, book: Any, title: str, columns: list[str]) -> None:
        self._sheet = book.add_worksheet(title[:LONGEST_SHEET_NAME])
        # With this format, text stays text even after someone edits its cell.
        self._text = book.add_format({"num_format": "@"})
        self._whole = book.add_format({"num_format": "0"})
        self._time = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self._row = 0
        self._sheet.set_column(0, len(columns) - 1, 20)
        self._sheet.freeze_panes(1, 0)
        self._sheet.write_row(0, 0, columns, book.add_format({"bold": True}))

    def add(self, row: Iterable[object]) -> None:
        self._row += 1
        for column, value in enumerate(row):
            match value:
                case None:
                    pass
                case bool():
                    self._sheet.write_boolean(self._row, column, value)
                case int() if abs(value) <= LARGEST_EXACT:
                    self._sheet.write_number(self._row, column, value, self._whole)
                case float() if math.isfinite(value):
                    self._sheet.write_number(self._row, column, value)
                case date():
                    self._sheet.write_datetime(self._row, column, value, self._time)
                case _:
                    self._add_text(column, str(value))

    def _add_text(self, column: int, text: str) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such a string for its own markup, and copies it into the sheet's
            # XML unescaped. In pieces, of which it wants three, it is escaped.
            self._sheet.write_rich_string(self._row, column, *text[:2], text[2:], self._text)
        else:
            self._sheet.write_string(self._row, column, text, self._text)
