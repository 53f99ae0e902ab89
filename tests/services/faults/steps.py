"""The steps that change a warehouse, each with a project ready for it, and the right rows."""

import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl
import pytest

from logpond.api.project import Project
from logpond.base.errors import LogpondError
from logpond.catalog.builds import open_builds
from logpond.catalog.partitions import load_moves, load_partitions
from logpond.maintenance.compaction import compact
from logpond.pipeline.gate import validate
from logpond.pipeline.pinning import attach_inputs, start_build
from logpond.pipeline.publish import publish
from logpond.pipeline.run import land, run
from logpond.pipeline.transform import transform
from logpond.privacy.erasure import finish_erasures, ids_of, record_erasure
from logpond.warehouse.sync import add_partitions, hold_warehouse
from tests.maintenance.phone_calls import call_lines, call_project
from tests.support import built_once, deliver

DAY = "2024-03-01"
PERSON = "13700000001"


def calls(*waves, without=None):
    """The callers and lengths of these waves' calls."""
    fields = (line.split("\t") for wave in waves for line in call_lines(wave, 3, [DAY]))
    return Counter((caller, int(length)) for caller, _, _, length in fields if caller != without)


def _land(project):
    for landing in land(project).landings:
        if landing.problems:
            raise LogpondError(landing.problems)


def _publish(project):
    with project.catalog.read() as db:
        builds = open_builds(db)
    for build in builds:
        assert publish(project, build.number).ok
    add_partitions(project)


def _erase(project):
    record_erasure(project, ids_of(project, PERSON))
    finish_erasures(project)


@dataclass(frozen=True)
class Step:
    carry_out: Callable
    landed: Counter
    published: Counter


STEPS = {
    "landing": Step(_land, calls(1, 2), calls(1)),
    "publishing": Step(_publish, calls(1, 2), calls(1, 2)),
    "erasure": Step(_erase, calls(1, 2, without=PERSON), calls(1, 2, without=PERSON)),
    "compaction": Step(
        lambda project: compact(project, datetime.now(UTC)), calls(1, 2, 3, 4, 5), calls(1, 2)
    ),
}
# Workers can share them out.
EACH_STEP = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in STEPS]


def ready_projects(tmp_path_factory):
    """A folder with a project for each step, as it is just before that step."""

    def build(folder):
        project = call_project(folder / "work", keep_replaced="0s")

        def keep(name):
            # The last connection to close folds the write-ahead log into the file.
            project.catalog._engine.dispose()
            unused = shutil.ignore_patterns("dbt", "inputs", "scratch.duckdb", "*_measures")
            shutil.copytree(project.root, folder / name, symlinks=True, ignore=unused)

        # Its last line has no end yet, so the next landing takes it back.
        deliver(project, "logs/a", "\n".join(call_lines(1, 3, [DAY])))
        assert run(project).ok
        deliver(project, "logs/a", call_lines(1, 3, [DAY]) + call_lines(2, 3, [DAY]))
        keep("landing")
        _land(project)
        number = start_build(project, {("call", DAY)})
        for step in (attach_inputs, transform, validate):
            step(project, number)
        keep("publishing")
        _publish(project)
        keep("erasure")
        for wave in (3, 4, 5):
            deliver(project, f"logs/{wave}", call_lines(wave, 3, [DAY]))
            _land(project)
        keep("compaction")

    return built_once(tmp_path_factory, "before-each-step", build)


def copy_of(original, folder):
    """A project that `rewind` takes back to how it is now. That is quicker than a new one."""
    project = Project(shutil.copytree(original, folder / "project", symlinks=True))
    with hold_warehouse(project):
        pass
    project.catalog._engine.dispose()
    shutil.copytree(project.root, folder / "start", symlinks=True)
    return project


def rewind(project):
    start = project.root.with_name("start")
    project.catalog._engine.dispose()
    shutil.copyfile(start / ".logpond/catalog.db", project.state_dir / "catalog.db")
    shutil.rmtree(project.root / "warehouse")
    shutil.copytree(start / "warehouse", project.root / "warehouse", symlinks=True)


def assert_right(project, step, files, shown):
    """`files` has a local copy of each file in the warehouse, and `shown` each table's folder."""
    with project.catalog.read() as db:
        partitions = {table: each for (table, _), each in load_partitions(db).items()}
        assert load_moves(db) == {}
    listed = {each.path_of(file) for each in partitions.values() for file in each.files}
    assert {path for path in files if "/_identity/" not in path} == listed
    assert shown == {table: each.folder for table, each in partitions.items()}

    def read(table):
        partition = partitions[table]
        return pl.concat(pl.read_parquet(files[partition.path_of(f)]) for f in partition.files)

    assert Counter(read("landed.call").select("caller", "duration_s").rows()) == step.landed
    outgoing = read("marts.call_legs").filter(direction="out")
    assert Counter(outgoing.select("phone", "duration_s").rows()) == step.published
    assert all(len(read(table)) for table in partitions)
