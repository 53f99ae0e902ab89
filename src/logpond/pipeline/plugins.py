"""How features plug into the pipeline, which imports none of them.

A feature is an object in `api.features` that follows one or more of these protocols.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from sqlalchemy import Connection

from logpond.base.progress import Progress
from logpond.catalog.builds import Build
from logpond.catalog.database import HasCatalog
from logpond.config.datasets import Column, ColumnType
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.tables import Table

if TYPE_CHECKING:
    import polars as pl

    from logpond.pipeline.dbt.graph import Graph


class HasPipeline(HasWarehouse, Protocol):
    """A project's warehouse, its dbt models and its features."""

    @property
    def models(self) -> dict[str, Table]: ...

    @property
    def model_files(self) -> dict[Path, Path]: ...

    @property
    def refused_files(self) -> dict[Path, str]: ...

    @property
    def graph(self) -> "Graph":
        """It may start dbt, so a command that builds nothing does without it."""

    @property
    def features(self) -> Sequence[object]: ...


@dataclass(frozen=True)
class Reference:
    """A small table that a build copies, so that it cannot change under the build."""

    table: Table
    rows: Callable[[HasCatalog, Connection], Iterable[Mapping[Any, Any]]]


@dataclass(frozen=True)
class ReferenceSet:
    """What one dataset's models read. If it cannot be loaded, only that dataset is held up."""

    dataset: str
    tables: tuple[Reference, ...] = ()
    # Variables for dbt.
    variables: Callable[[HasCatalog, Connection], dict[str, Any]] = lambda project, db: {}
    # The versions that a published day records, to say what it was built with.
    versions: Callable[[Connection], dict[str, int]] = lambda db: {}


@dataclass(frozen=True)
class Lookup:
    """A table that is worked out from a build's pinned rows. It comes in parts, to bound memory."""

    table: Table
    parts: "Iterable[pl.DataFrame]"


def input_table(name: str, *text_columns: str, **typed_columns: ColumnType) -> Table:
    columns = [Column(name=column) for column in text_columns]
    columns += [Column(name=column, type=kind) for column, kind in typed_columns.items()]
    return Table("inputs", name, tuple(columns))


@dataclass(frozen=True)
class Gap:
    """A place that an erasure has not reached yet."""

    what: str
    remedy: str
    # Whether it takes more than the next run to close it.
    is_stuck: bool = True


@runtime_checkable
class ProvidesReferences(Protocol):
    def references(self) -> ReferenceSet: ...


@runtime_checkable
class ProvidesLookups(Protocol):
    dataset: str

    def lookups(self, project: HasPipeline, build: Build) -> Iterable[Lookup]: ...


@runtime_checkable
class DescribesHosts(Protocol):
    """Gives live visits the look-up that a build gets for its hosts."""

    def host_describer(
        self, project: HasCatalog, db: Connection
    ) -> Callable[[Sequence[str]], Lookup]: ...


@runtime_checkable
class RunsFirst(Protocol):
    def before_run(self, project: HasPipeline, progress: Progress) -> None: ...


@runtime_checkable
class RunsAfterPublishing(Protocol):
    def after_publishing(self, project: HasPipeline, progress: Progress) -> list[str]:
        """It runs even if no day was built. It logs and returns its problems."""


@runtime_checkable
class KeepsCopies(Protocol):
    """Keeps rows outside the warehouse, which an erasure must reach too."""

    def outdated_copies(self, project: HasPipeline) -> Iterable[Gap]: ...


class Predictor(Protocol):
    """Gives live visits the categories that a build would predict for them."""

    # The columns that `predict` needs.
    attributes: Sequence[str]
    # The keys of the subscribers whose visits must not be labelled.
    opted_out: Collection[str]

    def predict(self, visits: "pl.DataFrame") -> "pl.DataFrame": ...


@runtime_checkable
class PredictsLabels(Protocol):
    def predictor(self, project: HasCatalog, db: Connection) -> Predictor: ...
