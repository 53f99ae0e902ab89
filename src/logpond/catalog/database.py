"""Transactions on the catalog, and the ways in which its rows are read and written."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

from pydantic import BaseModel, ConfigDict
from sqlalchemy import ColumnElement, Connection, RowMapping, Select, Table, inspect, select, text
from sqlalchemy.exc import DBAPIError, IntegrityError

from logpond.base.errors import LogpondError
from logpond.catalog.schema import REVISION, counters, marks
from logpond.catalog.servers import advice, open_database, shown
from logpond.config.project import HasSettings

T = TypeVar("T")

VALUES_PER_QUERY = 5000


class Record(BaseModel):
    """The base of values that the catalog stores as JSON."""

    model_config = ConfigDict(frozen=True)

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def changed(self, **values: Any) -> Self:
        return self.model_copy(update=values)


class Catalog:
    """Writers take turns, and readers see one moment, on every database alike."""

    def __init__(self, address: Path | str) -> None:
        self._engine = open_database(address)
        self.url = self._engine.url
        self._is_sqlite = self._engine.dialect.name == "sqlite"
        if self._revision() != REVISION:
            from logpond.catalog.migrations import upgrade

            with self._transaction("BEGIN IMMEDIATE", "READ COMMITTED") as db:
                upgrade(db)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._transaction("BEGIN", "REPEATABLE READ") as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._transaction("BEGIN IMMEDIATE", "READ COMMITTED") as db:
            db.execute(select(counters).where(counters.c.name == "writer").with_for_update())
            yield db

    @contextmanager
    def _transaction(self, sqlite_begin: str, server_isolation: str) -> Iterator[Connection]:
        try:
            with self._engine.connect() as db:
                if self._is_sqlite:
                    db.exec_driver_sql(sqlite_begin)
                else:
                    db.execution_options(isolation_level=server_isolation)
                yield db
                db.commit()
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise LogpondError(
                f"The catalog at {shown(self.url)} failed: {error.orig}. {advice(error)}"
            ) from error

    def _revision(self) -> str | None:
        with self.read() as db:
            if not inspect(db).has_table("logpond_revision"):
                return None
            return db.execute(text("select version_num from logpond_revision")).scalar()


class HasCatalog(HasSettings, Protocol):
    """A project's settings and its catalog."""

    @property
    def catalog(self) -> Catalog: ...

    @property
    def has_catalog(self) -> bool:
        """Whether one exists yet. Asking for `catalog` makes it."""


def counter(db: Connection, name: str) -> int:
    return db.scalar(select(counters.c.value).where(counters.c.name == name)) or 0


def take_numbers(db: Connection, name: str, count: int = 1) -> int:
    """Reserve `count` numbers that were never handed out, and return the first."""
    last = counter(db, name)
    put(db, counters, [{"name": name, "value": last + count}])
    return last + 1


def mark(db: Connection, name: str) -> str | None:
    return db.scalar(select(marks.c.value).where(marks.c.name == name))


def set_mark(db: Connection, name: str, value: str) -> None:
    put(db, marks, [{"name": name, "value": value}])


def insert(db: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        db.execute(table.insert(), rows)


def put(db: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert `rows`, replacing those with the same primary key."""
    remove(db, table, rows)
    insert(db, table, rows)


def remove(db: Connection, table: Table, keys: Sequence[Mapping[str, Any]]) -> None:
    """Delete the rows with these primary keys."""
    *outer, last = table.primary_key.columns
    groups: dict[tuple[Any, ...], list[Any]] = {}
    for key in keys:
        groups.setdefault(tuple(key[column.name] for column in outer), []).append(key[last.name])
    for shared, values in groups.items():
        same = [column == value for column, value in zip(outer, shared, strict=True)]
        for some in slices(values):
            db.execute(table.delete().where(*same, last.in_(some)))


def rows_in(
    db: Connection, query: Select[Any], column: ColumnElement[Any], values: Iterable[Any] | None
) -> Iterator[RowMapping]:
    """The query's rows whose `column` has one of `values`, however many. With None, all rows."""
    if values is None:
        yield from db.execute(query).mappings()
    else:
        for some in slices(sorted(set(values))):
            yield from db.execute(query.where(column.in_(some))).mappings()


def slices(values: Sequence[T], size: int = VALUES_PER_QUERY) -> Iterator[Sequence[T]]:
    """`values` in pieces small enough for an `IN` list."""
    return (values[start : start + size] for start in range(0, len(values), size))
