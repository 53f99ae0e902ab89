"""A log format as data: how a line splits, which field is which column, how time is spelled."""

from functools import cache
from typing import Literal, Self

from pydantic import Field, model_validator

from logpond.bundled import PACKAGE
from logpond.config.section import Section, read_yaml

# A field's index, or the indexes of several fields to join with hyphens.
Position = int | tuple[int, ...]


class Format(Section):
    description: str = ""
    dataset: str
    kind: Literal["delimited", "regex"]
    dedupe: bool = False
    # Tried in order: `epoch_seconds`, `epoch_milliseconds`, or a strftime pattern.
    time_formats: tuple[str, ...] = Field(min_length=1)

    delimiter: str = Field("\t", min_length=1)
    field_count: int | None = Field(None, ge=1)
    fields: dict[str, Position] = Field(default_factory=dict)

    # Named groups are the fields.
    pattern: str | None = None
    # Finds the time in a line that `pattern` refuses, so that the reject keeps its own day.
    time_pattern: str | None = None

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.kind == "regex" and (self.fields or not self.pattern):
            raise ValueError("a regex format takes a 'pattern' with named groups, not 'fields'.")
        for column, index in self.indexes():
            if self.field_count and not -self.field_count <= index < self.field_count:
                raise ValueError(
                    f"'{column}' is field {index}, but lines have {self.field_count} fields, "
                    "counted from 0. Mend the index or 'field_count'."
                )
        return self

    def indexes(self) -> list[tuple[str, int]]:
        """Each column with each of the fields that it is made from."""
        return [
            (column, index)
            for column, position in self.fields.items()
            for index in ((position,) if isinstance(position, int) else position)
        ]


@cache
def builtin_formats() -> dict[str, Format]:
    files = sorted((PACKAGE / "landing" / "formats").glob("*.yml"))
    return {file.stem: Format.parse(read_yaml(file), file) for file in files}
