"""Prometheus' own `promtool` judges the metrics and the alert rules."""

import re
import subprocess

import pytest
import yaml

from logpond.monitoring.metrics import alert_rules, render_metrics
from tests.services.needs import free_port, need_program
from tests.support import logpond, resettled

DAY = 24 * 60
# For each alert: the series that set it off after a day, and then some that must not.
CASES = {
    "MetricsMissing": ({"other": 1}, {"metrics_timestamp_seconds": 1}),
    "MetricsOld": ({"metrics_timestamp_seconds": 0}, {"metrics_timestamp_seconds": "0+60"}),
    "SourceSilent": ({"source_silent": 1}, {"source_silent": 0}),
    "ManyRejects": tuple(
        {
            'source_recent_lines{outcome="rejected"}': rejected,
            'source_recent_lines{outcome="landed"}': 1000,
        }
        for rejected in (30, 15)
    ),
    "DaysFailed": (
        {'dataset_partitions{state="failed"}': 1},
        {'dataset_partitions{state="sealed"}': 1},
    ),
    "RebuildCrashed": ({"dataset_crashed_rebuilds": 1}, {"dataset_crashed_rebuilds": 0}),
    "DaysNotBuilt": (
        {'dataset_partitions{state="stale"}': 2},
        {'dataset_partitions{state="stale"}': 1},
    ),
    "BuildSlow": ({"last_build_duration_seconds": 4000}, {"last_build_duration_seconds": 60}),
    "ExportBehind": (
        {"export_lag_seconds": 0, "export_up": 0},
        {"export_lag_seconds": 60, "export_up": 1},
    ),
    "BrokerDown": ({"stream_up": 0}, {"stream_up": 1}),
    "StreamBehind": ({"stream_landing_lag_messages": 2000000}, {"stream_landing_lag_messages": 9}),
    "MessagesLost": (
        {"stream_lost_messages": "0+1", "stream_up": 1},
        {"stream_lost_messages": 5, "stream_up": 1},
    ),
}


def promtool(*arguments, text=None):
    command = [need_program("promtool"), *arguments]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def rules(tmp_path):
    logpond(tmp_path, "metrics", "--rules", "-o", tmp_path / "rules.yml")
    return tmp_path / "rules.yml"


def test_the_metrics_are_well_formed_and_have_all_that_the_rules_read(demo_copy, monkeypatch):
    monkeypatch.setattr("logpond.landing.kafka.status.PATIENCE_SECONDS", 0)
    topic = {"format": "operator_flow", "path": f"kafka://127.0.0.1:{free_port()}/flow"}
    sources = yaml.safe_load((demo_copy.root / "logpond.yml").read_text())["sources"]
    project = resettled(
        demo_copy,
        sources=sources | {"live": topic | {"expect_every": "15m"}},
        exports={"bi": {"url": "sqlite:///other.db", "tables": "host_traffic"}},
    )
    text = render_metrics(project)
    promtool("check", "metrics", text=text)
    names = re.compile(r"logpond_\w+")
    assert set(names.findall(alert_rules())) <= set(names.findall(text))


def test_each_rule_fires_on_its_trouble_and_only_then(rules):
    promtool("check", "rules", rules)
    assert re.findall(r"alert: Logpond(\w+)", alert_rules()) == list(CASES)
    tests = [
        {
            "interval": "1m",
            "input_series": [
                {"series": f"logpond_{name}", "values": f"{value}x{DAY}"}
                for name, value in series.items()
            ],
            "promql_expr_test": [
                {
                    "expr": f'count(ALERTS{{alertname="Logpond{alert}", alertstate="firing"}})',
                    "eval_time": f"{DAY}m",
                    "exp_samples": [{"labels": "{}", "value": 1}] if fires else [],
                }
            ],
        }
        for alert, pair in CASES.items()
        for series, fires in zip(pair, (True, False), strict=True)
    ]
    cases = rules.with_name("cases.yml")
    plan = {"rule_files": [rules.name], "evaluation_interval": "15m", "tests": tests}
    cases.write_text(yaml.safe_dump(plan))
    promtool("test", "rules", cases)
