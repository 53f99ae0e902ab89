import json
import subprocess
import sys
from itertools import pairwise

import pytest
from sqlalchemy import make_url

from logpond.airflow.launch import airflow_environment
from tests.support import built_once, flow_project, write_files

DESCRIBE = """
import json, sys
from datetime import datetime
from airflow.dag_processing.dagbag import DagBag
from airflow.plugins_manager import get_plugin_info
from logpond.airflow.macros import day_state, local_day

bag = DagBag()
json.dump({
    "errors": bag.import_errors,
    "plugins": {plugin["name"]: plugin["macros"] for plugin in get_plugin_info()},
    "macros": [local_day(datetime.fromisoformat("2024-02-29 16:00Z")), day_state("2024-03-01")],
    "patience": bag.dags["logpond_daily"].get_task("wait_until_ready").timeout,
    "schedules": {
        dag_id: [dag.schedule, dag.timezone.name]
        for dag_id, dag in bag.dags.items() if "collect_" in dag_id
    },
    "dags": {
        dag_id: {
            t.task_id: [t.retries, bool(t.execution_timeout), sorted(t.upstream_task_ids)]
            for t in dag.tasks
        }
        for dag_id, dag in bag.dags.items()
    },
}, open(sys.argv[1], "w"))
"""


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    def load(folder):
        exports = {"bi": {"url": "sqlite:///bi.db", "rules": True}}
        project = flow_project(
            folder, timezone="Asia/Shanghai", exports=exports, crawl={"enabled": True}
        )
        daily = "{start_urls: 'http://a.example/', schedule: 0 6 * * *, fields: {a: //h1}}"
        write_files(folder, {"templates/films.yml": daily, "templates/broken.yml": "schedule: ["})
        script = [sys.executable, "-c", DESCRIBE, folder / "loaded.json"]
        subprocess.run(script, env=airflow_environment(project), check=True)

    return json.loads((built_once(tmp_path_factory, "dags", load) / "loaded.json").read_text())


def test_the_dags_and_the_plugin_load(loaded):
    assert loaded["errors"] == {}
    assert {"logpond_daily", "logpond_catch_up"} <= loaded["dags"].keys()
    assert len(loaded["plugins"]["logpond"]) == 2
    assert loaded["macros"] == ["2024-03-01", None]


@pytest.mark.parametrize("dag_id", ["logpond_daily", "logpond_catch_up"])
def test_the_steps_are_separate_tasks_in_order(loaded, dag_id):
    steps = ["land", "add_partitions", "plan_builds", "dbt_build", "validate", "publish"]
    for before, after in pairwise([*steps, "build_derived", "send_exports", "finish"]):
        assert before in loaded["dags"][dag_id][after][2]


def test_a_scheduled_template_has_a_dag_on_the_warehouses_clock(loaded):
    assert loaded["schedules"] == {"logpond_collect_films": ["0 6 * * *", "Asia/Shanghai"]}


def test_the_wait_for_a_day_is_not_cut_short_by_airflows_default_of_a_week(loaded):
    assert loaded["patience"] > 365 * 24 * 3600


def test_airflows_database_is_in_the_project_whatever_its_name(tmp_path):
    project = flow_project(tmp_path / "why? 100%25")
    url = make_url(airflow_environment(project)["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"])
    assert url.database == str(project.state_dir / "airflow" / "airflow.db")


def test_every_task_has_retries_and_a_timeout(loaded):
    tasks = [task for dag in loaded["dags"].values() for task in dag.values()]
    assert all(retries and has_timeout for retries, has_timeout, _ in tasks)
