"""Tables of text cells, such as CSV files, as typed frames."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl

from logpond.base.errors import InputError
from logpond.base.sheets import column_key, read_sheet, read_text, top_rows
from logpond.interests.tree.columns import require_column
from logpond.interests.tree.numerals import MISSING, DecimalMark, number_columns

log = logging.getLogger(__name__)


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
    top = [[column_key(cell) for cell in cells] for *_, cells in top_rows(path, text)]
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
    if len(rows) < 2:
        raise InputError(f"Too few rows: there are {len(rows)} below the header. Add more.")
    text = {
        name: [row[index].replace("\xa0", " ").strip() for row in rows]
        for index, name in enumerate(header)
    }
    candidates = {name: text[name] for name in header if name not in (target, *categories)}
    numbers = number_columns(candidates, lines, decimal)
    for name in text.keys() - {*categories, *numbers}:
        text[name] = _in_one_spelling(name, text[name])
    columns = {
        name: pl.Series([None if cell in MISSING else cell for cell in cells], dtype=pl.String)
        for name, cells in text.items()
    }
    return pl.DataFrame(columns | numbers)


def _in_one_spelling(name: str, cells: Sequence[str]) -> list[str]:
    """`Yes` and `YES` become whichever is commoner, since each would be a branch otherwise."""
    commonest: dict[str, str] = {}
    spelling = {
        cell: commonest.setdefault(_plainest(cell), cell)
        for cell, _ in Counter(cells).most_common()
    }
    if other := next((cell for cell, usual in spelling.items() if cell != usual), None):
        log.warning(
            "Column %r: reading %r as %r. To keep them apart, name the column with --category.",
            *(name, other, spelling[other]),
        )
    return [spelling[cell] for cell in cells]


def _plainest(cell: str) -> str:
    # Spreadsheets spell class 1 as 1.0. Three zeros might be a thousand.
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", unicodedata.normalize("NFKC", cell).casefold())
