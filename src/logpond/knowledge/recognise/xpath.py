"""XPath as a setting: checked when its file is read."""

import re
from typing import Annotated

from lxml import etree
from pydantic import AfterValidator

NAMESPACES = {"re": "http://exslt.org/regular-expressions"}
XPATH_ERRORS = (etree.Error, re.error, TypeError, ValueError)
"""The `re:` functions are Python's, and raise Python's errors."""


def _xpath(expression: str) -> str:
    try:
        # Evaluated as well as compiled, since that is when an unknown function shows.
        etree.XPath(expression, namespaces=NAMESPACES)(etree.Element("html"))
    except XPATH_ERRORS as error:
        raise ValueError(
            f"'{expression}' is not XPath 1.0 ({error}). Write a path such as //h1 or //a/@href."
        ) from None
    return expression


XPath = Annotated[str, AfterValidator(_xpath)]
