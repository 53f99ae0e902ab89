"""A project's folder that cannot be read is an error, and never an empty folder."""

import os
import shutil
import subprocess

import pytest

from tests.maintenance.phone_calls import call_lines, call_project
from tests.support import command, deliver

# Permissions do not bind root until it gives up these powers.
BOUND = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def lock(folder):
    folder.mkdir(parents=True)
    folder.chmod(0)


def unmount(folder):
    folder.symlink_to(folder.with_name("not-mounted") / folder.name)


@pytest.mark.parametrize(
    ("name", "spoil", "arguments"),
    [
        ("expectations", lock, ["run"]),
        ("expectations", unmount, ["run"]),
        ("models", lock, ["run"]),
        ("models/marts/call", lock, ["run"]),
        ("macros", unmount, ["run"]),
        ("templates", lock, ["crawl"]),
    ],
)
def test_a_command_stops_and_names_the_folder(tmp_path, name, spoil, arguments):
    if BOUND and not shutil.which("setpriv"):
        pytest.skip("root can read everything")
    project = call_project(tmp_path, crawl={"enabled": True})
    deliver(project, "logs/1", call_lines(1, 2))
    spoil(tmp_path / name)
    done = subprocess.run([*BOUND, *command(tmp_path, *arguments)], capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    assert f"{tmp_path / name} cannot be read" in done.stderr
    assert not list(tmp_path.glob("warehouse/marts/call_legs/dt=*"))
