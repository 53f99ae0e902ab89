"""The embedded engine: DuckDB over local Parquet files.

No database file is shared, because DuckDB's one writer would lock out every reader. A build has
a scratch database of its own, and a query gets views in memory.
"""

import glob
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any

from logpond.catalog.builds import Build
from logpond.catalog.partitions import Partition, PartitionKey, load_moves, load_partitions
from logpond.config.datasets import Column
from logpond.errors import EngineError, InputError
from logpond.tether import tethered_folder
from logpond.warehouse.day_files import day_files_query
from logpond.warehouse.engine import DbtTarget, LandedInput, ReferenceInput, Rows
from logpond.warehouse.storage import LocalStorage
from logpond.warehouse.tables import Table
from logpond.warehouse.views import render_views

if TYPE_CHECKING:
    from logpond.project import Project

SCRATCH_DATABASE = "scratch.duckdb"
ROWS_PER_FETCH = 10_000
# How many partitions DuckDB writes at once.
OPEN_DAYS = 100
BUILD_SETTINGS = {
    "preserve_insertion_order": False,
    # The system caches the files already, and not out of `memory_limit`.
    "enable_external_file_cache": False,
    # Scratch tables are read once or twice, which never repays compressing their text.
    "disabled_compression_methods": "fsst,dict_fsst,dictionary,zstd",
}


class DuckDBEngine:
    def __init__(self, project: "Project") -> None:
        self._project = project
        self._root = project.root / project.settings.warehouse
        self.storage = LocalStorage(self._root, project.settings.privacy.group)

    def ping(self) -> None:
        """There is no server to lose."""

    def declare(self, tables: Collection[Table]) -> None:
        for table in tables:
            self.storage.make_folder(f"{table.schema}/{table.name}")

    def point(self, partitions: Mapping[PartitionKey, Partition | None]) -> None:
        for (table, dt), partition in partitions.items():
            link = self._root.joinpath(*table.split("."), f"dt={dt}")
            # A backup that followed links brings a copy of the folder back in the link's place.
            if partition is None or not link.is_symlink():
                self.storage.delete(str(link.relative_to(self._root)))
            if partition is None:
                continue
            self.storage.make_folder(table.replace(".", "/"))
            new_link = link.parent.with_name(".next")
            new_link.unlink(missing_ok=True)
            new_link.symlink_to(os.path.relpath(self._root / partition.folder, link.parent))
            new_link.replace(link)

    def locations(self, table: Table) -> dict[str, str]:
        root = self._root.resolve()
        return {
            link.name.removeprefix("dt="): os.path.relpath(link.resolve(), root)
            for link in (root / table.schema / table.name).glob("dt=*")
        }

    def attach(
        self, build: Build, landed: Sequence[LandedInput], reference: Sequence[ReferenceInput]
    ) -> None:
        import duckdb

        views = {
            f"landed_{each.table.name}": self._scan(each.table, each.partitions) for each in landed
        }
        for each in reference:
            files = f"{glob.escape(str(self._root / each.folder))}/*.parquet"
            views[each.table.name] = f"from read_parquet({_text(files)}, hive_partitioning = false)"
        (self._root / build.tables_folder).mkdir(exist_ok=True)
        try:
            with duckdb.connect(self._root / build.folder / SCRATCH_DATABASE) as db:
                db.begin()
                for name, query in views.items():
                    db.execute(f'create or replace view "{name}" as {query}')
                db.commit()
        except duckdb.Error as error:
            raise EngineError(f"Build {build.number} cannot read its input: {error}") from None

    def dbt_target(self, build: Build) -> DbtTarget:
        # dbt runs in a subfolder of the build's. With relative paths, every build looks the same
        # to it, and it can reuse the project that it parsed last time.
        output = {"type": "duckdb", "path": f"../{SCRATCH_DATABASE}", "schema": "main"}
        settings = self._settings() | BUILD_SETTINGS
        tables = self._project.tables.values()
        sorts = any(table.is_sorted and table.dataset in build.datasets for table in tables)
        if len({dt for _, dt in build.keys}) <= OPEN_DAYS and not sorts:
            # Rows go to their files early. With more days, or a sort, each flush starts new files.
            settings["partitioned_write_flush_threshold"] = 30_000
        return DbtTarget(output | {"settings": settings}, tables_location="../tables")

    def drop_scratch(self, number: int) -> None:
        """The scratch database is a file in the build's folder, and goes with it."""

    @contextmanager
    def query(self, sql: str) -> Iterator[Rows]:
        import duckdb

        with (
            tethered_folder() as spill,
            duckdb.connect(config=self._settings() | {"temp_directory": str(spill)}) as db,
        ):
            try:
                db.execute("; ".join(self._warehouse_views()))
            except duckdb.Error as error:
                raise EngineError(
                    f"The warehouse cannot be read: {error}\n`logpond doctor` says how to mend it."
                ) from None
            try:
                result = db.execute(sql)
                if result is None:
                    raise InputError("The query is empty. Try: select * from marts.day_status")
                batches = iter(lambda: result.fetchmany(ROWS_PER_FETCH), [])
                yield Rows(
                    [column[0] for column in result.description], chain.from_iterable(batches)
                )
            except duckdb.Error as error:
                raise InputError(f"The query failed: {error}") from None

    def _settings(self) -> dict[str, Any]:
        return {
            "memory_limit": f"{int(self._project.settings.memory_limit)}B",
            "autoinstall_known_extensions": False,
        }

    def _warehouse_views(self) -> Iterator[str]:
        """Views over the files that the catalog lists at this moment."""
        with self._project.catalog.read() as db:
            partitions, moves = load_partitions(db), load_moves(db)
        for staged, target in moves.items():
            self.storage.move(staged, target)
        by_table = defaultdict(list)
        for partition in partitions.values():
            by_table[partition.table_name].append(partition)

        yield "create schema landed; create schema marts"
        for name, table in self._project.tables.items():
            scan = self._scan(table, by_table[name])
            yield f'create view {table.schema}."{table.name}" as {scan}'
        for name, query in render_views(self._project.settings).items():
            yield f"create view marts.{name} as {query}\n"

    def _scan(self, table: Table, partitions: Iterable[Partition]) -> str:
        """A query for exactly these files. Columns that older files lack are NULL."""
        by_layout = defaultdict(list)
        for partition in partitions:
            for file in partition.files:
                path = glob.escape(str(self._root / partition.path_of(file)))
                by_layout[file.layout].append(_text(path))
        columns = (Column(name="dt"), *table.columns)
        empty = ", ".join(f'null::{column.type} as "{column.name}"' for column in columns)
        scans = [
            day_files_query(f"[{', '.join(files)}]", self._root) for files in by_layout.values()
        ]
        union = " union all by name ".join([f"select {empty} where false", *scans])
        names = ", ".join(f'"{column.name}"' for column in columns)
        return f"select {names} from ({union})"


def _text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"
