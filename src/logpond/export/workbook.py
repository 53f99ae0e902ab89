"""Writing an xlsx workbook in which text can only be text.

XlsxWriter makes everything but the rows, because it takes several microseconds for each cell. The
faster libraries either hold the whole table in memory, or have one format for a whole column.
"""

import re
import shutil
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.utility import xl_range

from logpond.base.errors import InputError
from logpond.export.extracts import Extract
from logpond.export.sheet_rows import LARGEST_EXACT as LARGEST_EXACT
from logpond.export.sheet_rows import Styles, as_written, rows_xml

MOST_ROWS = 1_048_575
LONGEST_CELL = 32_767
LONGEST_SHEET_NAME = 31

_SHEET = "xl/worksheets/sheet1.xml"
_FORMATS = (
    {"bold": True},
    # With this format, text stays text even after someone edits its cell.
    {"num_format": "@"},
    {"num_format": "0"},
    {"num_format": "yyyy-mm-dd hh:mm:ss"},
)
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
    parts = _empty_workbook(title, len(columns))
    before, samples, after = re.split(b"</?sheetData>", parts.pop(_SHEET))
    bold, text, whole, time = map(int, re.findall(rb' s="(\d+)"', samples))
    styles = Styles(text, whole, time)
    header = pa.record_batch([[name] for name in columns], names=columns)
    # The sheet states its size before its rows, so they wait on disk until they are counted.
    with TemporaryFile(dir=path.parent) as rows:
        rows.write(rows_xml(header, 1, styles._replace(text=bold)))
        count = 1
        for batch in batches:
            rows.write(rows_xml(batch, count + 1, styles))
            count += len(batch)
        size = f'<dimension ref="{xl_range(0, 0, count - 1, len(columns) - 1)}"/>'
        before = re.sub(b"<dimension [^>]*>", size.encode(), before)
        # Some programs cannot read ZIP64, so only a sheet that nears 2 GiB gets it.
        is_huge = rows.tell() > 2 * 10**9
        rows.seek(0)
        with ZipFile(path, "w", ZIP_DEFLATED) as book:
            for name, part in parts.items():
                book.writestr(name, part)
            with book.open(_SHEET, "w", force_zip64=is_huge) as sheet:
                sheet.write(before + b"<sheetData>")
                shutil.copyfileobj(rows, sheet)
                sheet.write(b"</sheetData>" + after)


def _empty_workbook(title: str, width: int) -> dict[str, bytes]:
    """The files of a workbook whose only cells are a blank in each of `_FORMATS`."""
    packed = BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        sheet = book.add_worksheet(title[:LONGEST_SHEET_NAME])
        sheet.set_column(0, width - 1, 20)
        sheet.freeze_panes(1, 0)
        for column, properties in enumerate(_FORMATS):
            sheet.write_blank(0, column, None, book.add_format(properties))
    with ZipFile(packed) as parts:
        return {name: parts.read(name) for name in parts.namelist()}


def _has_too_long_text(column: pa.Array) -> bool:
    if (column := as_written(column)).type not in (pa.string(), pa.large_string()):
        return False
    # Excel counts an emoji as two characters.
    suspects = column.filter(pc.greater(pc.binary_length(column), LONGEST_CELL)).to_pylist()
    return any(len(text.encode("utf-16-le")) > 2 * LONGEST_CELL for text in suspects)
