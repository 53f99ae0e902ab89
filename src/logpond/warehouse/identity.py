"""Whether a catalog and a warehouse belong together, and have seen the same changes.

Both keep a stamp: the pair's id, and a count of its changes. In the warehouse it is the name of an
empty file, so that one listing reads it, and a backup that is copied over it cannot turn it back.
"""

import re
from dataclasses import astuple, dataclass
from typing import Self
from uuid import uuid4

from sqlalchemy import Connection, select

from logpond.base.fingerprints import fingerprint
from logpond.catalog import schema
from logpond.catalog.database import Catalog, insert
from logpond.catalog.identity import Identity, Place, load_identity, save_identity
from logpond.catalog.partitions import load_moves, load_partitions, load_replaced
from logpond.storage.warehouse_files import VERSIONS, Storage
from logpond.warehouse.mismatch import Kind, MismatchError
from logpond.warehouse.unknown_files import unknown_data, unknown_versions

# Among the versions, since those are all that must be copied to move a warehouse.
STAMPS = f"{VERSIONS}/_identity"


@dataclass(frozen=True, order=True)
class Stamp:
    changes: int
    pair: str
    # After a restore, the same count can be reached again by other changes.
    token: str
    # Digests of where the two were, to tell a copy of the catalog from an older version.
    catalog: str
    warehouse: str

    @classmethod
    def parse(cls, name: str | None) -> Self | None:
        found = re.fullmatch(r"([0-9]+)-(\w+)-(\w+)-(\w+)-(\w+)", name or "")
        return cls(int(found[1]), *found.groups()[1:]) if found else None

    @property
    def name(self) -> str:
        return "-".join(map(str, astuple(self)))

    @property
    def path(self) -> str:
        return f"{STAMPS}/{self.name}"


@dataclass(frozen=True)
class NextStamp:
    identity: Identity
    staged: str
    target: str

    def save(self, db: Connection) -> None:
        """Before the change's other moves, so that no file arrives under the old stamp."""
        save_identity(db, self.identity)
        insert(db, schema.pending_moves, [{"staged": self.staged, "target": self.target}])


class Pair:
    """A catalog, and the warehouse in `location`, as they were last read. It needs no lease."""

    def __init__(self, catalog: Catalog, storage: Storage, location: str) -> None:
        self._catalog = catalog
        self._storage = storage
        self._here = Identity(
            catalog=Place.of(catalog), warehouse=location, warehouse_inode=storage.inode()
        )
        self._read()

    def require_match(self) -> None:
        while kind := self._mismatch():
            if self._recorded() == (self._identity, self._is_pending):
                raise MismatchError(
                    kind, self._here.warehouse, self._original, self._identity.warehouse
                )
            # A run has moved on while we looked.
            self._read()

    @property
    def is_current(self) -> bool:
        """False if the pair has no stamp yet, or has moved since it got its last."""
        places = self._identity.changed(stamp=None, previous=None)
        return self._has_same_stamp and places == self._here

    def stage_stamp(self, folder: str, *, adopt: bool = False) -> NextStamp:
        """Prepare to count one more change. With `adopt`, any other catalog is locked out."""
        ours, theirs = self._ours, self._theirs
        changes = max((each.changes for each in (ours, theirs) if each), default=0) + 1
        pair = ours.pair if ours and not adopt else uuid4().hex
        stamp = Stamp(changes, pair, uuid4().hex[:8], *self._digests)
        with self._storage.writing(folder) as local:
            (local / stamp.name).touch()
        for old in self._stamps[:-1]:
            self._storage.delete(old.path)
        identity = self._here.changed(stamp=stamp.name, previous=theirs and theirs.name)
        return NextStamp(identity, f"{folder}/{stamp.name}", stamp.path)

    def _read(self) -> None:
        self._identity, self._is_pending = self._recorded()
        self._stamps = sorted(filter(None, map(Stamp.parse, self._storage.names(STAMPS))))
        self._ours = Stamp.parse(self._identity.stamp)
        self._theirs = max(self._stamps, default=None)

    def _recorded(self) -> tuple[Identity, bool]:
        """The catalog's side, and whether its stamp has yet to be moved into the warehouse."""
        moves = schema.pending_moves.c
        with self._catalog.read() as db:
            identity = load_identity(db) or self._here
            pending = select(moves.move_id).where(moves.target == f"{STAMPS}/{identity.stamp}")
            return identity, db.scalar(pending) is not None

    @property
    def _has_same_stamp(self) -> bool:
        expected = self._identity.stamp, self._is_pending and self._identity.previous
        return self._theirs is not None and self._theirs.name in expected

    @property
    def _digests(self) -> tuple[str, str]:
        return fingerprint(self._here.catalog.name)[:8], fingerprint(self._here.warehouse)[:8]

    @property
    def _original(self) -> Place | None:
        """The catalog that this one was copied from, if the warehouse was not copied with it."""
        then, now = self._identity, self._here
        is_other_folder = then.warehouse_inode not in (None, now.warehouse_inode)
        is_other_disk = is_other_folder and then.catalog.host != now.catalog.host
        if then.warehouse != now.warehouse or is_other_disk:
            return None
        return then.catalog if now.catalog.is_copy_of(then.catalog) else None

    @property
    def _is_taken(self) -> bool:
        """Whether a catalog in another place has written here, or was copied to make this one."""
        (catalog, warehouse), theirs = self._digests, self._theirs
        if theirs and theirs.warehouse == warehouse and theirs.catalog != catalog:
            return True
        return self._original is not None

    def _mismatch(self) -> Kind | None:
        if self._has_same_stamp:
            if self._original:
                return "copy"
            expected = self._identity.stamp, self._identity.previous
            # Older stamps are deleted, so one that is back has come with other old files.
            return "old files" if any(each.name not in expected for each in self._stamps) else None
        storage, ours, theirs = self._storage, self._ours, self._theirs
        with self._catalog.read() as db:
            partitions, replaced = load_partitions(db).values(), load_replaced(db)
            # A catalog with no stamp may have been killed as it moved its very first files in.
            is_starting = ours is None and bool(load_moves(db))
        if not any(unknown_versions(storage, known=())):
            return "lost warehouse" if partitions and not is_starting else None
        if ours and theirs and ours.pair == theirs.pair:
            behind: Kind = "old warehouse" if theirs.changes < ours.changes else "old catalog"
            return "copy" if self._is_taken else behind

        # One of the two has no stamp, or another pair's. No version's name is ever used twice, so
        # the files show whether they belong together.
        known = replaced | {each.folder for each in partitions}
        if not any(map(storage.names, sorted(known))):
            return "lost catalog"
        if self._is_taken or (ours and theirs):
            return "copy"
        if theirs:
            return "old catalog"
        if any(unknown_data(storage, partitions, replaced)):
            return "old catalog"
        return "old warehouse" if ours and not self._is_pending else None
