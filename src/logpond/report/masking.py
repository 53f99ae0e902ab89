"""Hiding phone numbers in logged text, whatever country they are from."""

import re
from collections.abc import Collection

# Nothing tells a phone number from another long number, so all of them go, but for these.
_HARMLESS = r"(?:19|20)\d\d-?(?:0[1-9]|1[0-2])-?[0-3]\d(?!\d)|FlumeData\.\d+"
# Seven digits or more, grouped as people write them or as a URL encodes that.
_NUMBER = r"\d(?:(?:[ ().+_%\u00a0\u2013-]|%2[B-Eb-e]){0,2}\d){6,}"
_CANDIDATE = re.compile(rf"(?P<harmless>{_HARMLESS})|{_NUMBER}")


def mask(text: str) -> str:
    """`text` with a dot for each digit of anything that could be a phone number."""
    return _CANDIDATE.sub(lambda found: found["harmless"] or re.sub(r"\d", "•", found[0]), text)


def mask_observed(text: str, measures: Collection[str]) -> str:
    """Mask what a check saw. It quotes `column value`, and a numeric column's value may stay."""
    figure = rf"(\b(?:{'|'.join(map(re.escape, measures))}) -?[\d.]+(?=[,;]|\.?$))"
    pieces = re.split(figure, text, flags=re.MULTILINE)
    return "".join(piece if index % 2 else mask(piece) for index, piece in enumerate(pieces))
