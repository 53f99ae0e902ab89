"""The numbered versions of the interest tree. Builds use the newest."""

import time

from sqlalchemy import Connection, select

from logpond.catalog.database import Catalog, Record, counter, insert, take_numbers
from logpond.interests.schema import interest_trees

VERSION = "interest_tree"


class TreeVersion(Record):
    version: int
    trained_at: float
    first_day: str
    last_day: str
    spread_missing: bool
    document: str


def load_tree(db: Connection, version: int | None = None) -> TreeVersion | None:
    """That version, or else the newest."""
    wanted = counter(db, VERSION) if version is None else version
    query = select(interest_trees).where(interest_trees.c.version == wanted)
    row = db.execute(query).mappings().first()
    return TreeVersion(**row) if row else None


def save_tree(
    catalog: Catalog, document: str, first_day: str, last_day: str, *, spread_missing: bool
) -> TreeVersion:
    """Keep a tree as the newest version, unless it is the same as that one."""
    with catalog.write() as db:
        newest = load_tree(db)
        if newest and (newest.document, newest.spread_missing) == (document, spread_missing):
            return newest
        saved = TreeVersion(
            version=take_numbers(db, VERSION),
            trained_at=time.time(),
            first_day=first_day,
            last_day=last_day,
            spread_missing=spread_missing,
            document=document,
        )
        insert(db, interest_trees, [saved.stored()])
    return saved
