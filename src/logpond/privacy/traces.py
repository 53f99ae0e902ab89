"""Where a person's rows are. The engine does the looking, so that no file has to be fetched."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import polars as pl
from sqlalchemy import Connection

from logpond.catalog.erasures import delivered_as, sources_of
from logpond.catalog.partitions import PartitionKey, load_partitions
from logpond.interests.tree.dialects import Dialect, dialect_of
from logpond.privacy.forgotten import Forgotten
from logpond.progress import SILENT, Progress
from logpond.project import Project
from logpond.warehouse.tables import REJECTS, Table

REJECTS_AT_ONCE = 10_000

# A day, the id of the file that the rows came from (None in a mart), and their number.
_Found = Iterator[tuple[str, int | None, int]]


@dataclass
class Traces:
    rows: Counter[PartitionKey] = field(default_factory=Counter)
    file_ids: dict[PartitionKey, set[int]] = field(default_factory=lambda: defaultdict(set))

    @property
    def all_file_ids(self) -> set[int]:
        return set().union(*self.file_ids.values())


def personal_tables(project: Project) -> list[Table]:
    return [t for t in project.tables.values() if t == REJECTS or t.identifying("person")]


def origins(project: Project, db: Connection, traces: Traces) -> set[str]:
    """The files and Kafka topics that the rows came from."""
    names, sources = sources_of(db, traces.all_file_ids), project.settings.sources
    topics = (sources[name].topic for name in names & sources.keys())
    return delivered_as(db, traces.all_file_ids) | {str(topic) for topic in topics if topic}


def find_traces(project: Project, person: Forgotten, progress: Progress = SILENT) -> Traces:
    with project.catalog.read() as db:
        in_use = {table for table, _ in load_partitions(db)}
    tables = [table for table in personal_tables(project) if table.qualified in in_use]
    traces, dialect = Traces(), dialect_of(project.settings.engine)
    with progress.step("Looking through the tables", len(tables)) as advance:
        for table in tables:
            search = _in_rejects if table == REJECTS else _in_columns
            for dt, file_id, rows in search(project, table, person, dialect):
                traces.rows[table.qualified, dt] += rows
                if file_id is not None:
                    traces.file_ids[table.qualified, dt].add(file_id)
            advance(1)
    return traces


def _in_columns(project: Project, table: Table, person: Forgotten, dialect: Dialect) -> _Found:
    ids = ", ".join(map(dialect.text, sorted(person.ids)))
    columns = map(dialect.name, table.identifying("person"))
    theirs = " or ".join(f"cast({column} as string) in ({ids})" for column in columns)
    keys = "dt, file_id" if table.schema == "landed" else "dt"
    name = f"{table.schema}.{dialect.name(table.name)}"
    sql = f"select {keys}, count(*) as found from {name} where {theirs} group by {keys}"
    with project.engine.query(sql) as result:
        yield from ((row["dt"], row.get("file_id"), row["found"]) for row in result.dicts())


def _in_rejects(project: Project, table: Table, person: Forgotten, dialect: Dialect) -> _Found:
    likely = " or ".join(f"instr(line, {dialect.text(id_)}) > 0" for id_ in sorted(person.ids))
    sql = f"select dt, file_id, line from {table.qualified} where {likely}"
    with project.engine.query(sql) as result:
        while some := list(islice(result.rows, REJECTS_AT_ONCE)):
            theirs = pl.DataFrame(some, result.columns, orient="row").filter(person.in_text("line"))
            yield from theirs.group_by("dt", "file_id").len().iter_rows()
