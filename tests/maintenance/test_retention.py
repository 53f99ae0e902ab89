from datetime import UTC, datetime

import pytest

from logpond.base.errors import SettingsError
from logpond.catalog.checks import CheckResult, load_results, save_results
from logpond.catalog.rules import Rule
from logpond.knowledge.coverage import days_to_relabel
from logpond.knowledge.rule_base import save_rules
from logpond.maintenance.retention import expire, retention_by_table
from logpond.pipeline.run import land, run
from logpond.pipeline.selection import due_days, named_days
from logpond.privacy.request import forget
from tests.support import (
    deliver,
    flow_lines,
    flow_project,
    logpond,
    make_project,
    marts,
    query,
    resettled,
    rows,
)

# Two days after 2 March ended in Shanghai.
NOW = datetime(2024, 3, 4, 16, tzinfo=UTC)
EXPIRED = ["2024-03-01", "2024-03-02"]
RETENTION = {"landed.*": "2d", "landed.dns": "30d", "marts.http_enriched": "2d"}


def days_in(project, table):
    return [dt for (dt,) in rows(project, f"select distinct dt from {table} order by dt")]


@pytest.fixture
def sealed(demo_copy):
    project = resettled(demo_copy, retention=RETENTION, keep_replaced="0s")
    expire(project, NOW)
    return project


def test_rows_expire_and_summaries_stay(demo, sealed):
    week = days_in(demo, "landed.http")
    for table in ("landed.http", "landed.call", "marts.http_enriched"):
        assert days_in(sealed, table) == week[2:]
        folder = sealed.root / "warehouse/_versions" / table.replace(".", "/")
        assert not list(folder.glob("dt=2024-03-0[12]/*"))
    assert days_in(sealed, "landed.dns") == week
    changed = ("marts.http_enriched", "marts.day_status")
    assert marts(sealed, changed) == marts(demo, changed)
    status = "select dt, state from marts.day_status where dataset = 'http' and sealed order by dt"
    assert rows(sealed, status) == [(dt, "published") for dt in EXPIRED]


def test_the_commands_say_that_a_day_is_sealed(sealed):
    assert "landed rows have expired: 2024-03-01" in logpond(sealed.root, "status").stderr
    said = logpond(sealed.root, "run", "--date", EXPIRED[0]).stderr
    assert "Not rebuilt, because their landed rows have expired" in said
    assert "No logs" not in said


def test_neither_a_late_line_nor_naming_it_rebuilds_a_sealed_day(sealed):
    audit = "from marts.load_audit where source = 'calls' and dt = '2024-03-01'"
    (before,) = query(sealed, audit)
    late = deliver(sealed, "logs/calls/late", "111,222,20240301120000,60\n111,222,2024030112")
    assert land(sealed).ok
    late.write_text(late.read_text() + "0500,7\n")
    assert land(sealed).ok

    assert due_days(sealed, all_failed=True) == []
    assert {dataset for dataset, _ in named_days(sealed, EXPIRED)} == {"dns"}
    assert days_in(sealed, "landed.call")[0] > EXPIRED[-1]
    assert not set(EXPIRED) & set(days_in(sealed, "landed.rejects"))
    assert query(sealed, audit) == [
        before | {"records_read": before["records_read"] + 2, "erased": 2}
    ]


def test_new_rules_relabel_only_the_days_that_are_not_sealed(sealed):
    save_rules(sealed.catalog, [Rule("new.example", "news")])
    assert sorted(dt for _, dt in days_to_relabel(sealed)) == days_in(sealed, "landed.http")


def test_rows_that_a_check_quoted_expire_with_their_day(demo_copy):
    project = resettled(demo_copy, retention=RETENTION)
    quotes = [
        CheckResult(build=99, dataset=name, dt=dt, name="a", outcome="warned", observed="phone=1")
        for name, dt in (("http", EXPIRED[0]), ("http", "2024-03-03"), ("dns", EXPIRED[0]))
    ]
    with project.catalog.write() as db:
        save_results(db, 99, quotes)
    expire(project, NOW)
    with project.catalog.read() as db:
        seen = [result.observed for result in load_results(db, [99])]
    assert seen == ["(expired)", "phone=1", "phone=1"]


def test_a_person_is_erased_from_a_sealed_days_summaries(demo_copy):
    project = resettled(demo_copy, retention={"landed.*": "1d"})
    expire(project, datetime.now(UTC))
    before = rows(project, "from marts.subscriber_traffic order by all")
    assert forget(project, before[0][1])
    others = [row for row in before if row[1] != before[0][1]]
    assert rows(project, "from marts.subscriber_traffic order by all") == others
    said = logpond(project.root, "forget", before[0][1]).stderr
    assert "erased before" in said
    assert "expired on 7 days from 2024-03-01 to 2024-03-07, so source files" in said


def test_a_day_keeps_its_rows_until_it_is_built(tmp_path):
    project = flow_project(tmp_path, retention={"landed.*": "1d"})
    deliver(project, "logs/a", [*flow_lines("2024-03-01", 2), "torn"])
    land(project)
    expiry = expire(project, NOW)
    assert (expiry.partitions, expiry.sealed, expiry.postponed) == ([], [], {"2024-03-01"})


def test_a_day_whose_rejects_have_expired_still_adds_up(tmp_path):
    sources = {"calls": {"format": "call_record", "path": "logs"}}
    project = make_project(tmp_path, sources=sources, retention={"landed.rejects": "1d"})
    file = deliver(
        project, "logs/a", "111,222,20240301120000,60\ntorn\n111,222,20240301130000,6\n111"
    )
    assert run(project).ok
    expire(project, NOW)
    file.write_text(file.read_text() + ",222,20240301140000,9\n")
    assert run(project).ok
    counts = "select records_read, rows_landed, rejected, erased from marts.load_audit"
    assert rows(project, counts) == [(4, 3, 0, 1)]


def test_by_hand_it_is_a_dry_run_until_yes(demo_copy):
    project = resettled(demo_copy, retention={"landed.search": "90d"})
    assert "landed.search" in logpond(project.root, "maintain").stdout
    assert len(days_in(project, "landed.search")) == 7
    logpond(project.root, "maintain", "--yes")
    assert days_in(project, "landed.search") == []


def test_maintenance_by_hand_sends_what_an_export_is_still_owed(demo_copy):
    target = {"url": "sqlite:///later/bi.db", "tables": ["search_criteria"]}
    project = resettled(demo_copy, exports={"bi": target})
    logpond(project.root, "maintain", "--yes", status=1)
    (project.root / "later").mkdir()
    logpond(project.root, "maintain", "--yes")
    assert (project.root / "later/bi.db").exists()


@pytest.mark.parametrize(
    ("retention", "message"),
    [
        ({"landed.htp": "9d"}, "Did you mean 'landed.http'"),
        ({"marts.load_audit": "9d"}, "no table whose days can expire"),
        ({"landed.http": "90m"}, "1 day"),
        ({"landed.http": 90}, "not a length of time"),
    ],
)
def test_a_wrong_retention_is_refused(tmp_path, retention, message):
    with pytest.raises(SettingsError, match=message):
        retention_by_table(flow_project(tmp_path, retention=retention))
