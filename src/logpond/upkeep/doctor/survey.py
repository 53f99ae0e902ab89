"""Comparing the files in storage, and the engine's partitions, with the catalog's records."""

from collections.abc import Iterator
from dataclasses import dataclass

from logpond.catalog.partitions import DataFile, Partition, PartitionKey
from logpond.errors import LogpondError
from logpond.project import Project
from logpond.upkeep.doctor.records import Records

VERSIONS = "_versions"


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
    listed = {key: _names(project, each.folder) for key, each in records.partitions.items()}
    missing = [
        LostFile(partition, file)
        for key, partition in records.partitions.items()
        for file in partition.files
        if file.name not in listed[key]
    ]
    appended = {
        f"{partition.folder}/{name}": key
        for key, partition in records.partitions.items()
        for name in sorted(listed[key] - {file.name for file in partition.files})
    }
    strays = appended | dict(_unknown_versions(project, records))
    return Survey(missing, strays, _mispointed(project, records))


def refuse_empty_catalog(records: Records, found: Survey) -> None:
    """Every file would pass for a stray, and the likelier fault is the catalog's."""
    if found.strays and not records.partitions:
        raise LogpondError(
            "The catalog lists no data, but the warehouse holds some. Check 'catalog' in "
            "logpond.yml, or restore it from a backup. To start afresh, move the warehouse away."
        )


def _unknown_versions(project: Project, records: Records) -> Iterator[tuple[str, PartitionKey]]:
    known = records.replaced | {partition.folder for partition in records.partitions.values()}
    for table in project.tables.values():
        home = f"{VERSIONS}/{table.schema}/{table.name}"
        for day in (name for name in project.storage.names(home) if name.startswith("dt=")):
            for version in sorted(_names(project, f"{home}/{day}")):
                if (folder := f"{home}/{day}/{version}") not in known:
                    yield folder, (table.qualified, day.removeprefix("dt="))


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


def _names(project: Project, folder: str) -> set[str]:
    """Without the hidden files that file browsers and Hadoop's client leave."""
    return {name for name in project.storage.names(folder) if not name.startswith(".")}
