import csv
import json

import pytest

from logpond.api.project import Project
from tests.support import deliver, flow_line, flow_project, logpond, rows

HOSTILE = "=cmd|[bold]\x1b[2J"


def test_a_new_project_runs_and_has_every_table_though_empty(tmp_path):
    logpond(tmp_path, "init", "new")
    assert (tmp_path / "new/expectations/sources.yml").exists()
    assert "already" in logpond(tmp_path, "init", "new", status=2).stderr
    logpond(tmp_path / "new", "run")
    project = Project(tmp_path / "new")
    for table in [*project.tables, "marts.url_traffic_monthly"]:
        assert rows(project, f"select * from {table}") == []
    assert [column[:2] for column in rows(project, "describe marts.crawl_queue")] == [
        ("dt", "VARCHAR"),
        ("url", "VARCHAR"),
        *((name, "BIGINT") for name in ("requests", "subscribers", "total_bytes", "traffic_rank")),
        ("is_head", "BOOLEAN"),
        ("served_subscribers", "BIGINT"),
    ]


def test_preview_status_and_a_dry_run_write_nothing(tmp_path):
    deliver(flow_project(tmp_path), "logs/a", [flow_line(), "junk"])
    before = sorted(tmp_path.rglob("*"))
    shown = logpond(tmp_path, "preview", "gw").stdout
    assert "http://a.cn/" in shown
    assert "expected 11 fields" in shown
    assert "1 new file" in logpond(tmp_path, "run", "--dry-run").stdout
    assert json.loads(logpond(tmp_path, "status", "--json").stdout) == {"days": []}
    assert sorted(tmp_path.rglob("*")) == before


def test_logged_text_stays_text_in_every_output(tmp_path):
    deliver(flow_project(tmp_path), "logs/a", [flow_line(), HOSTILE])
    logpond(tmp_path, "land")
    sql = "select line, line_no, timestamp '2024-03-01 01:02:03' as seen from landed.rejects"
    table, sheet, objects = (
        logpond(tmp_path, "sql", sql, "--format", style).stdout
        for style in ("table", "csv", "json")
    )
    assert r"=cmd|[bold]\x1b[2J" in table
    assert list(csv.reader(sheet.splitlines()))[1][:2] == [f"'{HOSTILE}", "2"]
    assert json.loads(objects) == [{"line": HOSTILE, "line_no": 2, "seen": "2024-03-01T01:02:03"}]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["run", "--date", "01/02/2024"], 2, "YYYY-MM-DD"),
        (["run", "--from", "2024-03-02", "--to", "2024-03-01"], 2, "Swap them"),
        (["run", "--from", "2024-03-02"], 2, "go together"),
        (["run", "--accept", " "], 2, "needs a reason"),
        (["land", "--redo", "gww"], 2, "Did you mean 'gw'"),
        (["sql", "from marts.url_trafic"], 2, "url_traffic"),
        (["demo", "."], 2, "not a demo"),
        (["run"], 1, "missing does not exist"),
    ],
)
def test_mistakes_get_a_message_and_a_status(tmp_path, arguments, status, message):
    flow_project(tmp_path, {"path": "missing"})
    done = logpond(tmp_path, *arguments, status=status)
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert done.stdout == ""
