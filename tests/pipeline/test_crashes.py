"""Promise 5: a reader never sees half a partition, and `kill -9` loses nothing."""

import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from logpond.api.project import Project
from logpond.catalog.builds import open_builds
from logpond.pipeline.gate import validate
from logpond.pipeline.pinning import attach_inputs, start_build
from logpond.pipeline.publish import publish
from logpond.pipeline.run import land, run
from logpond.pipeline.transform import transform
from tests.pipeline.crash import survivors
from tests.support import REPOSITORY, command, deliver, flow_lines, flow_project, marts, rows

DAYS = ["2024-03-01", "2024-03-02"]
KILLS = 8


def crashed_copies(folder, step):
    """The project after `step` ran to its end, then after it was killed at moments all through."""

    def attempt(target):
        copy = shutil.copytree(folder, folder.with_name(f"at-{target}"), symlinks=True)
        crash = [sys.executable, "-m", "tests.pipeline.crash", copy, step, str(target)]
        done = subprocess.run(crash, cwd=REPOSITORY, capture_output=True, text=True)
        assert done.returncode == (-signal.SIGKILL if target else 0), done.stderr
        return Project(copy), done.stdout

    whole, changes = attempt(0)
    yield whole
    for part in range(1, KILLS + 1):
        yield attempt(int(changes) * part // (KILLS + 1))[0]


def assert_no_litter(project):
    assert project.storage.names("_staging") == project.storage.names("_builds") == []


def linked_rows(project, table):
    """How many rows a reader of the partition folders finds."""
    return rows(project, f"select count(*) from '{project.root}/warehouse/{table}/*/*.parquet'")[0][
        0
    ]


def test_a_killed_landing_counts_wholly_or_not_at_all(tmp_path):
    project = flow_project(tmp_path / "start", landing_batch_size=1)
    deliver(project, "logs/a", "\n".join(flow_lines(DAYS[0], 3))[:-1])
    land(project)
    deliver(project, "logs/a", flow_lines(DAYS[0], 5))
    deliver(project, "logs/b", flow_lines(DAYS[1], 5))

    landed = "select dt, subscriber, status from landed.http order by all"
    wanted = [(day, f"1370000000{n}", 200) for day in DAYS for n in range(5)]
    before, seen = rows(project, landed), []
    for crashed in crashed_copies(project.root, "land"):
        seen.append(rows(crashed, landed))
        assert seen[-1] in (before, wanted)
        assert land(crashed).ok
        assert rows(crashed, landed) == wanted
        assert linked_rows(crashed, "landed/http") == 10
        assert_no_litter(crashed)
    assert before in seen
    assert wanted in seen[1:]


def test_a_killed_publish_shows_the_old_tables_or_the_new(tmp_path):
    project = flow_project(tmp_path / "start")
    deliver(project, "logs/a", flow_lines(DAYS[0], 2) + flow_lines(DAYS[1], 2))
    run(project)
    deliver(project, "logs/b", flow_lines(DAYS[0], 3, first=2) + flow_lines(DAYS[1], 3, first=2))
    land(project)
    number = start_build(project, {("http", day) for day in DAYS})
    for step in (attach_inputs, transform, validate):
        step(project, number)

    old, copies, seen = marts(project), crashed_copies(project.root, "publish"), []
    new = marts(next(copies))
    assert (len(old["marts.http_enriched"]), len(new["marts.http_enriched"])) == (4, 10)
    for crashed in copies:
        assert linked_rows(crashed, "marts/http_enriched") in (2 + 2, 2 + 5, 5 + 5)
        seen.append(marts(crashed))
        assert seen[-1] in (old, new)
        with crashed.catalog.read() as db:
            unfinished = open_builds(db)
        assert (publish(crashed, number) if unfinished else land(crashed)).ok
        assert marts(crashed) == new
        assert linked_rows(crashed, "marts/http_enriched") == 10
        assert_no_litter(crashed)
    assert old in seen
    assert new in seen


def test_the_run_after_one_killed_in_dbt_recovers_by_itself(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/a", flow_lines(DAYS[0], 2))
    process = psutil.Popen(command(tmp_path, "run"))
    while not (tmp_path / "warehouse/_builds/1/dbt/output.txt").exists() or not process.children():
        if process.poll() is not None:
            pytest.fail("the run ended before dbt started")
        time.sleep(0.05)
    process.kill()
    process.wait()

    assert run(project).ok
    assert rows(project, "select sum(requests) from marts.url_traffic") == [(2,)]
    assert_no_litter(project)


def test_dbt_and_what_it_started_die_with_a_killed_run(tmp_path):
    dbt = tmp_path / "endless-dbt"
    dbt.write_text(f"#!/bin/sh\nsleep 600 &\ntouch '{tmp_path}/started'\nwait\n")
    dbt.chmod(0o755)
    project = flow_project(tmp_path, dbt={"executable": str(dbt)})
    deliver(project, "logs/a", flow_lines(DAYS[0], 2))
    process = psutil.Popen(command(tmp_path, "run"))
    while not (tmp_path / "started").exists():
        assert process.poll() is None
        time.sleep(0.05)
    family = process.children(recursive=True)
    assert len(family) >= 2
    process.kill()
    process.wait()

    orphans = survivors(family)
    for orphan in orphans:
        orphan.kill()
    assert orphans == []
