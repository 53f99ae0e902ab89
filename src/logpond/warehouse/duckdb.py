"""The embedded engine: DuckDB over local Parquet files.

No data is kept in a shared database file, because DuckDB's one writer would lock out every reader.
A build has a scratch database of its own, and a query gets views in memory.
"""

import glob
import os
import shlex
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from logpond.base.cleanup import temporary_folder
from logpond.base.errors import EngineError
from logpond.catalog.builds import Build
from logpond.catalog.partitions import Partition, PartitionKey
from logpond.storage.warehouse_files import BUILDS, LocalStorage
from logpond.warehouse.duckdb_session import ROWS_PER_FETCH, DuckDBSession
from logpond.warehouse.duckdb_views import create_view
from logpond.warehouse.engine import (
    DbtTarget,
    HasWarehouse,
    LandedInput,
    MartInput,
    ReferenceInput,
    Rows,
)
from logpond.warehouse.quoting import identifier, literal
from logpond.warehouse.sync import hold_warehouse, show_partitions
from logpond.warehouse.tables import Table
from logpond.warehouse.views_file import update_views_file, write_views_file

SCRATCH_DATABASE = "scratch.duckdb"
_TEMPORARY = "logpond-scratch-"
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
    name = "duckdb"
    keeps_changes = False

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

    def drop_table(self, table: str) -> None:
        """Only declared tables have views."""

    def locations(self, table: Table) -> dict[str, str]:
        root, home = self._root.resolve(), f"{table.schema}/{table.name}"
        return {
            name.removeprefix("dt="): os.path.relpath((root / home / name).resolve(), root)
            for name in self.storage.names(home)
            if name.startswith("dt=")
        }

    def attach(
        self,
        build: Build,
        landed: Sequence[LandedInput],
        reference: Sequence[ReferenceInput],
        marts: Sequence[MartInput] = (),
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
                    name = identifier(f"landed_{each.table.name}", self.name)
                    create_view(db, name, each.table, each.partitions, self._root)
                for mart in marts:
                    name = identifier(mart.name, self.name)
                    create_view(db, name, mart.table, mart.partitions, self._root)
                for copy in reference:
                    folder = glob.escape(str(self._root / copy.folder))
                    files = literal(f"{folder}/*.parquet", self.name)
                    rows = f"from read_parquet({files}, hive_partitioning = false)"
                    db.execute(f'create or replace view "{copy.table.name}" as {rows}')
        except duckdb.Error as error:
            raise EngineError(f"Build {build.number} cannot read its input: {error}") from None

    @contextmanager
    def query_pinned(
        self, build: Build, dataset: str, query: Callable[[str], str]
    ) -> Iterator[Rows]:
        import duckdb

        scratch = (self._root / build.folder / SCRATCH_DATABASE).resolve()
        settings = self._settings() | BUILD_SETTINGS
        try:
            with duckdb.connect(scratch, config=settings) as db:
                db.execute("set enable_progress_bar = false")
                result = db.execute(query(identifier(f"landed_{dataset}", self.name)))
                batches = iter(lambda: result.fetchmany(ROWS_PER_FETCH), [])
                yield Rows([each[0] for each in result.description], chain.from_iterable(batches))
        except duckdb.Error as error:
            raise EngineError(f"Build {build.number} cannot read its input: {error}") from None

    def dbt_connection(self, build: Build) -> AbstractContextManager[dict[str, Any]]:
        return nullcontext({})

    def dbt_target(self, build: Build) -> DbtTarget:
        # dbt runs in a subfolder of the build's. With relative paths, every build looks the same
        # to it, and it can reuse the project that it parsed last time.
        output = {"type": "duckdb", "path": f"../{SCRATCH_DATABASE}", "schema": "main"}
        settings = self._settings() | BUILD_SETTINGS
        tables = self._project.tables.values()
        sorts = any(table.is_sorted and table.dataset in build.datasets for table in tables)
        if len({dt for _, dt in build.keys}) <= OPEN_DAYS and not sorts:
            # Rows go to their files early. With more days, or a sort, each flush starts new files.
            settings["partitioned_write_flush_threshold"] = 8192
        return DbtTarget(output | {"settings": settings}, tables_location="../tables")

    def drop_scratch(self, number: int) -> None:
        """The scratch database goes with the build's folder, unless that only links to it."""
        folder = (self._root / BUILDS / str(number) / SCRATCH_DATABASE).resolve().parent
        if folder.name.startswith(_TEMPORARY) and folder.exists():
            shutil.rmtree(folder)

    @contextmanager
    def query(self, sql: str) -> Iterator[Rows]:
        with self.session() as session, session.query(sql) as rows:
            yield rows

    @contextmanager
    def session(self) -> Iterator[DuckDBSession]:
        import duckdb

        with (
            temporary_folder() as spill,
            duckdb.connect(config=self._settings() | {"temp_directory": str(spill)}) as db,
            closing(DuckDBSession(db, self._project, self._root)) as session,
        ):
            # In an interactive Python, DuckDB draws one on standard output.
            db.execute("set enable_progress_bar = false")
            session.refresh()
            yield session

    def connection_details(self) -> dict[str, str]:
        with hold_warehouse(self._project):
            show_partitions(self._project)
            file = write_views_file(self._project, self._root.resolve())
        return {
            "File": str(file),
            "DuckDB": f"duckdb -readonly {shlex.quote(str(file))}",
            "Python": f"duckdb.connect({str(file)!r}, read_only=True)",
            "DBeaver": f"jdbc:duckdb:{file} with the driver property duckdb.read_only=true",
            "Superset": f"duckdb:///{file}?access_mode=read_only",
            "Metabase": "the DuckDB driver, with that file and a read-only connection",
        }

    def update_views_file(self) -> None:
        update_views_file(self._project, self._root.resolve())

    def _settings(self) -> dict[str, Any]:
        return {
            "memory_limit": f"{int(self._project.settings.memory_limit)}B",
            "autoinstall_known_extensions": False,
        }
