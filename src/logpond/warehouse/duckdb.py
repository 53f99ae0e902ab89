"""The embedded engine: DuckDB over local Parquet files.

No database file is shared, because DuckDB's one writer would lock out every reader. A build has
a scratch database of its own, and a query gets views in memory.
"""

import glob
import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any

from logpond.base.cleanup import temporary_folder
from logpond.base.errors import EngineError, InputError
from logpond.catalog.builds import Build
from logpond.catalog.partitions import Partition, PartitionKey, load_moves, load_partitions
from logpond.config.datasets import Column
from logpond.storage.warehouse_files import BUILDS, VERSIONS, LocalStorage, move_what_is_there
from logpond.warehouse.day_files import day_files_query
from logpond.warehouse.engine import DbtTarget, HasWarehouse, LandedInput, ReferenceInput, Rows
from logpond.warehouse.tables import Table
from logpond.warehouse.views import render_views

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SCRATCH_DATABASE = "scratch.duckdb"
_TEMPORARY = "logpond-scratch-"
_UNREADABLE = "The warehouse cannot be read"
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
    dbt_setup = ""

    def __init__(self, project: HasWarehouse) -> None:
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
        root, home = self._root.resolve(), f"{table.schema}/{table.name}"
        return {
            name.removeprefix("dt="): os.path.relpath((root / home / name).resolve(), root)
            for name in self.storage.names(home)
            if name.startswith("dt=")
        }

    def attach(
        self, build: Build, landed: Sequence[LandedInput], reference: Sequence[ReferenceInput]
    ) -> None:
        import duckdb

        (self._root / build.tables_folder).mkdir(exist_ok=True)
        scratch = self._root / build.folder / SCRATCH_DATABASE
        if "?" in str(scratch.resolve()):
            # DuckDB takes the rest of such a path for options, and misplaces its log.
            scratch.symlink_to(Path(mkdtemp(prefix=_TEMPORARY), SCRATCH_DATABASE))
        try:
            with duckdb.connect(scratch.resolve()) as db:
                for each in landed:
                    self._create_view(
                        db, f'"landed_{each.table.name}"', each.table, each.partitions
                    )
                for copy in reference:
                    files = _text(f"{glob.escape(str(self._root / copy.folder))}/*.parquet")
                    rows = f"from read_parquet({files}, hive_partitioning = false)"
                    db.execute(f'create or replace view "{copy.table.name}" as {rows}')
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
        """The scratch database goes with the build's folder, unless that only links to it."""
        folder = (self._root / BUILDS / str(number) / SCRATCH_DATABASE).resolve().parent
        if folder.name.startswith(_TEMPORARY) and folder.exists():
            shutil.rmtree(folder)

    @contextmanager
    def query(self, sql: str) -> Iterator[Rows]:
        import duckdb

        with (
            temporary_folder() as spill,
            duckdb.connect(config=self._settings() | {"temp_directory": str(spill)}) as db,
        ):
            try:
                self._create_views(db)
            except duckdb.Error as error:
                raise EngineError(_unreadable(str(error))) from None
            try:
                result = db.execute(sql)
                if result is None:
                    raise InputError("The query is empty. Try: select * from marts.day_status")
                batches = iter(lambda: result.fetchmany(ROWS_PER_FETCH), [])
                yield Rows(
                    [column[0] for column in result.description], chain.from_iterable(batches)
                )
            except duckdb.Error as error:
                if _UNREADABLE in (said := str(error)):
                    raise EngineError(said[said.index(_UNREADABLE) :]) from None
                if (home := str(self._root / VERSIONS)) in said and home not in sql:
                    raise EngineError(_unreadable(said)) from None
                raise InputError(f"The query failed: {error}") from None

    def _settings(self) -> dict[str, Any]:
        return {
            "memory_limit": f"{int(self._project.settings.memory_limit)}B",
            "autoinstall_known_extensions": False,
        }

    def _create_views(self, db: "DuckDBPyConnection") -> None:
        """Views over the files that the catalog lists at this moment."""
        self._project.require_readable_warehouse()
        with self._project.catalog.read() as catalog:
            partitions, moves = load_partitions(catalog), load_moves(catalog)
        move_what_is_there(self.storage, moves)
        by_table = defaultdict(list)
        for partition in partitions.values():
            by_table[partition.table_name].append(partition)

        db.execute("create schema landed; create schema marts")
        for name, table in self._project.tables.items():
            self._create_view(db, f'{table.schema}."{table.name}"', table, by_table[name])
        for name, query in render_views(self._project.settings).items():
            db.execute(f"create view marts.{name} as {query}")

    def _create_view(
        self, db: "DuckDBPyConnection", name: str, table: Table, partitions: Sequence[Partition]
    ) -> None:
        """A day whose files cannot be opened fails the queries that need it, and no others."""
        import duckdb

        try:
            db.execute(f"create or replace view {name} as {self._scan(table, partitions)}")
        except duckdb.Error:
            whole, failing = [], []
            for partition in partitions:
                try:
                    db.execute(f"describe {self._scan(table, [partition])}")
                    whole.append(partition)
                except duckdb.Error as error:
                    failing.append(_failing_day(table, partition.dt, str(error).splitlines()[0]))
            days = " union all ".join([self._scan(table, whole), *failing])
            db.execute(f"create or replace view {name} as {days}")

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


def _failing_day(table: Table, dt: str, cause: str) -> str:
    """Every column fails too, or a filter on one would find it NULL and leave the day out."""
    failure = f"error({_text(_unreadable(cause))})"
    columns = ", ".join(f"{failure}::{column.type}" for column in table.columns)
    return f"select {_text(dt)}, {columns} where {failure}"


def _unreadable(cause: str) -> str:
    return f"{_UNREADABLE}: {cause}\n`logpond doctor` says how to fix it."


def _text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"
