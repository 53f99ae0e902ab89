"""The values that a query's `?` markers stand for."""

import json
import math
from collections.abc import Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real

from logpond.base.errors import InputError
from logpond.warehouse.quoting import double, quoting_for
from logpond.warehouse.statements import Statement, split_statements


def share_out(parameters: Sequence[object], statements: Sequence[Statement]) -> list[list[object]]:
    """Each statement's own values, as types that every engine takes."""
    if not isinstance(parameters, list | tuple):
        raise InputError(
            f"The parameters are a {type(parameters).__name__}. Give a list, with one value for "
            "each ? in the query."
        )
    if (markers := sum(len(each.markers) for each in statements)) != len(parameters):
        raise InputError(
            f"The query has {markers} ? marker(s), and {len(parameters)} parameter(s) were given. "
            "Give one value for each ?. A ? between quotes or in a comment is not a marker."
        )
    values = (_plain(value, number) for number, value in enumerate(parameters, 1))
    return [list(islice(values, len(each.markers))) for each in statements]


def with_literals(sql: str, values: Sequence[object], engine: str, timestamp: str) -> str:
    """One statement with its values written in, since HiveServer2's protocol cannot bind them."""
    [statement] = split_statements(sql, engine)
    text = statement.text
    for at, value in reversed(list(zip(statement.markers, values, strict=True))):
        # Without the spaces, `1-?` and a negative number would start a comment.
        text = f"{text[:at]} {_literal(value, engine, timestamp)} {text[at + 1 :]}"
    return text


def _plain(value: object, number: int) -> object:
    match value:
        case datetime() if value.tzinfo:
            return value.astimezone(UTC).replace(tzinfo=None)
        case None | bool() | date() | str():
            return value
        case Integral():
            return int(value)
        case Real():
            return float(value)
        case Decimal():
            return value if value.is_finite() else float(value)
    raise InputError(
        f"Parameter {number} is a {type(value).__name__}. Give text, a number, a bool, a date, "
        "a datetime or None, and a ? of its own to each item of a list."
    )


def _literal(value: object, engine: str, timestamp: str) -> str:
    match value:
        case str() if "\0" in value:
            # Hive's planner misreads a constant that has digits after a NUL. This is no constant.
            return f"decode(unhex(if(rand() < 1, '{value.encode().hex()}', '')), 'UTF-8')"
        case str():
            return quoting_for(engine).text(value)
        case datetime():
            return f"{timestamp} '{value.isoformat(' ')}'"
        case date():
            return f"date '{value.isoformat()}'"
        case Decimal():
            return f"{value:f}BD"
        case float():
            # JSON spells NaN and Infinity as Java does.
            return double(value) if math.isfinite(value) else f"double('{json.dumps(value)}')"
    return json.dumps(value)
