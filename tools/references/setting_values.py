"""A setting's type and default, as someone who writes YAML would say them."""

import inspect
from datetime import date, timedelta
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import ByteSize, IPvAnyNetwork, SecretStr
from pydantic.fields import FieldInfo

from logpond.config.section import Section
from tools.references.markdown import code, one_of

_NAMES: dict[object, str] = {
    Any: "any value",
    bool: "boolean",
    ByteSize: "size",
    date: "date",
    float: "number",
    int: "integer",
    IPv4Network: "network",
    IPv6Network: "network",
    IPvAnyNetwork: "network",
    Path: "path",
    SecretStr: "secret",
    str: "text",
    timedelta: "duration",
}
_LIMITS = {"ge": "at least", "gt": "over", "le": "at most"}
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_BYTES = {"GiB": 1024**3, "MiB": 1024**2, "B": 1}


def type_of(field: FieldInfo) -> str:
    kinds = _kinds(field.annotation)
    limits = [
        f"{words} {_value(ByteSize(limit) if kinds == ['size'] else limit)}"
        for constraint in field.metadata
        for name, words in _LIMITS.items()
        if (limit := getattr(constraint, name, None)) is not None
    ]
    if kinds == ["secret"]:
        lengths = (getattr(constraint, "min_length", None) for constraint in field.metadata)
        limits += [f"at least {length} characters" for length in lengths if length]
    return ", ".join([one_of(kinds), *limits])


def _kinds(annotation: object) -> list[str]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _kinds(arguments[0])
    if origin in (Union, UnionType):
        kinds = (kind for each in arguments if each is not NoneType for kind in _kinds(each))
        return list(dict.fromkeys(kinds))
    if origin is Literal:
        return [code(each) for each in arguments]
    if origin is tuple:
        return [f"list ({one_of(_kinds(arguments[0]))})"]
    if origin is dict:
        return [f"mapping ({one_of(_kinds(arguments[0]))} to {one_of(_kinds(arguments[1]))})"]
    if inspect.isclass(annotation) and issubclass(annotation, Section):
        return ["block"]
    return [_NAMES[annotation]]


def default_of(field: FieldInfo) -> str:
    """Empty for a key that is not set by default."""
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    return "" if isinstance(default, Section) or default in (None, "", (), {}) else _value(default)


def _value(value: object) -> str:
    match value:
        case bool():
            return code(str(value).lower())
        case timedelta():
            return _in_units(int(value.total_seconds()), _SECONDS)
        case ByteSize():
            return _in_units(value, _BYTES)
        case tuple():
            return ", ".join(map(_value, value))
        case "\t":
            return "a tab"
    return code(value)


def _in_units(amount: int, units: dict[str, int]) -> str:
    unit = next(unit for unit, size in units.items() if amount % size == 0)
    return code(f"{amount // units[unit]}{unit}" if amount else 0)
