import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from logpond.airflow.launch import airflow_environment
from logpond.pipeline.run import land
from logpond.pipeline.selection import awaits_marker
from logpond.storage import session
from logpond.storage.hdfs import HdfsFileSystem
from tests.services.hdfs_folders import WEBHDFS, hdfs_folder
from tests.services.needs import free_port
from tests.support import flow_lines, flow_project, logpond, make_project, rows

DAY = "2024-03-01"
CONNECTION = {"AIRFLOW_CONN_LAKE": "webhdfs://reader@127.0.0.1:9870"}

# Each sensor of the daily DAG, asked about a scheduled run for the day in its argument.
POKE = """
import json, sys
from datetime import datetime
from types import SimpleNamespace
from airflow.dag_processing.dagbag import DagBag
from airflow.providers.apache.hdfs.sensors.web_hdfs import WebHdfsSensor

dag, answers = DagBag().dags["logpond_daily"], {}
for sensor in dag.get_task("wait_until_ready").upstream_list:
    assert isinstance(sensor, WebHdfsSensor)
    answers[sensor.source] = [
        sensor.poke({"dag_run": SimpleNamespace(
            run_type="scheduled", data_interval_start=datetime.fromisoformat(day + " 00:00+08:00")
        )})
        for day in sys.argv[1:]
    ] + [sensor.filepath]
print(json.dumps(answers))
"""


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(session, "FIRST_PAUSE_SECONDS", 0)


@pytest.fixture
def hdfs():
    with hdfs_folder() as (client, _):
        yield client


def put(hdfs, name, lines, **options):
    hdfs.write(name, "".join(f"{line}\n" for line in lines).encode(), **options)


def problems(project):
    return land(project).landings[0].problems


def phones(project):
    return sorted(int(each[3:]) for (each,) in rows(project, "select subscriber from landed.http"))


@pytest.mark.parametrize(
    ("server", "remote"),
    [
        ("webhdfs://127.0.0.1:9870", {}),
        ("hdfs://127.0.0.1:8020", {}),
        ("hdfs://", {"webhdfs_url": WEBHDFS}),
    ],
)
def test_a_folder_lands_once_and_a_grown_file_adds_its_new_lines(hdfs, tmp_path, server, remote):
    put(hdfs, "2024-03-01/网关 1+%41.log", flow_lines(DAY, 100))
    put(hdfs, "2024-03-01/_hidden", flow_lines(DAY, 1, 900))
    put(hdfs, "2024-03-01/b._COPYING_", flow_lines(DAY, 1, 901))
    project = flow_project(tmp_path, {"path": server + hdfs.root, "remote": remote})

    assert problems(project) == []
    assert land(project).landings[0].files == []
    put(hdfs, "2024-03-01/网关 1+%41.log", flow_lines(DAY, 5, 100), append=True)
    assert problems(project) == []
    assert phones(project) == list(range(105))


def test_a_dropped_read_goes_on_where_it_stopped(hdfs, tmp_path, monkeypatch):
    """The name node redirects reads to the data node's own port, so no relay can stand between."""
    put(hdfs, "big", flow_lines(DAY, 10_000))
    read, offsets = HdfsFileSystem.read, []

    def one_piece_only(server, path, offset):
        offsets.append(offset)
        pieces = read(server, path, offset)
        yield next(pieces)
        if next(pieces, None):
            raise ConnectionError("reset")

    monkeypatch.setattr(HdfsFileSystem, "read", one_piece_only)
    project = flow_project(tmp_path, {"path": f"webhdfs://127.0.0.1{hdfs.root}"})
    assert problems(project) == []
    assert len(set(offsets)) > 2
    assert phones(project) == list(range(10_000))


def test_a_forbidden_file_is_named_and_the_others_land(hdfs, tmp_path):
    put(hdfs, "open", flow_lines(DAY, 1))
    put(hdfs, "private", flow_lines(DAY, 1, 1), permission="600")
    project = flow_project(tmp_path, {"path": f"webhdfs://reader@127.0.0.1{hdfs.root}"})
    (problem,) = problems(project)
    assert "/private cannot be read: Permission denied" in problem
    assert phones(project) == [0]


def test_a_missing_folder_and_a_server_that_is_down_are_told_apart(hdfs, tmp_path):
    missing = flow_project(tmp_path, {"path": f"webhdfs://127.0.0.1{hdfs.root}/lgos"})
    assert "/lgos does not exist" in problems(missing)[0]
    down = flow_project(tmp_path, {"path": f"webhdfs://127.0.0.1:{free_port()}/logs"})
    assert "cannot be reached" in problems(down)[0]


def test_the_second_name_node_is_used_when_the_first_is_down(hdfs, tmp_path):
    put(hdfs, "a", flow_lines(DAY, 2))
    remote = {"webhdfs_url": f"http://127.0.0.1:{free_port()};{WEBHDFS}"}
    project = flow_project(tmp_path, {"path": f"hdfs://{hdfs.root}", "remote": remote})
    assert problems(project) == []
    assert phones(project) == [0, 1]


def test_a_connection_gives_the_server_and_the_user(hdfs, tmp_path):
    put(hdfs, "a", flow_lines(DAY, 2))
    put(hdfs, "private", flow_lines(DAY, 1, 2), permission="600")
    source = {"path": f"hdfs://{hdfs.root}", "remote": {"connection": "lake"}}
    project = flow_project(tmp_path, source)
    said = logpond(tmp_path, "land", status=1, env=os.environ | CONNECTION)
    assert "user=reader" in said.stderr
    assert said.stdout == ""
    assert phones(project) == [0, 1]


def test_a_marker_is_looked_for_below_the_source_or_anywhere(hdfs, tmp_path):
    put(hdfs, "logs/20240301/_SUCCESS", [])
    for marker in ("%Y%m%d/_SUCCESS", f"{hdfs.root}/logs/%Y%m%d/_SUCCESS"):
        source = {"path": f"hdfs://127.0.0.1{hdfs.root}/logs", "marker": marker}
        project = flow_project(tmp_path, source)
        assert not awaits_marker(project, project.source("gw"), DAY)
        assert awaits_marker(project, project.source("gw"), "2024-03-02")


def test_the_sensor_waits_for_the_local_days_marker_but_not_for_ever(hdfs, tmp_path):
    today = datetime.now(UTC).date()
    marked, unmarked = today + timedelta(1), today + timedelta(2)
    put(hdfs, f"{marked}/_SUCCESS", [])
    shared = {"format": "operator_flow", "marker": "%Y-%m-%d/_SUCCESS"}
    sources = {
        "by_id": {"path": f"hdfs://{hdfs.root}", "remote": {"connection": "lake"}, **shared},
        "by_address": {"path": f"hdfs://127.0.0.1{hdfs.root}", **shared},
        "local": {"path": "logs", **shared},
    }
    project = make_project(tmp_path, timezone="Asia/Shanghai", sources=sources)
    script = [sys.executable, "-c", POKE, str(marked), str(unmarked), DAY]
    env = airflow_environment(project) | CONNECTION
    done = subprocess.run(script, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == {
        "by_id": [True, False, True, f"{hdfs.root}/{unmarked}/_SUCCESS"],
        "by_address": [True, False, True, ""],
    }
