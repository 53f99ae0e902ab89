"""A dataset as data: the columns that its formats land."""

from functools import cache
from typing import Literal

from logpond.bundled import PACKAGE
from logpond.config.section import Section, read_yaml

ColumnType = Literal["string", "int", "bigint", "double", "boolean", "timestamp"]


class Column(Section):
    name: str
    type: ColumnType = "string"
    description: str = ""
    # What an absent, empty or `-` value becomes instead of NULL.
    default: int | None = None


class Dataset(Section):
    description: str = ""
    columns: tuple[Column, ...]
    # Fields that a format may supply besides the columns, for the dataset's own clean-up step.
    extra_fields: tuple[str, ...] = ()

    @property
    def field_names(self) -> set[str]:
        return {"event_time", *self.extra_fields, *(column.name for column in self.columns)}


@cache
def builtin_datasets() -> dict[str, Dataset]:
    files = sorted((PACKAGE / "datasets").glob("*.yml"))
    return {file.stem: Dataset.parse(read_yaml(file), file) for file in files}
