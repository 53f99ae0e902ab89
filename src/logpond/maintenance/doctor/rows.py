"""Counting the rows that the engine sees, and finding the files that it cannot read."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from jinja2 import Template

from logpond.base.errors import LogpondError
from logpond.maintenance.doctor.survey import LostFile, Records
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.parquet import is_readable
from logpond.warehouse.tables import REJECTS, Table

# A table, a day and a source.
CountKey = tuple[str, str, str]


@dataclass(frozen=True)
class Miscount:
    table: str
    dt: str
    source: str
    tallied: int
    found: int


def miscounts(project: HasWarehouse, records: Records) -> list[Miscount]:
    """Where the landed rows are not as many as the ledger says. Raises if a file is unreadable."""
    found = _count(project, _tables_with_rows(project, records))
    tallied: Counter[CountKey] = Counter()
    for counts in records.counts:
        tallied[REJECTS.qualified, counts.dt, counts.source] += counts.rejected
        # A sealed day keeps its tallies, and not its rows.
        if (counts.dataset, counts.dt) not in records.sealed:
            tallied[f"landed.{counts.dataset}", counts.dt, counts.source] += counts.rows_landed
    return [
        Miscount(*key, tallied[key], found[key])
        for key in sorted(tallied.keys() | found.keys())
        if key[0] in project.tables and tallied[key] != found[key]
    ]


def damaged_files(
    project: HasWarehouse, records: Records, missing: Collection[str]
) -> Iterator[LostFile]:
    """Opening a file may mean fetching it, so only tables that the engine fails on are tried."""
    suspects = {
        table.qualified
        for table in _tables_with_rows(project, records)
        if not _is_readable(project, table)
    }
    partitions = {key: each for key, each in records.partitions.items() if key[0] in suspects}
    return damaged_files_anywhere(project, replace(records, partitions=partitions), missing)


def damaged_files_anywhere(
    project: HasWarehouse, records: Records, missing: Collection[str]
) -> Iterator[LostFile]:
    """It reads every file to its end."""
    for partition in records.partitions.values():
        for found in (LostFile(partition, file, "damaged") for file in partition.files):
            if found.path not in missing and is_damaged(project, found):
                yield found


def _tables_with_rows(project: HasWarehouse, records: Records) -> list[Table]:
    names = {table for table, _ in records.partitions}
    return [table for name, table in project.tables.items() if name in names]


def _count(project: HasWarehouse, tables: Sequence[Table]) -> Counter[CountKey]:
    if not tables:
        return Counter()
    sql = Template(Path(__file__).with_name("row_counts.sql").read_text()).render(tables=tables)
    with project.engine.query(sql) as result:
        return Counter({(name, dt, source): n for name, dt, source, n in result.rows if source})


def _is_readable(project: HasWarehouse, table: Table) -> bool:
    try:
        _count(project, [table])
    except LogpondError:
        return False
    return True


def is_damaged(project: HasWarehouse, found: LostFile) -> bool:
    """Changed bytes can still decode, so a file's checksum decides where it has one."""
    if found.file.checksum and (checksum := project.storage.checksum(found.path)):
        return checksum != found.file.checksum
    return not opens(project, found.path)


def opens(project: HasWarehouse, path: str) -> bool:
    with project.storage.reading(path) as local:
        return is_readable(local)
