"""Hiding phone numbers in logged text, whatever country they are from."""

import re
from collections.abc import Callable

from logpond.project import Project

# Nothing tells a phone number from another long number, so all of them go, but for these.
_HARMLESS = r"(?:19|20)\d\d-?(?:0[1-9]|1[0-2])-?[0-3]\d(?!\d)|FlumeData\.\d+"
# Seven digits or more, grouped as people write them or as a URL encodes that.
_NUMBER = r"\d(?:(?:[ ().+_\u00a0\u2013-]|%2[089B-Eb-e]){0,2}(?:%3)?\d){6,}"
_CANDIDATE = re.compile(rf"(?P<harmless>{_HARMLESS})|{_NUMBER}")


def mask(text: str) -> str:
    """`text` with a dot for each digit of anything that could be a phone number."""
    return _CANDIDATE.sub(lambda found: found["harmless"] or re.sub(r"\d", "•", found[0]), text)


def observation_mask(project: Project) -> Callable[[str], str]:
    """`mask` for what checks saw. They quote `column value`, and a measure's value may stay."""
    measures = {
        re.escape(column.name)
        for table in project.models.values()
        for column in table.columns
        if column.type in ("bigint", "double")
    }
    figure = re.compile(rf"(\b(?:{'|'.join(measures)}) -?[\d.]+(?=[,;]|$))", re.MULTILINE)
    return lambda text: "".join(
        piece if index % 2 else mask(piece) for index, piece in enumerate(figure.split(text))
    )
