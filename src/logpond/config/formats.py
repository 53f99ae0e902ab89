"""A log format as data: how a line splits, which field is which column, how time is spelled."""

import re
from functools import cache
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from logpond.base.bundled import PACKAGE
from logpond.config.section import Section, TimeZone, read_yaml

_Item = TypeVar("_Item")
_OneOrMore = Annotated[
    tuple[_Item, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str | int) else value),
    Field(min_length=1),
]

# A field's index, heading or JSON path, or those of several fields to join.
Position = int | str | tuple[int | str, ...]
Escaping = Literal["backslash", "json", "percent", "plus", "haproxy", "none"]
Role = Literal["site", "network"]

# Comes before each key of `extra` while lines are split. No column's name has a dot.
EXTRA = "extra."
# Fields that a format of the http dataset may have, as parts of `url` and `duration_ms`.
HTTP_PARTS = ("url_scheme", "url_query", "end_time")
MOST_FIELDS = 10_000
_BUILTIN = PACKAGE / "config" / "builtin" / "formats"

ISO_TIMES = (
    *("%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%+", "%Y-%m-%d %H:%M", "%Y-%m-%d"),
    *("%Y/%m/%d %H:%M:%S%.f", "%Y/%m/%d %H:%M", "%Y/%m/%d"),
)
TIMES_OF_DAY = ("%H:%M:%S%.f", "%H:%M")
_GIVES_YEAR = re.compile(r"^epoch_(?:milli|micro|nano)?seconds$|%[-_0]?[YyGgFDvxcs+]")


