"""Logpond in an Airflow that was installed first, with dbt in a third environment."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from tests.services import databases
from tests.services.file_servers import PASSWORD, ftp_server
from tests.services.needs import need_program
from tests.support import REPOSITORY, flow_lines, flow_project, make_project, rows

pytestmark = pytest.mark.xdist_group("own airflow")


def run(*command, env=None):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env)
    assert done.returncode == 0, (done.stdout + done.stderr)[-8000:]
    return done.stdout


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """The steps of docs/how-to/install-in-your-airflow.md, with the other tests' versions."""
    folder = tmp_path_factory.mktemp("machine")
    uv = need_program("uv", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))

    def install(name, *what):
        python = folder / name / "bin/python"
        pins = REPOSITORY / "constraints.txt"
        run(uv, "pip", "install", "--system-certs", "-p", python, "-c", pins, *what)

    for name in ("airflow", "dbt"):
        run(uv, "venv", "-p", sys.executable, folder / name)
    install("airflow", "apache-airflow")
    install("airflow", "--no-deps", REPOSITORY)
    for name in ("airflow", "dbt"):
        listing = "logpond.airflow.requirements", name, "--extra", "postgres"
        wanted = run(folder / "airflow/bin/python", "-Im", *listing)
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
def gateway(tmp_path_factory):
    """An FTP server with three files, as Airflow's URI for a connection to it."""
    served = tmp_path_factory.mktemp("served")
    for number, line in enumerate(flow_lines("2024-03-01", 3, host="north.cn")):
        (served / f"{number}.log").write_text(f"{line}\n")
    with ftp_server(served) as port:
        yield f"ftp://gateway:{quote(PASSWORD)}@127.0.0.1:{port}"


@pytest.fixture(scope="module")
def host(machine, gateway, tmp_path_factory):
    """An Airflow with three projects in it, after one run of the middle one's daily DAG."""
    folder, programs = tmp_path_factory.mktemp("host"), machine / "airflow/bin"
    home = folder / "home"
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AIRFLOW", "LOGPOND", "PYTHON"))
    } | {"AIRFLOW_HOME": str(home), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    projects = {
        "east": flow_project(folder / "east", airflow={"dag_prefix": "east."}),
        "north": flow_project(
            folder / "north",
            {"path": "ftp:///", "remote": {"connection": "gateway", "quiet": "0s"}},
            airflow={"dag_prefix": "north.", "retries": 0},
            dbt={"executable": str(machine / "dbt/bin/dbt")},
            catalog=databases.postgres_database(),
            landing_batch_size=1,
        ),
        "west": flow_project(folder / "west", airflow={"dag_prefix": "west."}),
    }
    for project in projects.values():
        folders = home / "dags", home / "plugins"
        run(programs / "logpond", "-C", project.root, "install-dags", *folders, env=env)

    form = json.dumps({"from_date": "2024-03-01"})
    for arguments in (
        ["db", "migrate"],
        ["connections", "add", "gateway", "--conn-uri", gateway],
        ["dags", "test", "north.logpond_daily", "--conf", form],
    ):
        said = run(programs / "airflow", *arguments, env=env)
    return SimpleNamespace(home=home, env=env, projects=projects, task_logs=said)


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
    shipped.remove("logpond_corrections")
    shipped += ["logpond_compare", "logpond_rollback", "logpond_withdraw"]
    assert set(dag_ids) == {f"{name}.{dag}" for name in host.projects for dag in shipped}
    assert "logpond" in plugins


def test_no_password_reaches_the_tasks_logs(host):
    assert "land_batch" in host.task_logs
    assert PASSWORD not in host.task_logs
    assert databases.PASSWORD not in host.task_logs


def test_the_command_finds_connections_in_the_hosts_database(machine, host, tmp_path):
    source = {"format": "operator_flow", "path": "ftp:///"}
    sources = {name: source | {"remote": {"connection": name}} for name in ("gateway", "absent")}
    project = make_project(tmp_path, sources=sources)
    command = [machine / "airflow/bin/logpond", "-C", tmp_path, "land"]
    done = subprocess.run(command, env=host.env, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "no connection 'absent'" in done.stderr
    assert rows(project, "select source, count(*) from landed.http group by source") == [
        ("gateway", 3)
    ]
