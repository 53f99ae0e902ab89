"""Whichever call on the warehouse's disk fails, the next clean run leaves the tables right."""

import errno
import io
import os
from functools import partial

import pytest

from tests.services.faults.injection import Injector, noted, ways_to_try
from tests.services.faults.steps import (
    DAY,
    EACH_STEP,
    STEPS,
    assert_right,
    copy_of,
    ready_projects,
    rewind,
)

READS = ("stat", "lstat", "scandir", "listdir", "readlink", "open")
WRITES = ("mkdir", "rename", "replace", "link", "symlink", "chmod", "chown")
WRITES += ("unlink", "remove", "rmdir")
# The error, and whether the call takes effect all the same, as it can on a network's disk.
WAYS = [(errno.EACCES, False), (errno.EIO, False), (errno.EIO, True)]


def fail_on_request(monkeypatch, injector, warehouse):
    def failing(name, real, *arguments, **options):
        is_ours = options.get("dir_fd") or any(
            str(each).startswith(warehouse) for each in arguments
        )
        if not (way := is_ours and injector.way_to_fail(name)):
            return real(*arguments, **options)
        number, takes_effect = way
        if takes_effect:
            real(*arguments, **options)
        raise OSError(number, os.strerror(number), str(arguments[0]))

    for module, name in [(io, "open"), *((os, name) for name in READS + WRITES)]:
        monkeypatch.setattr(module, name, partial(failing, name, getattr(module, name)))


def check(project, step):
    root = project.root / "warehouse"
    files = {str(path.relative_to(root)): path for path in root.glob("_*/**/*") if path.is_file()}
    links = {
        f"{link.parts[-3]}.{link.parts[-2]}": str(link.resolve().relative_to(root))
        for link in root.glob(f"*/*/dt={DAY}")
    }
    assert_right(project, step, files, links)


@pytest.mark.parametrize("name", EACH_STEP)
def test_a_failed_call_loses_nothing(name, tmp_path_factory, tmp_path, monkeypatch):
    step, injector = STEPS[name], Injector(depth=3)
    project = copy_of(ready_projects(tmp_path_factory) / name, tmp_path)
    work = partial(step.carry_out, project)
    fail_on_request(monkeypatch, injector, str(project.root / "warehouse"))
    assert injector.attempt(work)
    check(project, step)
    turns = injector.turns()
    assert {"rename", "scandir", "unlink"} <= {call[0] for _, call in turns}

    for turn, call in turns:
        for way in ways_to_try(WAYS if call[0] in WRITES else WAYS[:2], turn):
            with noted(turn, call, way):
                rewind(project)
                injector.attempt(work, turn, way)
                work()
                check(project, step)