class Format(Section):
    description: str = ""
    """A note on what the format is for."""
    dataset: str
    """The dataset that its records go to, either a built-in one or your own."""
    role: Role = "network"
    """The default `role` of its sources. Only a `site` feeds the marts of visitors and pages."""
    kind: Literal["delimited", "regex", "json", "log4j"]
    """How a line is split into fields. `log4j` reads one logger's messages with `pattern`."""
    dedupe: bool = False
    """Whether identical lines of one day count once."""
    time_formats: _OneOrMore[str] | None = None
    """How times are written, tried in order: strftime patterns, `epoch_seconds`,
    `epoch_milliseconds`, `epoch_microseconds` or `epoch_nanoseconds`. The default is ISO 8601."""
    timezone: TimeZone | None = None
    """The time zone of times that do not name one, in place of the project's. A source's `timezone`
    overrides it."""
    dated_by: Literal["line", "folder"] = "line"
    """With `folder`, a record's day is the date in its file's path, and `event_time` is a time of
    day or absent."""
    any_date_order: bool = False
    """Whether dates such as 14/03/2024 and 03/14/2024 are read too, in the order that their file
    shows. They always are if there are no `time_formats`."""
    only: str | None = None
    """A regex. Lines in which it is not found are skipped."""
    skip: str | None = None
    """A regex. Lines in which it is found are skipped, unless they are cut-off JSON."""
    required: tuple[str, ...] = ()
    """The fields without which a line is rejected."""
    nulls: tuple[str, ...] = ()
    """Values that are read as NULL, besides an empty value and `-`."""
    list_separator: str = Field(",", min_length=1)
    """What separates the values of a column that has `many`."""
    fields: dict[str, Position] = Field(default_factory=dict)
    """Where `event_time` and each column are in a line: an index from 0 (-1 is the last), a name in
    the header row, or a JSON path. A list joins several fields, with a space for the time and a
    hyphen otherwise."""
    first_of: tuple[str, ...] = ()
    """The columns whose list in `fields` holds alternatives. The first that has a value is used."""
    extra: dict[str, int | str] = Field(default_factory=dict)
    """The keys to put in the JSON column `extra`, each with its field or its regex group."""
    escaping: Escaping | None = None
    """How the server escaped the text, so that it can be undone: `backslash` for nginx and Apache,
    `percent` for CloudFront, `plus` for IIS. Without this key, text lands as it was logged."""
    duration_unit: Literal["s", "ms", "us", "ns", "w3c"] | None = None
    """The unit that `duration_ms` is logged in. With a unit, several numbers in the field are
    summed. `w3c` means seconds for a number with a decimal point, and otherwise milliseconds."""
    client_port: bool | Literal["always"] = False
    """Whether `client_ip` may be logged with a port. With `always`, an IPv6 address needs no
    brackets before it."""

    delimiter: _OneOrMore[Annotated[str, Field(min_length=1)]] = ("\t",)
    """For `delimited`, what separates the fields. Of several, the header row decides which is used,
    or else the first that a line holds."""
    quote: str | None = Field(None, min_length=1, max_length=1)
    """For `delimited`, the quote character, which is doubled inside a value. A value cannot span
    lines."""
    field_count: _OneOrMore[PositiveInt] | None = None
    """For `delimited`, how many fields a line has. Set it to reject lines that were cut off."""
    headings: dict[str, _OneOrMore[str]] = Field(default_factory=dict)
    """For `delimited`, the names that each column may have in a header row. In a file that has one,
    they override `fields`."""
    header_prefix: str | None = None
    """For `delimited`, what a header row starts with, such as `#fields`."""
    default_header: str | None = None
    """For `delimited`, the names, separated by spaces, to use for lines that have no header row
    above them."""
    optional: tuple[str, ...] = ()
    """For `delimited`, the columns that a header row need not name."""
    zeek_path: _OneOrMore[str] | None = None
    """The names that a Zeek log's `#path` line may give."""

    pattern: _OneOrMore[str] | None = None
    """For `regex` and `log4j`, a regex whose named groups are the fields. Of several, the first
    that matches is used. Look-around and back-references are not supported, so that matching takes
    linear time."""
    time_pattern: str | None = None
    """A regex whose group finds the time in a line that does not match, so that the rejected line
    is filed under its own day."""
    client_prefix: bool = False
    """For `regex`, whether the `client_ip` group holds everything that an access log has before its
    time, to be read as `combined` reads it."""

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.kind in ("regex", "log4j"):
            if self.fields or not self.groups:
                raise ValueError(
                    f"a {self.kind} format takes a 'pattern' with named groups, not 'fields'."
                )
        elif self.pattern or not self.fields or () in self.fields.values():
            raise ValueError(f"a {self.kind} format takes 'fields', and no 'pattern'.")
        if self.kind != "delimited" and (self.headings or self.header_prefix or self.optional):
            raise ValueError(
                "'headings', 'header_prefix' and 'optional' are for delimited formats."
            )
        if self.zeek_path and not self.needs_header:
            raise ValueError("'zeek_path' is for formats whose columns a `#fields` line names.")
        if self.client_prefix and (self.kind != "regex" or "client_ip" not in self.groups):
            raise ValueError("'client_prefix' is for a regex format with a 'client_ip' group.")
        if self.kind == "json" and self.indexes():
            raise ValueError("a json format's 'fields' are paths such as user.id, not indexes.")
        if self.optional and self.named() <= set(self.optional):
            raise ValueError("a header must name something: not every column can be 'optional'.")
        if self.quote and max(map(len, self.delimiter)) > 1:
            raise ValueError("with 'quote', a delimiter is one character.")
        return self

    @model_validator(mode="after")
    def _check_declared_fields(self) -> Self:
        for key, column in (("duration_unit", "duration_ms"), ("client_port", "client_ip")):
            if getattr(self, key) and column not in self.supplied:
                raise ValueError(f"'{key}' is for a format that has a '{column}' field.")
        for key, known in (("first_of", self.fields), ("required", self.supplied)):
            if unknown := set(getattr(self, key)) - set(known):
                raise ValueError(f"'{key}' names '{min(unknown)}', which is not among the fields.")
        if self.default_header and not self.header_prefix:
            raise ValueError("'default_header' is for a format with a 'header_prefix'.")
        if self.extra and "extra" in (*self.fields, *self.headings, *self.groups):
            raise ValueError("'extra' fills the column of that name, so no field can. Remove one.")
        for key, group in self.extra.items():
            if self.pattern and group not in self.groups:
                raise ValueError(
                    f"'{key}' in 'extra' is the group '{group}', which no pattern has."
                )
        return self

    @model_validator(mode="after")
    def _check_indexes(self) -> Self:
        count = max(self.field_count or [0])
        if max([count, *(abs(index) for _, index in self.indexes())]) > MOST_FIELDS:
            raise ValueError(f"a line has at most {MOST_FIELDS:,} fields. Fix the number.")
        for column, index in self.indexes():
            if count and not -count <= index < count:
                raise ValueError(
                    f"'{column}' is field {index}, but lines have {count} fields, "
                    "counted from 0. Fix the index or 'field_count'."
                )
        return self

    @model_validator(mode="after")
    def _check_times(self) -> Self:
        for spelling in self.spellings:
            if "%Z" in spelling:
                raise ValueError(
                    f"%Z in the time format '{spelling}' gives no offset. Leave it out: a zone's "
                    "name at the end of a time is read without it."
                )
            if self.dated_by == "line" and not _GIVES_YEAR.search(spelling):
                raise ValueError(
                    f"the time format '{spelling}' has no year. Use epoch_seconds, "
                    "epoch_milliseconds or a pattern such as '%Y-%m-%d %H:%M:%S', or take the "
                    "day from the file's path with `dated_by: folder`."
                )
        return self

    def parts(self) -> dict[str, tuple[int | str, ...]]:
        """Each column with the fields that it is made from, and likewise the keys of `extra`."""
        extras = {} if self.pattern else {EXTRA + key: each for key, each in self.extra.items()}
        return {
            column: position if isinstance(position, tuple) else (position,)
            for column, position in (self.fields | extras).items()
        }

    def indexes(self) -> list[tuple[str, int]]:
        return [(c, p) for c, parts in self.parts().items() for p in parts if isinstance(p, int)]

    def named(self) -> set[str]:
        """The columns that are found by a name."""
        by_name = (c for c, ps in self.parts().items() if any(isinstance(p, str) for p in ps))
        return {*by_name, *self.headings}

    @property
    def needs_header(self) -> bool:
        parts = (p for c, ps in self.parts().items() if not c.startswith(EXTRA) for p in ps)
        by_name = self.kind == "delimited" and any(isinstance(part, str) for part in parts)
        return by_name and not self.default_header

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"\(\?P?<(\w+)>", " ".join(self.pattern or ()))))

    @property
    def supplied(self) -> list[str]:
        """The fields that lines of this format have."""
        layout = ["event_time"] if self.kind == "log4j" else ["host"] if self.client_prefix else []
        groups = (name for name in self.groups if name not in self.extra.values())
        extra = ["extra"] if self.extra else []
        return list(dict.fromkeys([*self.fields, *self.headings, *groups, *layout, *extra]))

    @property
    def spellings(self) -> tuple[str, ...]:
        return self.time_formats or (TIMES_OF_DAY if self.dated_by == "folder" else ISO_TIMES)


