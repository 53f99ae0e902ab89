"""Files in `_versions` that the catalog does not know: finding them, and setting them aside.

They are kept for a while, in case the catalog is the wrong one.
The catalog records them like replaced versions of their table, so the same sweep deletes them when
their time is up, and an erasure ends that time.
"""

import re
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import timedelta
from posixpath import basename

from logpond.catalog.database import Catalog, insert
from logpond.catalog.partitions import Partition, PartitionKey, load_replaced
from logpond.catalog.schema import replaced_folders
from logpond.storage.warehouse_files import SET_ASIDE, VERSIONS, Storage, missing_files

SCHEMAS = ("landed", "marts")
KEEP_SET_ASIDE = timedelta(days=7)
# When the files were set aside, and their table.
_FOLDER = re.compile(rf"{SET_ASIDE}/([0-9]+)-(\w+\.\w+)")


def visible_names(storage: Storage, folder: str) -> list[str]:
    """Without the hidden files that file browsers and Hadoop's client leave."""
    return [name for name in storage.names(folder) if not name.startswith(".")]


def unknown_versions(
    storage: Storage, known: Collection[str]
) -> Iterator[tuple[str, PartitionKey]]:
    """Each folder of data that is not among the `known`, even of a table that has been removed."""
    for schema in SCHEMAS:
        for table in visible_names(storage, f"{VERSIONS}/{schema}"):
            home = f"{VERSIONS}/{schema}/{table}"
            for day in (name for name in storage.names(home) if name.startswith("dt=")):
                for version in visible_names(storage, f"{home}/{day}"):
                    folder = f"{home}/{day}/{version}"
                    if folder not in known and visible_names(storage, folder):
                        yield folder, (f"{schema}.{table}", day.removeprefix("dt="))


def unlisted_files(partition: Partition, present: Iterable[str]) -> list[str]:
    """The paths of the files in a partition's folder that the catalog does not list."""
    listed = {file.name for file in partition.files}
    return [f"{partition.folder}/{name}" for name in present if name not in listed]


def unknown_data(
    storage: Storage, partitions: Collection[Partition], replaced: Collection[str]
) -> Iterator[str]:
    """The unknown versions, and the Parquet files that have been added to known ones."""
    known = {*replaced, *(partition.folder for partition in partitions)}
    yield from (folder for folder, _ in unknown_versions(storage, known))
    for partition in partitions:
        added = unlisted_files(partition, visible_names(storage, partition.folder))
        yield from (path for path in added if path.endswith(".parquet"))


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
        insert(db, replaced_folders, rows)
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
