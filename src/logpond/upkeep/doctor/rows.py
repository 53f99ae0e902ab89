"""Counting the rows that the engine sees, and finding the files that it cannot read."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from jinja2 import Template

from logpond.errors import LogpondError
from logpond.project import Project
from logpond.upkeep.doctor.records import Records
from logpond.upkeep.doctor.survey import LostFile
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


def miscounts(project: Project, records: Records) -> list[Miscount]:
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
    project: Project, records: Records, missing: Collection[str]
) -> Iterator[LostFile]:
    """Opening a file may mean fetching it, so only tables that the engine fails on are tried."""
    suspects = {
        table.qualified
        for table in _tables_with_rows(project, records)
        if not _is_readable(project, table)
    }
    for partition in records.partitions.values():
        for file in partition.files if partition.table_name in suspects else ():
            if (path := partition.path_of(file)) not in missing and not opens(project, path):
                yield LostFile(partition, file, "damaged")


def _tables_with_rows(project: Project, records: Records) -> list[Table]:
    names = {table for table, _ in records.partitions}
    return [table for name, table in project.tables.items() if name in names]


def _count(project: Project, tables: Sequence[Table]) -> Counter[CountKey]:
    if not tables:
        return Counter()
    sql = Template(Path(__file__).with_name("row_counts.sql").read_text()).render(tables=tables)
    with project.engine.query(sql) as result:
        return Counter({(name, dt, source): n for name, dt, source, n in result.rows if source})


def _is_readable(project: Project, table: Table) -> bool:
    try:
        _count(project, [table])
    except LogpondError:
        return False
    return True


def opens(project: Project, path: str) -> bool:
    try:
        with project.storage.reading(path) as local:
            rows = pl.scan_parquet(local, glob=False, hive_partitioning=False)
            rows.select(pl.all().max()).collect(engine="streaming")
    except (pl.exceptions.PolarsError, OSError):
        return False
    return True
