"""Alembic migrations, applied when a catalog older than the code is opened."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from logpond.errors import SettingsError


def upgrade(db: Connection) -> None:
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise SettingsError(
            f"A newer Logpond has written to this catalog ({error}). Upgrade Logpond here."
        ) from None
