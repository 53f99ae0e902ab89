"""What every block of settings shares: strict keys, readable errors, and a few value types."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo, available_timezones

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    ValidationError,
    model_validator,
)
from yaml.constructor import ConstructorError

from logpond.base.errors import SettingsError, suggest

__all__ = ["ByteSize", "Duration", "Name", "Section", "TimeZone", "read_yaml"]

PASTING = "Write `log_format: |`, and paste the server's setting on the lines below, indented."
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_DURATION = re.compile(r"(\d+(?:\.\d+)?) *(s|sec|second|m|min|minute|h|hour|d|day)s?")
# How Pydantic words a limit.
_PYTHON_DURATION = re.compile(r"datetime\.timedelta\((day|second)s=(\d+)\)")


def _duration(value: object) -> timedelta:
    if isinstance(value, timedelta):
        return value
    text = str(value).strip().lower()
    match = _DURATION.fullmatch("0s" if text == "0" else text)
    if not match or text.endswith("ms"):
        raise ValueError(f"'{value}' is not a length of time. Write 30s, 90m, 2h or 7d.")
    return timedelta(seconds=float(match[1]) * _SECONDS[match[2][0]])


def _time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        zones = available_timezones()
        near = [zone for zone in zones if name.split("/")[-1].lower() in zone.lower()]
        hint = suggest(name, near[:5]) if near else "Use a name such as Asia/Shanghai or UTC."
        raise ValueError(f"'{name}' is not a time zone. {hint}") from None


def _name(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,62}", value):
        raise ValueError(f"'{value}' cannot be a name. Use a letter, then letters, digits, _ or -.")
    return value


# Lets one value stand for a list of one.
ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)

Duration = Annotated[timedelta, BeforeValidator(_duration)]
TimeZone = Annotated[str, AfterValidator(_time_zone)]
Name = Annotated[str, AfterValidator(_name)]


class Section(BaseModel):
    """A frozen block of settings that refuses unknown keys by name."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = {field.alias or name for name, field in cls.model_fields.items()}
        for key in given:
            if key not in known:
                raise ValueError(f"unknown key '{key}'. {suggest(str(key), known)}")
        # A key whose entries are all commented out is a key that is not set.
        return {key: value for key, value in given.items() if value is not None}

    @classmethod
    def parse(cls, given: object, origin: object) -> Self:
        """Validate `given`. Messages never repeat a whole value, since it may hold a secret."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problems = [
                ": ".join(filter(None, [str(origin), _dotted(problem["loc"]), problem["msg"]]))
                for problem in error.errors()
            ]
            text = "\n".join(problems).replace("Value error, ", "")
            raise SettingsError(_PYTHON_DURATION.sub(r"\2 \1(s)", text)) from None


def _dotted(location: tuple[int | str, ...]) -> str:
    return ".".join(str(part) for part in location if "[" not in str(part))


class _Loader(yaml.CSafeLoader):
    """Refuses a key given twice, which YAML would otherwise settle silently."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise ConstructorError(None, None, f"'{key.value}' appears twice", key.start_mark)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        advice = (
            "Check the YAML there: indent with spaces, and put quotes around a value that holds "
            "*, {, # or a colon."
        )
        keys = re.findall(rb"(?m)^ *(\w+):", b"\n".join(path.read_bytes().splitlines()[:line]))
        advice = PASTING if keys[-1:] == [b"log_format"] else advice
        raise SettingsError(f"{path}, line {line}: {error.problem}. {advice}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise SettingsError(f"{path} is not valid UTF-8 YAML: {error}") from None
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None
