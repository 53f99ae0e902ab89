"""Reference data: the small tables that a build copies, so that they cannot change under it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from logpond.config.datasets import Column, ColumnType
from logpond.project import Project
from logpond.warehouse.tables import Table


@dataclass(frozen=True)
class Reference:
    table: Table
    rows: Callable[[Project, Connection], Iterable[Mapping[Any, Any]]]


@dataclass(frozen=True)
class ReferenceSet:
    """What one dataset's models read. If it cannot be loaded, only that dataset is held up."""

    dataset: str
    tables: tuple[Reference, ...] = ()
    # Variables for dbt.
    variables: Callable[[Project, Connection], dict[str, Any]] = lambda project, db: {}
    # The versions that a published day records, to say what it was built with.
    versions: Callable[[Connection], dict[str, int]] = lambda db: {}


def input_table(name: str, *text_columns: str, **typed_columns: ColumnType) -> Table:
    columns = [Column(name=column) for column in text_columns]
    columns += [Column(name=column, type=kind) for column, kind in typed_columns.items()]
    return Table("inputs", name, tuple(columns))
