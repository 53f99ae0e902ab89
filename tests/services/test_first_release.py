"""Programs and projects made with the first release keep working.

The release is installed from git. The scripts in `release/` run under it and under today's code.
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from inspect import Parameter, Signature
from pathlib import Path
from random import Random

import pytest

from logpond.airflow.launch import airflow_environment
from logpond.api.project import Project
from tests.services.needs import need
from tests.services.test_installed import UV, call
from tests.support import REPOSITORY, deliver, flow_lines, logpond, resettled, rows, write_files

COMMIT = "e72272e2dfe73887196c6bc00458775fb7fd12e4"
SCRIPTS = Path(__file__).with_name("release")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The folder that holds the released package. It runs on today's libraries."""
    folder = tmp_path_factory.mktemp("release")
    git = ["git", "archive", "--prefix", "source/", "-o", folder / "source.tar.gz", COMMIT]
    need(subprocess.run(git, cwd=REPOSITORY).returncode == 0, f"git's history back to {COMMIT}")
    options = "--python", sys.executable, "--no-deps", "--compile-bytecode", "--target", "site"
    call(UV, "pip", "install", *options, "./source.tar.gz", cwd=folder)
    return folder / "site"


def using(site, env=os.environ):
    return {**env, "PYTHONPATH": str(site)}


@pytest.fixture
def ask(tmp_path):
    """Run a script of `release/` with the package in `site`, and return what it found."""

    def ask(script, argument, site=REPOSITORY / "src", env=None):
        env = using(site, env or os.environ | {"AIRFLOW_HOME": str(tmp_path / "airflow")})
        command = [sys.executable, "-P", SCRIPTS / script, argument, tmp_path / "found.json"]
        subprocess.run(command, env=env, check=True)
        found = json.loads((tmp_path / "found.json").read_text())
        assert Path(found.pop("package")).is_relative_to(site)
        return found

    return ask


def takes_the_same_calls(old, new):
    """Try the shortest old call and the longest, with their arguments by position and by name."""
    signature = Signature(
        Parameter(name, kind, default=None if is_optional else Parameter.empty)
        for name, kind, is_optional in new
    )
    for given in (old, [each for each in old if not each[2]]):
        for last_by_position in (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD):
            plain = [
                (name, kind)
                for name, kind, _ in given
                if kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
            ]
            positional = [name for name, kind in plain if kind <= last_by_position]
            named = {name: name for name, kind in plain if kind > last_by_position}
            try:
                bound = signature.bind(*positional, **named).arguments
            except TypeError:
                return False
            if any(isinstance(value, str) and value != name for name, value in bound.items()):
                return False
    return True


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (lambda a, b=1: None, True),
        (lambda a=1, b=1, c=1: None, True),
        (lambda a: None, False),
        (lambda a, b: None, False),
        (lambda a, c=1: None, False),
        (lambda a, c=1, b=1: None, False),
        (lambda a, *, b=1: None, False),
        (lambda a, /, b=1: None, False),
    ],
)
def test_the_comparison_of_signatures(new, expected):
    def listed(function):
        found = Signature.from_callable(function).parameters.values()
        return [(each.name, each.kind, each.default is not each.empty) for each in found]

    assert takes_the_same_calls(listed(lambda a, b=1: None), listed(new)) == expected


def test_its_names_commands_and_flags_are_all_there(release, ask):
    old = ask("names.py", release / "logpond", release)
    new = ask("names.py", release / "logpond")

    kinds = {"logpond.project:PROJECT_VARIABLE", "logpond.project:Project.source", "logpond.days:"}
    assert kinds <= old["names"].keys()
    assert "logpond kb import --replace" in old["commands"]
    assert set(old["commands"]) - set(new["commands"]) == set()
    assert {name: now["error"] for name, now in new["names"].items() if "error" in now} == {}
    changed = [
        name
        for name, then in old["names"].items()
        if then["parameters"] is not None
        for now in [new["names"][name]["parameters"]]
        if now is None or not takes_the_same_calls(then["parameters"], now)
    ]
    assert changed == []


