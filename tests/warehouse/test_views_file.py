"""The DuckDB file that `logpond connect` writes for other programs."""

import json
import shutil
from datetime import UTC, datetime

import duckdb
import pytest

from logpond.api.project import Project
from logpond.catalog.days import load_days, save_days
from logpond.maintenance.compaction import compact
from logpond.maintenance.retention import expire
from logpond.pipeline.run import land
from tests.privacy.test_access import GROUPS
from tests.privacy.test_erasure import erase
from tests.support import deliver, flow_lines, flow_project, logpond, make_project, resettled

FIRST, SECOND = "2024-03-01", "2024-03-02"
DAYS = "select dt, count(*) from landed.http group by dt order by dt"


def connected(project):
    return project.engine.connection_details()["File"]


def read(file, sql):
    """As a program that has just opened the file, whoever else holds it open."""
    with duckdb.connect() as db:
        db.execute(f"attach '{file}' as pond (read_only); use pond")
        return db.execute(sql).fetchall()


def test_an_open_file_follows_landing_compaction_and_erasure(tmp_path):
    project = flow_project(tmp_path / "region=north [1]", keep_replaced="0s")
    deliver(project, "logs/0", flow_lines(FIRST, 2))
    land(project)
    file = json.loads(logpond(project.root, "connect", "--json").stdout)["File"]
    with duckdb.connect(file, read_only=True) as held:
        for n in range(5):
            deliver(project, f"logs/b{n}", flow_lines(SECOND, 1, first=n))
            land(project)
        assert held.execute(DAYS).fetchall() == [(FIRST, 2), (SECOND, 5)]
        assert compact(project, datetime(2024, 4, 1, tzinfo=UTC))
        assert held.execute(DAYS).fetchall() == [(FIRST, 2), (SECOND, 5)]
        erase(project, "13700000001")
        assert held.execute(DAYS).fetchall() == [(FIRST, 1), (SECOND, 4)]
        assert held.execute("select distinct region from landed.http").fetchall() == [(None,)]


def test_a_table_gains_its_first_day_and_loses_its_last(tmp_path):
    project = flow_project(tmp_path, retention={"landed.rejects": "1d"}, keep_replaced="0s")
    file, rejects = connected(project), "select line from landed.rejects"
    assert read(file, rejects) == []
    deliver(project, "logs/a", [*flow_lines(FIRST, 2), "torn"])
    with duckdb.connect(file, read_only=True) as held:
        land(project)
        assert held.execute("select count(*) from marts.call_intimacy").fetchall() == [(0,)]
    assert read(file, rejects) == [("torn",)]
    with project.catalog.write() as db:
        save_days(db, [day.changed(sealed=True) for day in load_days(db).values()])
    expire(project, datetime(2024, 4, 1, tzinfo=UTC))
    assert read(file, rejects) == []


def test_a_column_that_only_newer_days_have_is_shown(tmp_path):
    def landed_with(day, *columns):
        fields = {name: name for name in ("event_time", *columns)}
        project = make_project(
            tmp_path,
            datasets={"sale": {"columns": {name: {} for name in columns}}},
            formats={"till": {"dataset": "sale", "kind": "json", "fields": fields}},
            sources={"till": {"format": "till", "path": "logs"}},
        )
        line = {"event_time": f"{day} 12:00:00", "shop": "harbour", "method": "card"}
        deliver(project, f"logs/{day}", [json.dumps(line)])
        land(project)
        return project

    file = connected(landed_with(FIRST, "shop"))
    landed_with(SECOND, "shop", "method")
    found = read(file, "select dt, shop, method from landed.sale order by dt")
    assert found == [(FIRST, "harbour", None), (SECOND, "harbour", "card")]


def test_a_copied_project_reads_its_own_files_in_a_format_that_duckdb_1_opens(tmp_path):
    project = flow_project(tmp_path / "old")
    deliver(project, "logs/a", flow_lines(FIRST, 2))
    land(project)
    assert not list(project.root.glob("warehouse/*.duckdb"))
    connected(project)
    land(Project(shutil.move(project.root, tmp_path / "new")))
    file = tmp_path / "new/warehouse/logpond.duckdb"
    assert read(file, DAYS) == [(FIRST, 2)]
    # DuckDB 1.0 and 1.1 read no other number here.
    assert file.read_bytes()[8:20] == b"DUCK" + (64).to_bytes(8, "little")


def test_a_damaged_file_does_not_stop_a_landing(tmp_path, caplog):
    project = flow_project(tmp_path)
    deliver(project, "logs/a", flow_lines(FIRST, 2))
    land(project)
    file, [data] = connected(project), tmp_path.glob("warehouse/landed/http/*/*.parquet")
    whole = data.read_bytes()
    data.write_text("damaged")
    deliver(project, "logs/b", [*flow_lines(SECOND, 1), "torn"])
    assert land(project).ok
    assert "logpond.duckdb is not up to date" in caplog.text
    data.write_bytes(whole)
    land(project)
    assert read(file, "select line from landed.rejects") == [("torn",)]


@pytest.mark.skipif(not GROUPS, reason="this account has only one group")
def test_the_file_is_open_to_whoever_may_read_the_warehouse(tmp_path):
    project, file = flow_project(tmp_path), tmp_path / "warehouse/logpond.duckdb"
    connected(project)
    assert file.stat().st_mode & 0o777 == 0o600
    land(resettled(project, privacy={"group": GROUPS[0].gr_name}))
    assert (file.stat().st_mode & 0o777, file.stat().st_gid) == (0o640, GROUPS[0].gr_gid)
