"""What every migration needs on MySQL and MariaDB, so that none has to think of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import md5
from typing import Any

from sqlalchemy import Connection, Table, Text, event, inspect, text
from sqlalchemy.dialects.mysql import LONGTEXT
from sqlalchemy.schema import CreateIndex, CreateTable

from logpond.base.errors import LogpondError
from logpond.catalog.servers import WAIT_SECONDS

_NOTHING = text("do 0")


@contextmanager
def migrating(db: Connection) -> Iterator[None]:
    if (database := db.scalar(text("select database()"))) is None:
        raise LogpondError("The 'catalog' URL names no database. Add one after the host.")
    # Locks are named for the whole server, in 64 characters at most. MySQL 9.6 has no md5().
    lock = f"'logpond {md5(database.encode(), usedforsecurity=False).hexdigest()}'"
    if not db.scalar(text(f"select get_lock({lock}, {WAIT_SECONDS})")):
        raise LogpondError("Another process is still upgrading the catalog. Run again later.")
    event.listen(db, "before_execute", _adapted, retval=True)
    try:
        yield
        db.commit()
    finally:
        event.remove(db, "before_execute", _adapted)
        if not db.invalidated:
            db.execute(text(f"do release_lock({lock})"))


def _adapted(
    db: Connection, statement: Any, many: Any, one: Any, _options: Any
) -> tuple[Any, Any, Any]:
    """Each CREATE commits at once, so a migration that was killed has left some behind."""
    if isinstance(statement, CreateTable):
        statement.if_not_exists = True
        _hold_any_text(statement.element, db.dialect.name)
    elif isinstance(statement, CreateIndex):
        index = statement.element
        if index.table is not None and inspect(db).has_index(index.table.name, str(index.name)):
            statement = _NOTHING
    return statement, many, one


def _hold_any_text(table: Table, dialect: str) -> None:
    """The defaults may be Latin-1 and blind to letter case, and TEXT ends at 64 KB."""
    options = {"engine": "InnoDB", "charset": "utf8mb4", "collate": "utf8mb4_bin"}
    table.dialect_options[dialect].update(options)
    for column in table.columns:
        if isinstance(column.type, Text):
            column.type = LONGTEXT()
