"""Where a person's rows are. The engine searches what is declared, so few files are fetched."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import Connection

from logpond.base.progress import SILENT, Progress
from logpond.catalog.erasures import delivered_as, sources_of
from logpond.catalog.partitions import Partition, PartitionKey, load_partitions
from logpond.config.project import HasSettings
from logpond.landing.forgotten import Forgotten
from logpond.privacy.rejects import their_rejects
from logpond.privacy.undeclared import search_undeclared
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.quoting import Quoting, quoting_for
from logpond.warehouse.tables import REJECTS, Table

REJECTS_AT_ONCE = 10_000

# A day, the id of the file that the rows came from (None in a mart), and their number.
_Found = Iterator[tuple[str, int | None, int]]


@dataclass
class Traces:
    rows: Counter[PartitionKey] = field(default_factory=Counter)
    file_ids: dict[PartitionKey, set[int]] = field(default_factory=lambda: defaultdict(set))
    # By day.
    rejected_lines: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    undeclared_columns: dict[PartitionKey, set[str]] = field(
        default_factory=lambda: defaultdict(set)
    )
    # Tables with the id in an undeclared column, where it may as well be some other value.
    uncertain: set[str] = field(default_factory=set)

    def add(self, key: PartitionKey, file_id: int | None, rows: int) -> None:
        self.rows[key] += rows
        if file_id is not None:
            self.file_ids[key].add(file_id)

    @property
    def all_file_ids(self) -> set[int]:
        return set().union(*self.file_ids.values())


def personal_tables(project: HasWarehouse) -> list[Table]:
    return [t for t in project.tables.values() if t == REJECTS or t.identifying("person")]


def origins(project: HasSettings, db: Connection, traces: Traces) -> set[str]:
    """The files and Kafka topics that the rows came from."""
    names, sources = sources_of(db, traces.all_file_ids), project.settings.sources
    topics = (sources[name].topic for name in names & sources.keys())
    return delivered_as(db, traces.all_file_ids) | {str(topic) for topic in topics if topic}


def find_traces(project: HasWarehouse, person: Forgotten, progress: Progress = SILENT) -> Traces:
    with project.catalog.read() as db:
        partitions = load_partitions(db)
    in_use = {table for table, _ in partitions}
    tables = [table for table in personal_tables(project) if table.qualified in in_use]
    traces, dialect = Traces(), quoting_for(project.settings.engine)
    with progress.step("Looking through the tables", len(tables) + 1) as advance:
        for table in tables:
            if table == REJECTS:
                _add_rejects(traces, project, person)
            else:
                for dt, file_id, rows in _in_columns(project, table, person, dialect):
                    traces.add((table.qualified, dt), file_id, rows)
            advance(1)
        for partition in partitions.values():
            _add_undeclared(traces, project, person, partition)
        advance(1)
    return traces


def _in_columns(project: HasWarehouse, table: Table, person: Forgotten, dialect: Quoting) -> _Found:
    ids = ", ".join(map(dialect.text, sorted(person.ids)))
    columns = map(dialect.name, table.identifying("person"))
    theirs = " or ".join(f"cast({column} as string) in ({ids})" for column in columns)
    keys = "dt, file_id" if table.schema == "landed" else "dt"
    name = f"{table.schema}.{dialect.name(table.name)}"
    sql = f"select {keys}, count(*) as found from {name} where {theirs} group by {keys}"
    with project.engine.query(sql) as result:
        yield from ((row["dt"], row.get("file_id"), row["found"]) for row in result.dicts())


def _add_rejects(traces: Traces, project: HasWarehouse, person: Forgotten) -> None:
    for rejects in their_rejects(project, person, REJECTS_AT_ONCE):
        for dt, file_id, line in rejects.select("dt", "file_id", "line").iter_rows():
            traces.add((REJECTS.qualified, dt), file_id, 1)
            traces.rejected_lines[dt].add(line)


def _add_undeclared(
    traces: Traces, project: HasWarehouse, person: Forgotten, partition: Partition
) -> None:
    for columns, counts in search_undeclared(project, person, partition):
        for file_id, is_sure, rows in counts.iter_rows():
            if is_sure:
                traces.add(partition.key, file_id, rows)
                traces.undeclared_columns[partition.key].update(columns)
            else:
                traces.uncertain.add(partition.table_name)
