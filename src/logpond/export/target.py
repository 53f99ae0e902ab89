"""A database that receives rows: its transactions, and the tables that are kept in it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects import mysql
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.schema import CreateColumn
from sqlalchemy.types import NullType, TypeEngine

from logpond.base.errors import LogpondError, SettingsError
from logpond.catalog.servers import open_database, shown
from logpond.export.databases import DIALECTS, Batches
from logpond.export.exports import RULE_BASE, Export
from logpond.warehouse.tables import Table

# MySQL's own choices would end text at 64 KB, drop microseconds, and perhaps be Latin-1.
_TYPES: dict[str, TypeEngine] = {  # type: ignore[type-arg]
    "string": sa.Text().with_variant(
        mysql.LONGTEXT(charset="utf8mb4", collation="utf8mb4_bin"), "mysql"
    ),
    "int": sa.Integer(),
    "bigint": sa.BigInteger(),
    "double": sa.Double(),
    "boolean": sa.Boolean(),
    "timestamp": sa.DateTime().with_variant(mysql.DATETIME(fsp=6), "mysql"),
}


class UnreachableError(LogpondError):
    """The target cannot be connected to, so no other table need be tried."""


class Target:
    def __init__(self, export: Export, url: sa.URL) -> None:
        self._export = export
        self._address = shown(url)
        self._dialect = DIALECTS[url.drivername](int(export.settings.timeout.total_seconds()))
        options = {name: str(value) for name, value in self._dialect.connect_options().items()}
        self._engine = _open(url.set(query=options | dict(url.query)))

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """Senders to one destination take turns, by a lock in the target itself."""
        failures = (SQLAlchemyError, self._engine.dialect.loaded_dbapi.Error)
        try:
            db = self._engine.connect()
        except (*failures, TypeError, OSError) as error:
            raise UnreachableError(
                f"{self._address} cannot be reached: {_reason(error)}. Check that it is up, and "
                "its address and login. Its pending days are kept for the next run."
            ) from None
        try:
            with db:
                self._dialect.begin(db, self._export.destination)
                yield db
                db.commit()
        except failures as error:
            raise LogpondError(
                f"{self._address} failed: {_reason(error)}. Check this user's rights, the table's "
                "column types and the server's limits. It is tried again in the next run."
            ) from None

    def has(self, db: sa.Connection, table: Table) -> bool:
        return sa.inspect(db).has_table(self._copy_of(table).name)

    def create(self, db: sa.Connection, table: Table) -> None:
        self._dialect.create(db, self._copy_of(table))

    def add_columns(self, db: sa.Connection, table: Table) -> None:
        """Columns are never dropped or retyped, so people may make the table as they like it."""
        copy = self._copy_of(table)
        present = {c["name"].lower(): c["type"] for c in sa.inspect(db).get_columns(copy.name)}
        if fault := self._fault(db, copy, present):
            raise LogpondError(
                f"The table {copy.name} in {self._address} {fault}. Alter it, drop it to have it "
                "made anew, or give the export a 'prefix'."
            )
        name = db.dialect.identifier_preparer.format_table(copy)
        for column in copy.columns:
            if column.name.lower() not in present:
                self._dialect.allow_new_columns(db, copy.name)
                db.exec_driver_sql(f"alter table {name} add {CreateColumn(column).compile(db)}")

    def replace(self, db: sa.Connection, table: Table, dt: str | None, batches: Batches) -> None:
        """Replace one day's rows, or with None all rows."""
        copy = self._copy_of(table)
        self._dialect.allow_deletes(db, copy.name)
        delete = copy.delete()
        if dt:
            # With no type, the day also compares with a column that someone made a DATE.
            delete = delete.where(
                sa.text("dt = :day").bindparams(sa.bindparam("day", type_=NullType()))
            )
        db.execute(delete, {"day": dt} if dt else {})
        self._dialect.load(db, copy, filter(len, batches))

    def _fault(
        self, db: sa.Connection, copy: sa.Table, present: Mapping[str, object]
    ) -> str | None:
        if (key := copy.columns[0].name) not in present:
            return f"has no column '{key}', so it seems to be another program's"
        if not self._dialect.has_transactions(db, copy.name):
            return "has a storage engine without transactions, and needs InnoDB"
        for column in copy.columns:
            if isinstance(column.type, sa.Double) and isinstance(
                present.get(column.name), sa.Integer
            ):
                return f"keeps '{column.name}' as whole numbers, which would round it"
        return None

    def _copy_of(self, table: Table) -> sa.Table:
        day = [] if table == RULE_BASE else [sa.Column("dt", sa.String(10), index=True)]
        return sa.Table(
            self._export.settings.prefix + table.name,
            sa.MetaData(),
            *day,
            *(sa.Column(column.name, _TYPES[column.type]) for column in table.columns),
            mysql_engine="InnoDB",
            mysql_charset="utf8mb4",
            mysql_collate="utf8mb4_bin",
        )


def _open(url: sa.URL) -> sa.Engine:
    if url.drivername == "sqlite":
        return open_database(Path(str(url.database)))
    try:
        return open_database(url.render_as_string(hide_password=False))
    except SettingsError:
        raise SettingsError(
            f"{shown(url)} cannot be opened. Install its driver, with logpond[postgres] or "
            "logpond[mysql], and check the options in its address."
        ) from None


def _reason(error: BaseException) -> str:
    """Only the first line: PostgreSQL goes on to quote the row."""
    return str(getattr(error, "orig", None) or error).partition("\n")[0].rstrip(". ")
