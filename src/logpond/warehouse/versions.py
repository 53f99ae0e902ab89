"""Finding the files in `_versions` that a catalog does not know. No file is opened."""

from collections.abc import Collection, Iterable, Iterator

from logpond.catalog.partitions import Partition, PartitionKey
from logpond.storage.warehouse_files import VERSIONS, Storage

SCHEMAS = ("landed", "marts")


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
