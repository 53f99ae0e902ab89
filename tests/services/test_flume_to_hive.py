"""The whole way: Flume tails logs into HDFS, the DAG takes them to Hive, and PyHive reads them."""

import getpass
import json
import os
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

import services
from tests.apache_sample import HOST, RANKING, apache_log, expected_ranking
from tests.services.airflow_server import wait_for
from tests.services.cluster import analyst, hdfs, own_place
from tests.support import logpond, make_project

pytestmark = pytest.mark.xdist_group("cluster")

FILE_TYPES = {"plain": "DataStream", "packed": "SequenceFile"}


def agent(folder, name, target):
    """The shipped configuration, less its Kafka half."""
    properties = {
        "logpond.channels": "for-hdfs",
        "logpond.sources.tail.channels": "for-hdfs",
        "logpond.sinks": "hdfs",
        "logpond.sinks.hdfs.hdfs.fileType": FILE_TYPES[name],
        "logpond.sinks.hdfs.hdfs.rollCount": "1000",
    }
    env = {
        "FLUME_LOG_FILES": str(folder / f"{name}.log"),
        "FLUME_STATE_DIR": str(folder / name),
        "FLUME_HDFS_DIR": f"{services.HDFS_URL}{target}/{name}",
    }
    return services.flume_agent(properties=properties, env=env, instance=f"to-hive-{name}")


def closed_files(folder):
    found = hdfs().walk(folder) if hdfs().status(folder, strict=False) else ()
    return [f"{at}/{name}" for at, _, names in found for name in names if name[-4:] != ".tmp"]


@pytest.fixture(scope="module")
def flow(ports, tmp_path_factory):
    lines = apache_log().splitlines(keepends=True)
    halves = {"plain": lines[::2], "packed": lines[1::2]}
    folder = tmp_path_factory.mktemp("flume")
    with own_place(ports["hive"]) as place:
        arrivals = f"{place['location']}/flume"
        with ExitStack() as agents:
            for name, half in halves.items():
                agents.enter_context(agent(folder, name, arrivals))
                # The line that follows the last makes Flume close the fifth file. It is blank.
                (folder / f"{name}.log").write_text("".join(half) + "\n")
            wait_for(lambda: len(closed_files(arrivals)) >= 10, "Flume to write every line")

        source = {"format": "combined", "host": HOST, "raw_table": True}
        logins = {"connection": "warehouse", "webhdfs_connection": "name_node"}
        make_project(
            folder / "project",
            engine="hive",
            # Only the connection knows the right port.
            hive=place | logins | {"port": ports["spark"], "queue": "logs"},
            airflow={"retries": 0},
            sources={
                name: source | {"path": f"webhdfs://127.0.0.1:9870{arrivals}/{name}"}
                for name in halves
            },
        )
        user = getpass.getuser()
        env = os.environ | {
            "AIRFLOW_CONN_WAREHOUSE": f"hiveserver2://{user}@127.0.0.1:{ports['hive']}",
            "AIRFLOW_CONN_NAME_NODE": f"webhdfs://{user}@127.0.0.1:9870",
        }
        form = json.dumps({"from_date": "2015-05-17", "to_date": "2015-05-20"})
        for arguments in (("db", "migrate"), ("dags", "test", "logpond_daily", "--conf", form)):
            logpond(folder / "project", "airflow", *arguments, env=env)
        with analyst(ports["hive"]) as ask:
            yield SimpleNamespace(ask=ask, halves=halves, arrivals=arrivals, **place["databases"])


def test_a_plain_client_reads_the_right_ranking(flow):
    assert sorted(flow.ask(RANKING.replace("marts", flow.marts))) == expected_ranking("UTC")


@pytest.mark.parametrize("name", FILE_TYPES)
def test_a_raw_table_shows_flumes_own_files_in_place(flow, name):
    files = closed_files(f"{flow.arrivals}/{name}")
    with hdfs().read(files[0], length=3) as start:
        assert (start.read() == b"SEQ") == (FILE_TYPES[name] == "SequenceFile")
    found = flow.ask(f"select dt, line from {flow.raw}.{name} where line <> ''")
    assert sorted(f"{line}\n" for _, line in found) == sorted(flow.halves[name])
    assert {dt for dt, _ in found} <= {file.split("/")[-2] for file in files}
