"""Where PostgreSQL, MySQL and SQLite differ as targets."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import sqlalchemy as sa
from sqlalchemy.types import UserDefinedType

from logpond.base.errors import LogpondError
from logpond.export.extracts import rows_of

Batches = Iterable[pa.RecordBatch]

_LACKS_REPLICA_IDENTITY = sa.text(
    """
    select 1 from pg_class
    join pg_namespace on pg_namespace.oid = relnamespace
    join pg_publication_tables on (schemaname, tablename) = (nspname, relname)
    join pg_publication using (pubname)
    where pg_class.oid = to_regclass(:name) and pubdelete and relreplident = 'd'
        and not exists (select from pg_index where indrelid = pg_class.oid and indisprimary)
    """
)
_ROW_ID = "logpond_row_id"


class _HiddenRowId(UserDefinedType[int]):
    """`select *` leaves it out, on the versions of MySQL and MariaDB that can hide a column."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "bigint unsigned auto_increment /*!80023 invisible */ /*M!100303 invisible */"


@dataclass(frozen=True)
class Database(ABC):
    timeout_seconds: int

    def connect_options(self) -> dict[str, Any]:
        return {}

    @abstractmethod
    def begin(self, db: sa.Connection, lock: str) -> None:
        """Begin a transaction, once no other holds `lock`, a hexadecimal name."""

    def has_transactions(self, db: sa.Connection, table: str) -> bool:
        return True

    def create(self, db: sa.Connection, table: sa.Table) -> None:
        table.create(db)

    def allow_deletes(self, db: sa.Connection, table: str) -> None:
        """A mart has no key, and a server that is replicated may want one for this."""
        return

    def allow_new_columns(self, db: sa.Connection, table: str) -> None:
        """Or for this."""
        return

    def load(self, db: sa.Connection, table: sa.Table, batches: Batches) -> None:
        """Add rows that have the table's columns, in its order."""
        placeholders = ["?" if db.dialect.paramstyle == "qmark" else "%s"] * len(table.c)
        # MySQL's driver joins the rows into statements of about 1 MB.
        insert = f"insert into {_heading(db, table)} values ({', '.join(placeholders)})"
        for batch in map(self._storable_batch, batches):
            db.exec_driver_sql(insert, list(rows_of(batch)))

    def _storable_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return pa.record_batch(list(map(self._storable, batch.columns)), batch.schema.names)

    def _storable(self, column: pa.Array) -> pa.Array:
        """The column without the values or types that this database refuses."""
        return column


class PostgreSQL(Database):
    def connect_options(self) -> dict[str, Any]:
        return {"keepalives_idle": 60, "tcp_user_timeout": self.timeout_seconds * 1000}

    def begin(self, db: sa.Connection, lock: str) -> None:
        db.exec_driver_sql(f"set local lock_timeout = '{self.timeout_seconds}s'")
        db.execute(sa.select(sa.func.pg_advisory_xact_lock(int(lock[:15], 16))))

    def allow_deletes(self, db: sa.Connection, table: str) -> None:
        name = db.dialect.identifier_preparer.quote(table)
        if db.scalar(_LACKS_REPLICA_IDENTITY, {"name": name}):
            db.exec_driver_sql(f"alter table {name} replica identity full")

    def load(self, db: sa.Connection, table: sa.Table, batches: Batches) -> None:
        # Arrow quotes every string and leaves NULL bare, which is how COPY tells them apart.
        options = pyarrow.csv.WriteOptions(include_header=False)
        cursor: Any = db.connection.cursor()
        with cursor, cursor.copy(f"copy {_heading(db, table)} from stdin (format csv)") as copy:
            for batch in map(self._storable_batch, batches):
                text = io.BytesIO()
                pyarrow.csv.write_csv(batch, text, options)
                copy.write(text.getvalue())

    def _storable(self, column: pa.Array) -> pa.Array:
        is_text = pa.types.is_large_string(column.type)
        return pc.replace_substring(column, "\0", "\ufffd") if is_text else column


class MySQL(Database):
    def connect_options(self) -> dict[str, Any]:
        return {"read_timeout": self.timeout_seconds, "write_timeout": self.timeout_seconds}

    def begin(self, db: sa.Connection, lock: str) -> None:
        # The lock is the connection's, and goes when that closes.
        if not db.scalar(sa.select(sa.func.get_lock(f"logpond {lock}", self.timeout_seconds))):
            raise LogpondError("Another process is still sending to it. Send again later.")

    def has_transactions(self, db: sa.Connection, table: str) -> bool:
        engine = sa.inspect(db).get_table_options(table).get("mysql_engine", "")
        return engine.lower() not in ("myisam", "aria", "memory", "csv")

    def create(self, db: sa.Connection, table: sa.Table) -> None:
        if self._requires_keys(db):
            table.append_column(sa.Column(_ROW_ID, _HiddenRowId(), primary_key=True))
        table.create(db)

    def allow_new_columns(self, db: sa.Connection, table: str) -> None:
        keys = sa.inspect(db).get_pk_constraint(table)["constrained_columns"]
        if not keys and self._requires_keys(db):
            name, kind = db.dialect.identifier_preparer.quote(table), _HiddenRowId().get_col_spec()
            db.exec_driver_sql(f"alter table {name} add {_ROW_ID} {kind} primary key")

    @staticmethod
    def _requires_keys(db: sa.Connection) -> bool:
        names = "'sql_require_primary_key', 'innodb_force_primary_key'"
        settings = db.exec_driver_sql(f"show variables where variable_name in ({names})")
        return any(value == "ON" for _, value in settings)

    def _storable(self, column: pa.Array) -> pa.Array:
        is_double = pa.types.is_floating(column.type)
        return pc.if_else(pc.is_finite(column), column, None) if is_double else column


class SQLite(Database):
    def begin(self, db: sa.Connection, lock: str) -> None:
        db.exec_driver_sql(f"pragma busy_timeout = {self.timeout_seconds * 1000}")
        db.exec_driver_sql("begin immediate")

    def _storable(self, column: pa.Array) -> pa.Array:
        return column.cast(pa.string()) if pa.types.is_timestamp(column.type) else column


DIALECTS: dict[str, type[Database]] = {"postgresql": PostgreSQL, "mysql": MySQL, "sqlite": SQLite}


def _heading(db: sa.Connection, table: sa.Table) -> str:
    quote = db.dialect.identifier_preparer.quote
    return f"{quote(table.name)} ({', '.join(quote(column.name) for column in table.columns)})"
