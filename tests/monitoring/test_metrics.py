"""The metrics' values. `promtool` judges their form in `tests/services`."""

import math

from prometheus_client.parser import text_string_to_metric_families

from logpond.api.pond import Pond
from logpond.catalog.attempts import Attempt
from logpond.catalog.database import put
from logpond.catalog.schema import attempts
from logpond.monitoring.metrics import render_metrics
from tests.monitoring.ageing import age
from tests.services.needs import free_port
from tests.support import deliver, flow_lines, flow_project, logpond, make_project, resettled


def values(text):
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    return {(s.name.removeprefix("logpond_"), *sorted(s.labels.values())): s.value for s in samples}


def test_a_silent_source_its_rejects_and_a_crashed_build(tmp_path):
    project = flow_project(tmp_path, {"expect_every": "15m"})
    deliver(project, "logs/a", [*flow_lines("2024-03-01", 3), "junk"])
    Pond(tmp_path).land()
    age(project)
    with project.catalog.write() as db:
        put(
            db, attempts, [Attempt(dataset="http", dt="2024-03-01", build=1, started_at=0).stored()]
        )
    file = tmp_path / "collector/logpond.prom"
    assert logpond(tmp_path, "metrics", "--output", file).stdout == ""
    assert list(file.parent.iterdir()) == [file]
    assert file.stat().st_mode & 0o777 == 0o644
    expected = {
        ("source_silent", "gw"): 1,
        ("source_expect_every_seconds", "gw"): 900,
        ("source_newest_event_timestamp_seconds", "gw"): 1709294400,
        ("source_lines", "gw", "landed"): 3,
        ("source_lines", "gw", "rejected"): 1,
        ("source_recent_lines", "gw", "rejected"): 0,
        ("dataset_partitions", "http", "stale"): 1,
        ("dataset_partitions", "failed", "http"): 0,
        ("dataset_crashed_rebuilds", "http"): 1,
    }
    assert values(file.read_text()).items() >= expected.items()


def test_the_demos_builds_and_an_export_that_is_behind(demo_copy):
    exports = {
        "bi": {"url": "sqlite:///other.db", "tables": "host_traffic"},
        "wrong": {"url": "sqlite:///other.db", "tables": "nothing"},
    }
    found = values(render_metrics(resettled(demo_copy, exports=exports)))
    assert (
        found["dataset_partitions", "http", "published"] == found["export_pending_partitions", "bi"]
    )
    assert found["last_build_duration_seconds", "http"] > 0
    assert found["export_lag_seconds", "bi"] > 0
    assert (found["export_up", "bi"], found["export_up", "wrong"]) == (1, 0)
    assert math.isnan(found["export_lag_seconds", "wrong"])


def test_a_broker_that_is_down_has_no_lag_of_zero(tmp_path, monkeypatch):
    monkeypatch.setattr("logpond.landing.kafka.status.PATIENCE_SECONDS", 0)
    topic = {"format": "operator_flow", "path": f"kafka://127.0.0.1:{free_port()}/flow"}
    project = make_project(tmp_path, sources={"live": topic})
    found = values(render_metrics(project))
    assert found["stream_up", "live"] == 0
    assert math.isnan(found["stream_landing_lag_messages", "live"])
    assert not project.has_catalog
