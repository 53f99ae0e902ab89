"""Files that the catalog does not know are kept for a while, in case the catalog is the wrong one.

The catalog records them like replaced versions of their table, so the same sweep deletes them when
their time is up, and an erasure ends that time.
"""

import re
import time
from collections.abc import Collection, Mapping
from datetime import timedelta
from posixpath import basename

from logpond.catalog import schema
from logpond.catalog.database import Catalog, insert
from logpond.catalog.partitions import PartitionKey, load_replaced
from logpond.storage.warehouse_files import SET_ASIDE, VERSIONS, Storage, missing_files

KEEP_SET_ASIDE = timedelta(days=7)

# When the files were set aside, and their table.
_FOLDER = re.compile(rf"{SET_ASIDE}/([0-9]+)-(\w+\.\w+)")


def set_aside(catalog: Catalog, storage: Storage, strays: Mapping[str, PartitionKey]) -> None:
    """Also record what is there already, which a restored catalog may never have known."""
    now = time.time_ns()
    homes = {path: f"{SET_ASIDE}/{now}-{table}" for path, (table, _) in strays.items()}
    folders = {*homes.values(), *_folders(storage)}
    with catalog.write() as db:
        new = filter(None, map(_FOLDER.fullmatch, sorted(folders - load_replaced(db))))
        rows = [
            {"folder": each[0], "table_name": each[2], "dt": "", "replaced_at": int(each[1]) / 1e9}
            for each in new
        ]
        insert(db, schema.replaced_folders, rows)
    for path, home in homes.items():
        storage.move(path, _inside(home, path))


def find_set_aside(storage: Storage, paths: Collection[str]) -> dict[str, str]:
    """Where each of these lost files is, if it was set aside."""
    found: dict[str, str] = {}
    for home in _folders(storage) if paths else ():
        table = basename(home).partition("-")[2].replace(".", "/")
        places = {p: _inside(home, p) for p in paths if p.startswith(f"{VERSIONS}/{table}/")}
        absent = missing_files(storage, places.values())
        found |= {path: place for path, place in places.items() if place not in absent}
    return found


def _folders(storage: Storage) -> list[str]:
    return [f"{SET_ASIDE}/{name}" for name in storage.names(SET_ASIDE)]


def _inside(home: str, path: str) -> str:
    return f"{home}/{path[path.index('dt=') :]}"
