"""The package works outside the checkout, and writes nothing into its own folder."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.api.example import EXAMPLE, PRINTED, make_pond
from tests.support import REPOSITORY

UV = Path(sys.executable).with_name("uv")
DBT_FOLDERS = ("each_dataset", "macros", "models", "tests")


def call(*command, cwd):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, requirement):
    call(UV, "venv", "--python", sys.executable, "env", cwd=folder)
    pins = REPOSITORY / "constraints.txt"
    call(UV, "pip", "install", "--python", "env", "-c", pins, requirement, cwd=folder)
    (package,) = folder.glob("env/lib/*/site-packages/logpond")
    return package


def shipped(package):
    return {p.relative_to(package) for p in package.rglob("*") if "__pycache__" not in p.parts}


def files_in(folder):
    return {path for path in shipped(folder) if (folder / path).is_file()}


def test_a_wheel_built_from_the_source_archive_has_every_file_and_runs_the_example(tmp_path):
    call(UV, "build", "--out-dir", tmp_path, cwd=REPOSITORY)
    package = install(tmp_path, next(tmp_path.glob("*.whl")))
    before = shipped(package)
    assert files_in(REPOSITORY / "src/logpond") <= before
    for folder in "dags", "plugins", "sql", *(f"dbt_project/{name}" for name in DBT_FOLDERS):
        assert files_in(REPOSITORY / folder) == files_in(package / "_bundled" / folder)
    make_pond(tmp_path)
    (tmp_path / "example.py").write_text(EXAMPLE)
    assert call("env/bin/python", "example.py", cwd=tmp_path) == PRINTED
    accept = "import logpond; print(logpond.open('pond').run(accept='known').published)"
    assert call("env/bin/python", "-c", accept, cwd=tmp_path) == "['2024-03-06']\n"
    assert Path("py.typed") in before
    assert shipped(package) == before


@pytest.mark.skipif(not (REPOSITORY / ".git").exists(), reason="this is not a git checkout")
def test_a_git_url_installs_every_bundled_folder(tmp_path):
    package = install(tmp_path, f"git+{REPOSITORY.as_uri()}")
    bundled = {folder.name for folder in (package / "_bundled").iterdir()}
    assert bundled == {"dags", "dbt_project", "plugins", "sql"}
    call("env/bin/logpond", "init", ".", cwd=tmp_path)
    assert "traffic_rank" in call(
        "env/bin/logpond", "sql", "from marts.url_traffic_monthly", cwd=tmp_path
    )
