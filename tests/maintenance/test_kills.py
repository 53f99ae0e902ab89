"""`kill -9` during retention, compaction or an erasure."""

import shutil
import signal
import subprocess
import sys

import polars as pl

from logpond.api.project import Project
from logpond.pipeline.run import land, run
from logpond.pipeline.status import day_statuses
from tests.maintenance.deleting import PERSON, delete
from tests.maintenance.phone_calls import call_lines, call_project, findings, linked_rows, tables
from tests.support import REPOSITORY, deliver

KILLS = 6


def attempt(project, target):
    copy = shutil.copytree(project.root, project.root.with_name(f"at-{target}"), symlinks=True)
    script = [sys.executable, "-m", "tests.maintenance.deleting", copy, str(target)]
    done = subprocess.run(script, cwd=REPOSITORY, capture_output=True, text=True)
    assert done.returncode == (-signal.SIGKILL if target else 0), done.stderr
    return Project(copy), done.stdout


def outcome(project):
    files = list((project.root / "warehouse").rglob("*.parquet"))
    assert not any(PERSON in pl.read_parquet(file).write_csv() for file in files)
    return tables(project), day_statuses(project), len(files)


def test_doing_it_again_ends_as_if_it_had_not_been_killed(tmp_path):
    project = call_project(tmp_path / "start", retention={"landed.*": "3d"}, keep_replaced="0s")
    for wave in range(1, 6):
        deliver(project, f"logs/{wave}", call_lines(wave, 3))
        land(project)
    deliver(project, "logs/torn", [*call_lines(6, 3), f"torn {PERSON}"])
    assert run(project).ok

    whole, changes = attempt(project, 0)
    # Of three callers on three days, one person and one day go.
    assert linked_rows(whole, "landed.call") == 6 * 2 * 2
    assert len(list(whole.root.glob("warehouse/landed/call/*/*.parquet"))) == 2
    wanted = outcome(whole)
    for part in range(1, KILLS + 1):
        killed, _ = attempt(project, int(changes) * part // (KILLS + 1))
        assert [each for each in findings(killed) if each.severity == "problem"] == []
        delete(killed)
        assert outcome(killed) == wanted
        left = [each.remedy for each in findings(killed) if "retention" not in each.what]
        assert set(left) == {"Build those days with `logpond run`."}
