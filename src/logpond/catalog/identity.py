"""What a catalog remembers: its own place, its warehouse's, and the hash key that it began with."""

import socket
from pathlib import Path
from typing import Self

from sqlalchemy import Connection

from logpond.base.errors import SettingsError
from logpond.catalog.database import Catalog, Record, counter, mark, set_mark
from logpond.config.subscriber_ids import SubscriberIds

_MARK = "identity"
_KEY_MARK = "hash key"
_NO_KEY = "none"


class Place(Record):
    """An SQLite file, or a database on a server. Workers may know that server by any name."""

    name: str
    host: str | None = None
    inode: int | None = None

    @classmethod
    def of(cls, catalog: Catalog) -> Self:
        name = catalog.url.database or ""
        if not name or catalog.url.get_backend_name() != "sqlite":
            return cls(name=name)
        file = Path(name).resolve()
        return cls(name=str(file), host=socket.gethostname(), inode=file.stat().st_ino)

    def is_copy_of(self, old: "Place") -> bool:
        """A file that was moved, restored in place or mounted in a container is no copy."""
        if self.inode and self.inode == old.inode:
            return False
        if self.host != old.host:
            return True
        try:
            return self.name != old.name and (old.inode is None or Path(old.name).exists())
        except PermissionError:
            return True

    def __str__(self) -> str:
        return f"{self.name} on {self.host}" if self.host else f"the database '{self.name}'"


class Identity(Record):
    catalog: Place
    warehouse: str
    # Of a local warehouse's folder. Another computer can have another folder at the same path.
    warehouse_inode: int | None = None
    # The stamp that the warehouse should have, and the one that it has until that is moved in.
    stamp: str | None = None
    previous: str | None = None


def load_identity(db: Connection) -> Identity | None:
    stored = mark(db, _MARK)
    return Identity.model_validate_json(stored) if stored else None


def save_identity(db: Connection, identity: Identity) -> None:
    set_mark(db, _MARK, identity.model_dump_json())


def ensure_identity(catalog: Catalog, warehouse: str) -> None:
    with catalog.read() as db:
        if load_identity(db):
            return
    with catalog.write() as db:
        if not load_identity(db):
            save_identity(db, Identity(catalog=Place.of(catalog), warehouse=warehouse))


def refuse_another_key(catalog: Catalog, numbering: SubscriberIds) -> None:
    """Under two keys, one person would be two."""
    # A number is hashed as `country` spells it, so under a key the country cannot change either.
    given = numbering.pseudonyms.of(f"+{numbering.code}") if numbering.pseudonyms.key else _NO_KEY
    with catalog.read() as db:
        if _in_use(db) == given:
            return
    with catalog.write() as db:
        if not (counter(db, "file") or counter(db, "erasure")):
            set_mark(db, _KEY_MARK, given)
        elif _in_use(db) != given:
            began = "no key" if _in_use(db) == _NO_KEY else "another key, or another 'country'"
            raise SettingsError(
                f"'privacy.hash_key' does not fit this warehouse, which began with {began}. "
                "Put the setting back, or land the logs again in a new project."
            )


def _in_use(db: Connection) -> str:
    return mark(db, _KEY_MARK) or _NO_KEY
