"""Runs on a disk that really fills up. Start it in a mount namespace of its own."""

import os
import re
import shutil
import subprocess
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

from logpond.upkeep.doctor.checks import examine
from tests.services.aftermath import (
    assert_as_after_one_clean_run,
    assert_no_litter,
    published_calls,
)
from tests.services.forked import start_command
from tests.support import deliver
from tests.upkeep.phone_calls import DAYS, call_lines, call_project

PER_DAY = 3000
# From too little to open the catalog, through landing and pinning, to well into dbt's work.
FREE_KIB = [0, 40, 80, 120, 160, 240, 320, 400, 500, 640, 900, 1500, 3000]
# These need less room than dbt, so the disk is filled just as they begin.
LATER_STEPS = ["gate.validate", "publish.publish", "publish.add_partitions"]
NAMES_THE_DISK = re.compile("no space|disk is full|disk has room", re.IGNORECASE)


def fill(disk, free_kib):
    (disk / "ballast").unlink(missing_ok=True)
    with (disk / "ballast").open("wb") as ballast:
        os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(disk).free - free_kib * 1024)


def fill_before(step, disk):
    module_name, name = step.split(".")
    module = import_module(f"logpond.pipeline.{module_name}")
    original = getattr(module, name)

    def on_a_full_disk(*arguments):
        fill(disk, 0)
        return original(*arguments)

    setattr(module, name, on_a_full_disk)


def main(folder):
    disk, temporary, output = folder / "disk", folder / "temporary", folder / "output"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", disk], check=True)
    project = call_project(disk / "project")

    def run(prepare=None):
        process = start_command(project, ["run"], output, temporary, prepare)
        process.join()
        (disk / "ballast").unlink(missing_ok=True)
        return process.exitcode, output.read_text()

    deliver(project, "logs/1", call_lines(1, PER_DAY))
    assert run()[0] == 0, output.read_text()
    deliver(project, "logs/2", [*call_lines(2, PER_DAY), "torn"])
    faults = [partial(fill, disk, free) for free in FREE_KIB]
    faults += [partial(fill_before, step, disk) for step in LATER_STEPS]
    for fault in faults:
        status, said = run(fault)
        print(fault.args, status, said)
        assert status == 1
        assert NAMES_THE_DISK.search(said)
        assert "Traceback" not in said
        # A project of its own, since an open connection would keep the catalog's log allocated.
        reader = call_project(project.root)
        assert published_calls(reader) in [dict.fromkeys(DAYS, n * PER_DAY) for n in (1, 2)]
        reader.catalog._engine.dispose()

    [low] = next(each for each in examine(project.root) if each.check == "disk").findings
    assert str(disk) in low.what
    assert run()[0] == 0, output.read_text()
    assert_no_litter(project, temporary)
    assert_as_after_one_clean_run(project, folder / "clean")


if __name__ == "__main__":
    # Under its own name, so that the forked processes can find its functions.
    import_module("tests.services.full_disk").main(Path(sys.argv[1]))
