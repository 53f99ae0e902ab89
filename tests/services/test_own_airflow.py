"""Logpond in an Airflow that was installed first, with dbt in a third environment."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.services.needs import need_program
from tests.support import REPOSITORY, deliver, flow_lines, flow_project, rows

pytestmark = pytest.mark.xdist_group("own airflow")


def run(*command, env=None):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env)
    assert done.returncode == 0, (done.stdout + done.stderr)[-8000:]
    return done.stdout


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """The steps of docs/own-airflow.md, with the versions that the other tests use."""
    folder = tmp_path_factory.mktemp("machine")
    uv = need_program("uv", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))

    def install(name, *what):
        python = folder / name / "bin/python"
        run(uv, "pip", "install", "-p", python, "-c", REPOSITORY / "constraints.txt", *what)

    for name in ("airflow", "dbt"):
        run(uv, "venv", "-p", sys.executable, folder / name)
    install("airflow", "apache-airflow")
    install("airflow", "--no-deps", REPOSITORY)
    for name in ("airflow", "dbt"):
        wanted = run(folder / "airflow/bin/python", "-Im", "logpond.airflow.requirements", name)
        (folder / f"{name}.txt").write_text(wanted)
        install(name, "-r", folder / f"{name}.txt")
    return folder


def test_each_environment_lacks_the_others_packages(machine):
    code = (
        "from importlib.util import find_spec;"
        "print(*(name for name in ('airflow', 'dbt', 'logpond') if find_spec(name)))"
    )
    assert run(machine / "airflow/bin/python", "-Ic", code).split() == ["airflow", "logpond"]
    assert run(machine / "dbt/bin/python", "-Ic", code).split() == ["dbt"]


@pytest.fixture(scope="module")
def host(machine, tmp_path_factory):
    """An Airflow with three projects in it, after one run of the middle one's daily DAG."""
    folder, programs = tmp_path_factory.mktemp("host"), machine / "airflow/bin"
    home = folder / "home"
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AIRFLOW", "LOGPOND", "PYTHON"))
    } | {"AIRFLOW_HOME": str(home), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    projects = {}
    for name in ("east", "north", "west"):
        projects[name] = flow_project(
            folder / name,
            airflow={"dag_prefix": f"{name}.", "retries": 0},
            dbt={"executable": str(machine / "dbt/bin/dbt")},
            landing_batch_size=1,
        )
        for number in range(3):
            lines = flow_lines("2024-03-01", 1, number, host=f"{name}.cn")
            deliver(projects[name], f"logs/{number}", lines)
        folders = home / "dags", home / "plugins"
        run(programs / "logpond", "-C", folder / name, "install-dags", *folders, env=env)

    run(programs / "airflow", "db", "migrate", env=env)
    form = json.dumps({"from_date": "2024-03-01"})
    run(programs / "airflow", "dags", "test", "north.logpond_daily", "--conf", form, env=env)
    return SimpleNamespace(home=home, env=env, projects=projects)


def test_a_day_is_published_in_the_right_one_of_several_projects(host):
    ranking = rows(host.projects["north"], "select dt, url, requests from marts.url_traffic")
    assert ranking == [("2024-03-01", "http://north.cn/", 3)]
    assert not host.projects["east"].has_catalog
    assert not host.projects["west"].has_catalog


def test_landing_fans_out_to_a_task_for_each_batch(host):
    with closing(sqlite3.connect(host.home / "airflow.db")) as db:
        tasks = db.execute(
            "select map_index, state from task_instance where task_id = 'land_batch'"
        )
        assert sorted(tasks) == [(number, "success") for number in range(3)]


def test_every_dag_loads_for_every_project_and_so_does_the_plugin(machine, host):
    report = (
        "import json; from airflow.dag_processing.dagbag import DagBag;"
        "from airflow.plugins_manager import get_plugin_info; bag = DagBag();"
        "plugins = [plugin['name'] for plugin in get_plugin_info()];"
        "print(json.dumps([bag.import_errors, list(bag.dags), plugins]))"
    )
    said = run(machine / "airflow/bin/python", "-Ic", report, env=host.env)
    errors, dag_ids, plugins = json.loads(said.splitlines()[-1])
    assert errors == {}
    shipped = [file.stem for file in (REPOSITORY / "dags").glob("*.py")]
    assert set(dag_ids) == {f"{name}.{dag}" for name in host.projects for dag in shipped}
    assert "logpond" in plugins
