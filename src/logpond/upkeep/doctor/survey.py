"""Comparing the files in storage, and the engine's partitions, with the catalog's records."""

from dataclasses import dataclass

from logpond.catalog.partitions import DataFile, Partition, PartitionKey
from logpond.project import Project
from logpond.upkeep.doctor.records import Records
from logpond.warehouse.mismatch import MismatchError
from logpond.warehouse.storage import VERSIONS as VERSIONS
from logpond.warehouse.versions import unknown_versions, unlisted_files, visible_names


@dataclass(frozen=True)
class LostFile:
    partition: Partition
    file: DataFile
    how: str = "missing"

    @property
    def path(self) -> str:
        return self.partition.path_of(self.file)


@dataclass(frozen=True)
class Survey:
    missing: list[LostFile]
    # Files and version folders that the catalog does not know, by their path.
    strays: dict[str, PartitionKey]
    # The folder that the engine shows, or None, wherever that is not the catalog's.
    mispointed: dict[PartitionKey, str | None]


def survey(project: Project, records: Records) -> Survey:
    """It lists folders and opens no file."""
    storage = project.storage
    listed = {key: visible_names(storage, each.folder) for key, each in records.partitions.items()}
    missing = [
        LostFile(partition, file)
        for key, partition in records.partitions.items()
        for file in partition.files
        if file.name not in listed[key]
    ]
    appended = {
        path: key
        for key, partition in records.partitions.items()
        for path in unlisted_files(partition, listed[key])
    }
    known = records.replaced | {partition.folder for partition in records.partitions.values()}
    strays = appended | dict(unknown_versions(storage, known))
    return Survey(missing, strays, _mispointed(project, records))


def refuse_empty_catalog(records: Records, found: Survey) -> None:
    """Every file would pass for a stray, and the likelier fault is the catalog's."""
    if found.strays and not records.partitions:
        raise MismatchError("lost catalog", "this project")


def _mispointed(project: Project, records: Records) -> dict[PartitionKey, str | None]:
    shown = {
        (name, dt): folder
        for name, table in project.tables.items()
        for dt, folder in project.engine.locations(table).items()
    }
    wanted = {
        key: partition.folder
        for key, partition in records.partitions.items()
        if partition.table_name in project.tables
    }
    return {
        key: shown.get(key) for key in sorted(shown | wanted) if shown.get(key) != wanted.get(key)
    }
