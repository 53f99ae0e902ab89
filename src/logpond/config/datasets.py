"""A dataset as data: the columns that its formats land."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from logpond.base.bundled import PACKAGE
from logpond.base.errors import SettingsError
from logpond.config.section import Section, read_yaml

ColumnType = Literal["string", "int", "bigint", "double", "boolean", "timestamp"]
Identity = Literal["person", "device", "address"]

IDENTIFIER = re.compile(r"[a-z][a-z0-9_]{0,62}")
_TYPE_SPELLINGS = {
    "string": "varchar|text|char|date",
    "int": "integer|smallint|tinyint",
    "bigint": "long|hugeint|ubigint|uinteger",
    "double": "float|real|decimal|numeric",
    "boolean": "bool",
    "timestamp": "datetime",
}
# Every landed table has the first of these, and landing describes each line with the rest.
_TAKEN_COLUMNS = {
    *("dt", "event_time", "local_time", "source", "region", "file_id", "line_no", "line_hash"),
    *("file", "line", "reason", "outcome", "ignored", "bad_time", "is_text", "is_header"),
}
_TAKEN_DATASETS = {"rejects", "inputs"}
_USUAL_IDENTITIES: dict[str, Identity] = {
    "subscriber": "person",
    "user_id": "person",
    "phone": "person",
    "device_id": "device",
    "client_ip": "address",
}


def column_type(spelled: object) -> str:
    """Our name for a type as SQL spells it, such as `VARCHAR(20)`. Others stay as they are."""
    bare = re.sub(r"\([0-9, ]*\)$", "", str(spelled).strip().lower())
    return next((t for t, others in _TYPE_SPELLINGS.items() if bare in others.split("|")), bare)


class Column(Section):
    name: str
    """The column's name, in lower case. Avoid your engine's reserved words."""
    type: Annotated[ColumnType, BeforeValidator(column_type)] = "string"
    """The column's type. A record whose value does not fit it is rejected."""
    description: str = ""
    """What the column means."""
    default: int | None = None
    """For a number, what an absent, empty or `-` value becomes instead of NULL."""
    required: bool = False
    """Whether a record without this value is rejected."""
    minimum: int | None = None
    """For a number, the lowest value that is not rejected."""
    lower_case: bool = False
    """Whether text is stored in lower case."""
    phone: Literal["always", "sometimes"] | None = None
    """Normalises values as phone numbers. Any other value is rejected with `always`, and stays as
    logged with `sometimes`."""
    many: Literal["list", "set"] | None = None
    """The column holds several values, stored joined by commas: a `list` as logged, or a `set`,
    which is sorted and has each value once."""
    identifies: Identity | Literal["nobody"] | None = None
    """Whose id the column holds, for hashing and for `logpond forget`. By default `subscriber`,
    `user_id`, `phone` and phone numbers are a person's, `device_id` is a device's, and `client_ip`
    is an address."""
    has_ids: Literal["list", "json"] | None = None
    """Ids are only a part of each value: the items of a `list`, or some values of a `json`
    object."""
    appended: bool = False
    """Whether the column comes last in its tables, after `line_hash`, so that no older column
    moves."""

    @model_validator(mode="after")
    def _check_type(self) -> Self:
        if self.type != "string" and (self.lower_case or self.phone or self.many):
            raise ValueError("'lower_case', 'phone' and 'many' are for string columns.")
        if self.has_ids and (self.type != "string" or self.identity):
            raise ValueError("'has_ids' is for a string column that is not an id as a whole.")
        if not self.is_number and (self.default, self.minimum) != (None, None):
            raise ValueError("'default' and 'minimum' are for int, bigint and double columns.")
        return self

    @property
    def is_number(self) -> bool:
        return self.type in ("int", "bigint", "double")

    @property
    def identity(self) -> Identity | None:
        """Whether the column holds a person's id, a device's id or a client's address."""
        if self.identifies is None:
            return "person" if self.phone else _USUAL_IDENTITIES.get(self.name)
        return None if self.identifies == "nobody" else self.identifies


def _as_list(given: Any) -> Any:
    """Columns can also be written as `name: type`, or as `name: {type: …}`."""
    if isinstance(given, dict):
        return [
            {"name": name, **(about if isinstance(about, dict) else {"type": about})}
            for name, about in given.items()
        ]
    if isinstance(given, list):
        return [{"name": each} if isinstance(each, str) else each for each in given]
    return given


class Dataset(Section):
    description: str = ""
    """What one row of the dataset is."""
    columns: Annotated[tuple[Column, ...], BeforeValidator(_as_list)]
    """The columns, as a list, or as a mapping from each name to its type or its keys."""
    extra_fields: tuple[str, ...] = ()
    """Fields that a format may supply besides the columns. A built-in dataset uses them to fill its
    columns, as `http` does with `request`."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        names = [column.name for column in self.columns]
        for name in names:
            if not IDENTIFIER.fullmatch(name):
                raise ValueError(f"'{name}' cannot be a column. Use a-z, then a-z, 0-9 or _.")
            if name in _TAKEN_COLUMNS:
                raise ValueError(
                    f"Logpond keeps the column '{name}' itself. Leave it out, "
                    f"or give yours another name, such as 'logged_{name}'."
                )
            if names.count(name) > 1:
                raise ValueError(f"the column '{name}' is there already. Rename one.")
        return self

    def around(self, others: Iterable[Column]) -> tuple[Column, ...]:
        """Its columns with a table's `others`, which come before those that are `appended`."""
        return (
            *(column for column in self.columns if not column.appended),
            *others,
            *(column for column in self.columns if column.appended),
        )

    @property
    def field_names(self) -> set[str]:
        return {"event_time", *self.extra_fields, *(column.name for column in self.columns)}


@cache
def builtin_datasets() -> dict[str, Dataset]:
    files = sorted((PACKAGE / "config" / "builtin" / "datasets").glob("*.yml"))
    return {file.stem: Dataset.parse(read_yaml(file), file) for file in files}


def all_datasets(declared: Mapping[str, Dataset], origin: object) -> dict[str, Dataset]:
    """Ours and the project's. One that it declares under a name of ours adds columns to that."""
    datasets = dict(builtin_datasets())
    for name, dataset in declared.items():
        if not IDENTIFIER.fullmatch(name) or name in _TAKEN_DATASETS:
            raise SettingsError(
                f"{origin}: '{name}' cannot name a dataset. Use a-z, then a-z, 0-9 or _, "
                f"and neither {' nor '.join(sorted(_TAKEN_DATASETS))}."
            )
        if ours := datasets.get(name):
            extended = ours.model_dump() | {"columns": _extended(ours.columns, dataset.columns)}
            datasets[name] = Dataset.parse(extended, f"{origin}: datasets.{name}")
        else:
            datasets[name] = dataset
    return datasets


def _extended(ours: tuple[Column, ...], theirs: tuple[Column, ...]) -> list[Column]:
    """A project may have had a column before we appended one of that name, and keeps its own."""
    appended = {column.name: column for column in ours if column.appended}
    columns = [column for column in ours if not column.appended]
    for column in theirs:
        same = appended.pop(column.name, None)
        # Our formats will put the same ids in it.
        if same and same.has_ids and column.type == "string" and column.identifies is None:
            column = column.model_copy(update={"has_ids": column.has_ids or same.has_ids})
        columns.append(column)
    return [*columns, *appended.values()]
