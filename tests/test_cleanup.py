"""Temporary folders hold rows, so none may outlive the command that made it."""

import os
import signal
import stat
import sys
import tempfile
import time
from contextlib import suppress

import psutil
import pytest

from logpond.base.cleanup import child_process_group, temporary_folder
from logpond.pipeline.run import run
from tests.pipeline.crash import survivors
from tests.support import REPOSITORY, command, deliver, flow_lines, flow_project

ENDLESS_SORT = "select md5(range::varchar) as text from range(100000000000) order by text"
EXPORT_THAT_STOPS = """
import os, pathlib, signal, sys
from logpond.export.files import export_file
from tests.export.published import DAY, phones, publish, visits_project

project = visits_project(pathlib.Path(sys.argv[1]))
publish(project, DAY, phones("1", "2"))
os.chdir(sys.argv[2])
pathlib.Path.replace = lambda *_: os.kill(os.getpid(), signal.SIGSTOP)
export_file(project, "visits", None, pathlib.Path("visits.csv"))
"""


def end_once_it_has_written(process, folder, whole_job=False):
    try:
        while not list(folder.glob("*/*")):
            assert process.poll() is None
            time.sleep(0.05)
        family = process.children(recursive=True)
        for member in family if whole_job else []:
            member.send_signal(signal.SIGTERM)
    finally:
        process.kill()
        process.wait()
    assert survivors(family) == []


@pytest.mark.parametrize("whole_job", [False, True])
def test_a_killed_query_leaves_none_of_the_rows_that_it_spilled(tmp_path, temporary, whole_job):
    project = flow_project(tmp_path / "project", memory_limit="256MiB")
    environment = os.environ | {"TMPDIR": str(temporary)}
    process = psutil.Popen(command(project.root, "sql", ENDLESS_SORT), env=environment)
    end_once_it_has_written(process, temporary, whole_job)
    assert list(temporary.iterdir()) == []


def test_a_killed_export_leaves_no_draft(tmp_path, temporary):
    export = [sys.executable, "-c", EXPORT_THAT_STOPS, tmp_path / "project", temporary]
    process = psutil.Popen(export, cwd=REPOSITORY)
    end_once_it_has_written(process, temporary)
    assert list(temporary.iterdir()) == []


def test_a_run_makes_nothing_in_the_temporary_folder(tmp_path, temporary, monkeypatch):
    """A kill can come at any moment, so even what is made and deleted at once would be litter."""
    project = flow_project(tmp_path / "project")
    deliver(project, "logs/a", flow_lines("2024-03-01", 2))
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    os.utime(temporary, (0, 0))
    assert run(project).ok
    assert temporary.stat().st_mtime == 0


def test_a_folder_is_private_and_goes_after_an_error_whatever_its_place(tmp_path):
    place = tmp_path / "-a b;$(c)*'"
    place.mkdir()
    with suppress(LookupError), temporary_folder(place) as folder:
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        (folder / "rows").touch()
        raise LookupError
    assert list(place.iterdir()) == []


def test_the_watcher_outlasts_a_signal_from_the_first_moment():
    for _ in range(200):
        with child_process_group() as group:
            os.killpg(group, signal.SIGTERM)
            time.sleep(0.001)
            assert psutil.Process(group).status() != psutil.STATUS_ZOMBIE


def test_a_folder_that_cannot_be_made_is_one_error(tmp_path, capfd):
    with pytest.raises(OSError, match="too long"), temporary_folder(tmp_path / ("x" * 300)):
        pass
    assert capfd.readouterr().err == ""
