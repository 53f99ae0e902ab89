"""Runs on disks that really fill up. Start it in a mount namespace of its own.

The warehouse and the catalog have a disk each, so that neither's failure hides the other's.
"""

import os
import re
import shutil
import subprocess
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

from logpond.api.project import Project
from logpond.maintenance.doctor.setup import check_disk
from tests.maintenance.phone_calls import DAYS, call_lines, call_project
from tests.services.aftermath import (
    assert_as_after_one_clean_run,
    assert_no_litter,
    published_calls,
)
from tests.services.forked import start_command
from tests.support import deliver

PER_DAY = 3000
WAREHOUSE, CATALOG = "warehouse", ".logpond"
# Which disk fills, as which function begins, and how many KiB stay free. Each run carries on from
# the one before.
FAULTS = [
    (CATALOG, "pipeline.run.run", 0),
    (WAREHOUSE, "pipeline.run.run", 0),
    (WAREHOUSE, "pipeline.run.run", 60),
    (CATALOG, "pipeline.run.run", 100),
    (WAREHOUSE, "warehouse.change.copy_without", 8),
    (WAREHOUSE, "warehouse.change.write_frame", 0),
    (CATALOG, "landing.commit.commit_landing", 24),
    (WAREHOUSE, "pipeline.pinning.copy_references", 0),
    (WAREHOUSE, "pipeline.pinning.attach_inputs", 8),
    (WAREHOUSE, "pipeline.transform.transform", 20),
    (WAREHOUSE, "pipeline.transform.run_dbt", 100),
    (CATALOG, "pipeline.gate.validate", 0),
    (WAREHOUSE, "pipeline.publish.publish", 0),
    (CATALOG, "pipeline.publish.add_partitions", 0),
]
# A run that waits for a lease here is waiting for itself.
FAULTY = re.compile("Traceback|Waiting for")
NAMES_THE_DISK = re.compile("no space|disk is full|disk has room", re.IGNORECASE)


def fill_before(disk, function, free_kib):
    module_name, name = function.rsplit(".", 1)
    module = import_module(f"logpond.{module_name}")
    original = getattr(module, name)

    def on_a_full_disk(*arguments, **options):
        setattr(module, name, original)
        with (disk / "ballast").open("wb") as ballast:
            os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(disk).free - free_kib * 1024)
        return original(*arguments, **options)

    setattr(module, name, on_a_full_disk)


def main(folder):
    project = call_project(folder / "project")
    temporary, output = folder / "temporary", folder / "output"
    for name in (WAREHOUSE, CATALOG):
        (project.root / name).mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", project.root / name]
        subprocess.run(mount, check=True)
    assert sum(str(project.root) in finding.what for finding in check_disk(project)) == 2

    def run(prepare=None):
        process = start_command(project, ["run"], output, temporary, prepare)
        process.join()
        return process.exitcode, output.read_text()

    # With no newline at its end, the file's growth makes landing write a day again.
    first = "\n".join(call_lines(1, PER_DAY))
    deliver(project, "logs/calls", first)
    assert run()[0] == 0, output.read_text()
    deliver(project, "logs/calls", [first, *call_lines(2, PER_DAY), "torn"])

    unclear = []
    for name, function, free_kib in FAULTS:
        status, said = run(partial(fill_before, project.root / name, function, free_kib))
        print(name, function, free_kib, status, said)
        if status != 1 or FAULTY.search(said) or not NAMES_THE_DISK.search(said):
            unclear.append(function)
        (project.root / name / "ballast").unlink()
        # Closed at once, since an open connection would keep room in the catalog's log.
        reader = Project(project.root)
        assert published_calls(reader) in [dict.fromkeys(DAYS, n * PER_DAY) for n in (1, 2)]
        reader.catalog._engine.dispose()
    assert not unclear, unclear

    assert run()[0] == 0, output.read_text()
    assert_no_litter(project, temporary)
    assert_as_after_one_clean_run(project, folder / "clean")


if __name__ == "__main__":
    # Under its own name, so that the forked processes can find its functions.
    import_module("tests.services.full_disk").main(Path(sys.argv[1]))