@cache
def builtin_formats() -> dict[str, Format]:
    files = sorted(_BUILTIN.glob("*.yml"))
    return {file.stem: Format.parse(read_yaml(file), file) for file in files}


def as_fingerprinted(name: str, declared: Format) -> dict[str, Any]:
    """The format as catalogs know it. A fix to a built-in one is not a change of settings.

    So a built-in pattern counts as the first that the format had, and keys that formats have
    gained since count only where a project sets them.
    """
    builtin, keys = builtin_formats().get(name), declared.model_dump(exclude={"role"})
    for key in ("any_date_order", "zeek_path", "client_prefix"):
        if not keys[key] or keys[key] == getattr(builtin, key, None):
            del keys[key]
    for key in (
        *("first_of", "extra", "escaping", "duration_unit", "client_port"),
        *("timezone", "skip", "required", "default_header"),
    ):
        if not keys[key]:
            del keys[key]
    first = _BUILTIN / "fingerprinted" / f"{name}.yml"
    if builtin and declared.pattern == builtin.pattern and first.exists():
        pattern = read_yaml(first)["pattern"]
        keys["pattern"] = [pattern] if isinstance(pattern, str) else pattern
    return keys


LONGEST_LINE = 1024**2
# Marks bytes that did not decode. Unicode sets it aside for a program's own use, so no text has it.
UNDECODED = "\ufdd0"
