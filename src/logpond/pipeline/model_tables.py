"""The tables that stored models give, from the YAML beside them."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from logpond.base.bundled import DBT_PROJECT
from logpond.base.errors import SettingsError
from logpond.config.datasets import IDENTIFIER, Column, ColumnType, Dataset, column_type
from logpond.config.section import Section, read_yaml
from logpond.pipeline.model_files import STORED_LAYERS, dataset_of, is_for_sites
from logpond.warehouse.tables import LANDED_FIRST, Table


class _Properties(Section):
    """Part of a dbt properties file. Keys that are not named here are dbt's to judge."""

    model_config = ConfigDict(frozen=True, extra="ignore", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        return (
            {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given
        )


class _Config(_Properties):
    meta: dict[str, Any] = Field(default_factory=dict)
    materialized: str | None = None


class _ModelColumn(_Properties):
    name: str
    data_type: Annotated[ColumnType | None, BeforeValidator(column_type)] = None
    description: str = ""
    config: _Config = _Config()


class _Model(_Properties):
    name: str
    description: str = ""
    config: _Config = _Config()
    columns: tuple[_ModelColumn, ...] = ()


class _File(_Properties):
    models: tuple[_Model, ...] = ()


def modelled_tables(
    files: Mapping[Path, Path], datasets: Mapping[str, Dataset]
) -> dict[str, Table]:
    """The marts and measures among the dbt project's `files`, by name."""
    stored = {
        place: file
        for place, file in files.items()
        if place.parts[0] == "models" and place.parts[1] in STORED_LAYERS
    }
    described = {
        model.name: (model, file)
        for place, file in stored.items()
        if place.suffix == ".yml"
        for model in _File.parse(read_yaml(file) or {}, file).models
    }
    tables = {}
    for place in sorted(place for place in stored if place.suffix == ".sql"):
        if place.stem not in described:
            raise SettingsError(
                f"{stored[place]}: its columns are not declared. Add {place.stem}.yml beside it, "
                f"with `models: [{{name: {place.stem}, columns: [{{name: …, data_type: …}}]}}]`."
            )
        (model, file), dataset = described[place.stem], dataset_of(place)
        landed = datasets[dataset].columns if dataset else ()
        columns = tuple(_columns(model, landed, f"{file}: {model.name}"))
        if dataset and model.config.meta.get("landed_columns"):
            staging = files[Path("models", "staging", dataset, f"stg_{dataset}.sql")]
            # A project's own version of a model need not select what we have appended since.
            is_ours = all(f.is_relative_to(DBT_PROJECT) for f in (file, stored[place], staging))
            whole = datasets[dataset].around(columns)
            columns = (*LANDED_FIRST, *(c for c in whole if is_ours or not c.appended))
        about, is_sorted = model.description.strip(), "sorted_by" in model.config.meta
        layer = place.parts[1]
        table = Table(layer, model.name, columns, about, dataset, is_sorted, is_for_sites(place))
        _check(table, model, f"{file}: {model.name}")
        tables[model.name] = table
    return tables


def _columns(model: _Model, landed: Iterable[Column], origin: str) -> Iterator[Column]:
    has_ids = {(column.name, column.type): column.has_ids for column in landed}
    for column in model.columns:
        if (name := column.name.lower()) == "dt":
            continue
        if column.data_type is None:
            raise SettingsError(f"{origin}: give '{name}' a data_type, such as string or bigint.")
        about = {"description": column.description.strip(), "type": column.data_type}
        identifies = column.config.meta.get("identifies")
        inside = None if identifies else has_ids.get((name, column.data_type))
        ids = {"identifies": identifies, "has_ids": inside}
        yield Column.parse({"name": name, **ids, **about}, f"{origin}.{name}")


def _check(table: Table, model: _Model, origin: str) -> None:
    names = table.column_names
    if model.config.materialized:
        raise SettingsError(f"{origin}: Logpond stores this model by day. Remove 'materialized'.")
    if not names:
        raise SettingsError(f"{origin}: list its 'columns', each with a name and a data_type.")
    for name in (table.name, *names):
        if not IDENTIFIER.fullmatch(name):
            raise SettingsError(
                f"{origin}: '{name}' cannot be a name. Use a-z, then a-z, 0-9 or _."
            )
        if names.count(name) > 1:
            raise SettingsError(f"{origin}: the column '{name}' is there already. Rename one.")