def test_its_dag_files_and_the_loaders_that_it_wrote_give_the_same_tasks(release, ask, tmp_path):
    settings = {
        "sources": {"gw": {"format": "operator_flow", "path": "logs"}},
        "exports": {"bi": {"url": "sqlite:///bi.db", "rules": True}},
    }
    write_files(tmp_path / "p", {"logpond.yml": json.dumps(settings)})
    project = Project(tmp_path / "p")
    loaders, plugins = tmp_path / "dags", tmp_path / "plugins"
    logpond(project.root, "install-dags", loaders, plugins, env=using(release))
    env = airflow_environment(project) | {"AIRFLOW__CORE__PLUGINS_FOLDER": str(plugins)}
    old = ask("dags.py", loaders, release, env)
    assert "logpond_maintenance.send_exports" in old["tasks"]
    assert "logpond" in old["plugins"]

    for folder in (loaders, release / "logpond/_bundled/dags"):
        new = ask("dags.py", folder, env=env)
        for name, (_, upstream) in new["tasks"].items():
            dag_id = name.split(".")[0]
            upstream[:] = [task for task in upstream if f"{dag_id}.{task}" in old["tasks"]]
        assert part_like(old, new) == old


def part_like(old, new):
    """`new`, less the keys that have been added since."""
    if isinstance(old, dict) and old:
        return {key: part_like(old[key], new[key]) for key in old}
    if isinstance(old, list) and len(old) == len(new):
        return list(map(part_like, old, new))
    return new


def differing_tables(old, new):
    """By the release's columns. Sums of floats may differ in their last digits."""

    def counted(rows, columns):
        cells = ([row[name] for name in columns] for row in rows)
        return Counter(repr([round(c, 9) if type(c) is float else c for c in row]) for row in cells)

    return {
        name
        for name, rows in old.items()
        for columns in [rows[0] if rows else ()]
        if counted(rows, columns) != counted(new[name], columns)
    }


def test_its_demo_opens_whole_lands_nothing_twice_and_rebuilds_alike(release, ask, tmp_path):
    demo = tmp_path / "demo"
    logpond(tmp_path, "demo", env=using(release))
    old = ask("contents.py", demo, release)
    tables = old.pop("tables")
    assert all(tables[name] for name in ("landed.http", "marts.url_traffic", "marts.call_intimacy"))

    opened = ask("contents.py", demo)
    assert differing_tables(tables, opened["tables"]) == set()
    assert part_like(old, opened) == old
    checks = json.loads(logpond(demo, "doctor", "--deep", "--json").stdout)["checks"]
    assert [each for each in checks if each["findings"] and each["check"] != "disk"] == []

    # The files are there as they were, and some of them are sent again as well.
    shutil.copytree(demo / "logs/gateway/2024-03-02", demo / "logs/gateway/again")
    calls = demo / "logs/calls/2024-03-03.log"
    calls.with_suffix(".gz").write_bytes(gzip.compress(calls.read_bytes()))
    said = logpond(demo, "run").stderr
    assert "is a duplicate of" in said
    assert "Published http" not in said
    assert "Published marts.active_subscribers" in said

    logpond(demo, "run", "--from", "2024-03-01", "--to", "2024-03-07")
    rebuilt = ask("contents.py", demo)["tables"]
    assert differing_tables(tables, rebuilt) == {"marts.day_status"}
    before = max(day["published_at"] for day in tables["marts.day_status"])
    assert all(day["published_at"] > before for day in rebuilt["marts.day_status"])


def test_lines_that_it_landed_are_found_again_in_a_new_file(release, tmp_path):
    """The new file is large enough for landing's fast path, and its lines are padded otherwise."""
    random = Random(1)

    def dirty(lines):
        random.shuffle(lines)
        pads = ["", "", " ", "\r", " \r"]
        text = b"".join(
            f"{random.choice(pads[:3])}{x}{random.choice(pads)}\n".encode() for x in lines
        )
        return b"\xef\xbb\xbf" + text + b"\xff\tcut off\n"

    settings = {"sources": {"gw": {"format": "operator_flow", "path": "logs", "dedupe": True}}}
    lines = flow_lines("2024-03-01", 6000)
    write_files(tmp_path, {"logpond.yml": json.dumps(settings), "logs/old": dirty(lines[:4000])})
    logpond(tmp_path, "land", env=using(release))
    project = resettled(Project(tmp_path))
    deliver(project, "logs/new", dirty(lines[1000:]))
    logpond(tmp_path, "run")
    audit = "select rows_landed, rejected, duplicates, rows_published from marts.load_audit"
    assert rows(project, audit) == [(9000, 2, 3000, 6000)]
