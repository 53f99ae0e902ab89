"""Transactions on the catalog."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from json import dumps
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Table, create_engine, event, inspect, select, text
from sqlalchemy.exc import ArgumentError, OperationalError

from logpond.catalog.schema import REVISION, counters, marks
from logpond.errors import LogpondError, SettingsError

T = TypeVar("T")

SQLITE_WAIT_SECONDS = 600
VALUES_PER_QUERY = 5000


class Catalog:
    """Writers take turns, and readers see one moment, on every database alike."""

    def __init__(self, address: Path | str) -> None:
        url = URL.create("sqlite", database=str(address)) if isinstance(address, Path) else address
        try:
            self._engine = create_engine(
                url,
                pool_pre_ping=True,
                hide_parameters=True,
                json_serializer=partial(dumps, separators=(",", ":")),
            )
        except (ArgumentError, ValueError, ImportError) as error:
            cause = f" ({error})" if isinstance(error, ImportError) else ""
            raise SettingsError(
                f"'catalog' is not a database URL that can be opened{cause}. Write one such as "
                "postgresql+psycopg://user:${PASSWORD}@host/logpond, and install its driver."
            ) from None
        self._is_sqlite = self._engine.dialect.name == "sqlite"
        if self._is_sqlite:
            event.listen(self._engine, "connect", _configure_sqlite)
        if self._revision() != REVISION:
            from logpond.catalog.migrations import upgrade

            with self._transaction("BEGIN IMMEDIATE", "READ COMMITTED") as db:
                upgrade(db)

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
        except OperationalError as error:
            raise LogpondError(
                f"The catalog at {self._engine.url} failed: {error.orig}. Check that it can be "
                "reached and that its disk has room, then run again."
            ) from error

    def _revision(self) -> str | None:
        with self.read() as db:
            if not inspect(db).has_table("logpond_revision"):
                return None
            return db.execute(text("select version_num from logpond_revision")).scalar()


def _configure_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None
    connection.execute(f"pragma busy_timeout = {SQLITE_WAIT_SECONDS * 1000}")
    connection.execute("pragma journal_mode = wal")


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


def slices(values: Sequence[T], size: int = VALUES_PER_QUERY) -> Iterator[Sequence[T]]:
    """`values` in pieces small enough for an `IN` list."""
    return (values[start : start + size] for start in range(0, len(values), size))
