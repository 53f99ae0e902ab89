"""Alembic migrations, applied when a catalog older than the code is opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, func, inspect, select

from logpond.base.errors import SettingsError
from logpond.catalog.migrations import mysql
from logpond.catalog.schema import metadata

POSTGRES_LOCK = int.from_bytes(b"logpond")


def upgrade(db: Connection) -> None:
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with _alone(db):
        _refuse_others_tables(db)
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise SettingsError(
                f"A newer Logpond has written to this catalog ({error}). Upgrade Logpond here."
            ) from None


@contextmanager
def _alone(db: Connection) -> Iterator[None]:
    """Workers that start together all find the catalog old. SQLite's transaction is lock enough."""
    if db.dialect.name in ("mysql", "mariadb"):
        with mysql.migrating(db):
            yield
    else:
        if db.dialect.name == "postgresql":
            db.execute(select(func.pg_advisory_xact_lock(POSTGRES_LOCK)))
        yield


def _refuse_others_tables(db: Connection) -> None:
    present = set(inspect(db).get_table_names())
    if "logpond_revision" not in present and (taken := present & metadata.tables.keys()):
        raise SettingsError(
            f"The 'catalog' database already has another program's table '{min(taken)}'. "
            "Give Logpond an empty database."
        )
