"""Finding the key column of a reference file."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from logpond.errors import InputError
from logpond.sheets import HEADER_WITHIN_ROWS, SEPARATORS, column_key, read_text, split_rows

# A list is held in memory whole.
LARGEST_FILE = 64 * 1024**2


def read_list(path: Path, encoding: str) -> str:
    if path.is_file() and path.stat().st_size > LARGEST_FILE:
        raise InputError(
            f"{path} is over {LARGEST_FILE // 1024**2} MB, the limit for a list. "
            "Remove the columns and rows that are not needed."
        )
    return read_text(path, encoding)


def key_heading(path: Path, text: str, choices: Sequence[str]) -> str | None:
    """The first of `choices` that heads a column."""
    headings = {
        column_key(cell)
        for separator in SEPARATORS
        for _, cells in islice(split_rows(path, text, separator), HEADER_WITHIN_ROWS)
        for cell in cells
    }
    return next((name for name in choices if name in headings), None)
