"""Whichever request to real HDFS fails, the next clean run leaves the tables right."""

from functools import partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

import pytest

from logpond.catalog.partitions import load_partitions
from logpond.config.hive import HiveSettings
from logpond.landing.land import land_source
from logpond.pipeline.run import land
from logpond.warehouse.duckdb import DuckDBEngine
from tests.maintenance.phone_calls import call_lines, call_project
from tests.services.cluster import hdfs, leftovers, own_place
from tests.services.faults.injection import Injector, noted
from tests.services.faults.proxy import ANSWERS, TORN, webhdfs_proxy
from tests.services.faults.steps import (
    DAY,
    EACH_STEP,
    STEPS,
    assert_right,
    copy_of,
    ready_projects,
    rewind,
)
from tests.services.hdfs_folders import hdfs_folder
from tests.services.needs import need_module
from tests.support import deliver, rows

TRIED_AGAIN = ("502", "503", "504", TORN)
REFUSALS = [way for way in ANSWERS if way not in TRIED_AGAIN]


class EmbeddedOnHdfs(DuckDBEngine):
    """Files on HDFS, and queries on local copies. Hive would take seconds for each trial."""

    def __init__(self, project, address, location):
        super().__init__(project)
        settings = HiveSettings(webhdfs=address, retries=20, retry_delay="0s")
        storage = need_module("logpond.storage.hdfs_warehouse").HdfsStorage
        self.storage = storage(lambda: settings, location, project.state_dir)
        self._location, self._hdfs = location, hdfs()
        self._shown_at_first = {
            name: folder
            for name, table in project.tables.items()
            for folder in DuckDBEngine(project).locations(table).values()
        }

    def rewind(self):
        rewind(self._project)
        self.shown = dict(self._shown_at_first)
        wanted = {str(f.relative_to(self._root)) for f in self._root.glob("_*/**/*") if f.is_file()}
        present = set(self._paths())
        # Each trial meets the same folders.
        folders = {str(parent) for path in wanted for parent in Path(path).parents}
        for path in sorted(present - wanted - folders):
            if str(Path(path).parent) in folders:
                self._hdfs.delete(f"{self._location}/{path}", recursive=True)
        for path in wanted - present:
            self._hdfs.write(f"{self._location}/{path}", (self._root / path).read_bytes())

    def fetch(self):
        """A local copy of each file on HDFS. No file there changes, or has a name used before."""
        files = {path: self._root / path for path, is_file in self._paths().items() if is_file}
        for path, file in files.items():
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                self._hdfs.download(f"{self._location}/{path}", file)
        return files

    def declare(self, tables):
        pass

    def point(self, partitions):
        self.shown |= {table: each and each.folder for (table, _), each in partitions.items()}
        self.shown = {table: folder for table, folder in self.shown.items() if folder}

    def query(self, sql):
        with self._project.catalog.read() as db:
            paths = [each.path_of(f) for each in load_partitions(db).values() for f in each.files]
        if not all((self._root / path).exists() for path in paths):
            self.fetch()
        return super().query(sql)

    def _paths(self):
        """Everything in the warehouse, and whether it is a file."""
        return {
            f"{folder}/{name}".removeprefix(f"{self._location}/"): name in files
            for folder, folders, files in self._hdfs.walk(self._location)
            for name in folders + files
        }


@pytest.fixture
def location():
    with hdfs_folder() as (_, folder):
        yield folder


@pytest.mark.parametrize("name", EACH_STEP)
def test_a_failed_request_loses_nothing(name, tmp_path_factory, tmp_path, location):
    step, injector = STEPS[name], Injector(depth=8)
    project = copy_of(ready_projects(tmp_path_factory) / name, tmp_path)
    work = partial(step.carry_out, project)
    with webhdfs_proxy(injector.way_to_fail) as address:
        project.engine = engine = EmbeddedOnHdfs(project, address, location)
        for way in (*TRIED_AGAIN, None):
            with noted("each", "every call", way):
                engine.rewind()
                assert injector.attempt(work, way=way)
                assert_right(project, step, engine.fetch(), engine.shown)
        turns = injector.turns()
        assert {"GETFILESTATUS", "RENAME", "CREATE", "DELETE"} <= {call[0] for _, call in turns}

        for (turn, call), way in product(turns, REFUSALS):
            with noted(turn, call, way):
                engine.rewind()
                injector.attempt(work, turn, way)
                work()
                assert_right(project, step, engine.fetch(), engine.shown)


@pytest.mark.xdist_group("cluster")
def test_hive_shows_every_row_after_a_move_was_refused(ports, tmp_path):
    refusals = []

    def refuse(operation):
        is_due = operation == "GETFILESTATUS" and refusals
        return refusals.pop() if is_due else None

    with own_place(ports["hive"]) as place, webhdfs_proxy(refuse) as address:
        project = call_project(tmp_path, engine="hive", hive=place | {"webhdfs": address})
        deliver(project, "logs/1", call_lines(1, 3, [DAY]))
        assert land(project).ok
        move = project.storage.move

        def refused_move(path, target):
            refusals.extend(["403"] if "/landed/call/" in target else [])
            move(path, target)

        deliver(project, "logs/2", call_lines(2, 4, [DAY]))
        with patch.object(project.storage, "move", refused_move):
            assert "Not allowed" in land_source(project, "switch").problems[0]
        assert land(project).ok
        assert (
            sorted(rows(project, "select duration_s from landed.call")) == [(1,)] * 3 + [(2,)] * 4
        )
        assert leftovers(project) == []
