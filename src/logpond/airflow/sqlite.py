"""Connection arguments that let Airflow's parts share one SQLite file.

Airflow creates each backfill run in a savepoint that reads and then writes. SQLite refuses that
at once, with "database is locked", if the scheduler wrote in between. Taking the write lock first
makes it wait its turn instead.
"""

import sqlite3
from typing import Any, Self

WAIT_SECONDS = 120


class _Cursor(sqlite3.Cursor):
    def execute(self, sql: str, parameters: Any = (), /) -> Self:
        if sql.startswith("SAVEPOINT") and not self.connection.in_transaction:
            super().execute("BEGIN IMMEDIATE")
        return super().execute(sql, parameters)


class _Connection(sqlite3.Connection):
    def cursor(self, factory: Any = _Cursor) -> Any:
        return super().cursor(factory)


CONNECT_ARGS = {"timeout": WAIT_SECONDS, "factory": _Connection}
