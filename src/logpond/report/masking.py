"""Hiding phone numbers in logged text, whatever country they are from."""

import re
from collections.abc import Callable

from logpond.parsing.escapes import decoded, spellings
from logpond.parsing.number_search import MOST_SEPARATORS, SEPARATOR
from logpond.pipeline.plugins import HasPipeline

_YEAR, _MONTH = r"(?:19|20)\d\d", "(?:0[1-9]|1[0-2])"
_DATE = rf"{_YEAR}(?:-?{_MONTH}-?|/{_MONTH}/)[0-3]\d(?!\d)"
# Nothing tells a phone number from another long number, so all of them go, but for these.
_HARMLESS = rf"{_DATE}|{_YEAR}/{_MONTH}(?!\d|/\d\d/)|[0-3]\d/[0-3]\d/{_YEAR}(?!/?\d)|FlumeData\.\d+"
# Seven digits or more, grouped as people write them. A folder such as web01/2024-03-01 is none.
_NUMBER = rf"\d(?:(?!/{_DATE}){SEPARATOR}{{0,{MOST_SEPARATORS}}}\d){{6,}}"
_CANDIDATE = re.compile(rf"(?P<harmless>{_HARMLESS})|{_NUMBER}")


def mask(text: str) -> str:
    """`text` with a dot for each digit of anything that could be a phone number."""
    pieces = spellings(text)
    plain = "".join(map(_plain, pieces))
    for found in _CANDIDATE.finditer(plain):
        if not found["harmless"]:
            pieces[found.start() : found.end()] = map(_dots, pieces[found.start() : found.end()])
    # Again as it stands, since the % before a number need not start an escape.
    return _CANDIDATE.sub(lambda found: found["harmless"] or _dots(found[0]), "".join(pieces))


def _plain(piece: str) -> str:
    """A comma, tab or line break that is escaped is inside a value, maybe between its digits."""
    plain = decoded(piece)
    return "-" if len(piece) > 1 and plain in ",\t\r\n" else plain


def _dots(text: str) -> str:
    return re.sub(r"\d", "•", text)


def observation_mask(project: HasPipeline) -> Callable[[str], str]:
    """`mask` for what checks saw. They quote `column value`, and a measure's value may stay."""
    columns = [column for table in project.models.values() for column in table.columns]
    ids = {column.name for column in columns if column.identity}
    measures = {column.name for column in columns if column.type in ("bigint", "double")} - ids
    figure = re.compile(rf"(\b(?:{'|'.join(measures)}) -?[\d.]+(?=[,;]|$))", re.MULTILINE)
    return lambda text: "".join(
        piece if index % 2 else mask(piece) for index, piece in enumerate(figure.split(text))
    )
