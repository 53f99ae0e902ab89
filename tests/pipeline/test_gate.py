"""Promises 1, 3 and 4, on one project whose days each meet a different fate."""

import shutil

import polars as pl
import pytest

from logpond.api.project import Project
from logpond.pipeline.run import land, run
from logpond.pipeline.selection import due_days
from logpond.pipeline.status import day_statuses
from tests.support import access_line, built_once, deliver, flow_lines, flow_project, logpond, rows

pytestmark = pytest.mark.xdist_group("gate")

QUIET, LATE, DIRTY, TAMPERED, FEW_BAD, OWN_CHECK, EMPTIED, SURGE = DAYS = [
    f"2024-03-0{n}" for n in range(1, 9)
]
UNREADABLE = "2024-02-01"

OWN_SUITE = """
checks:
  - name: at_most_one_host
    table: host_traffic
    type: expect_table_row_count_to_be_between
    kwargs: {max_value: 1}
"""


def build(folder):
    project = flow_project(folder)
    deliver(project, "expectations/ours.yml", OWN_SUITE)
    for day in DAYS:
        deliver(project, f"logs/{day}", flow_lines(day, 20))
    assert run(project).ok

    deliver(project, "logs/2024-06-30/late", flow_lines(LATE, 5, first=15))
    deliver(project, "logs/2024-06-30/late-and-new", flow_lines(LATE, 5, first=20))
    deliver(project, "logs/dirty", flow_lines(DIRTY, 1, first=20) + ["junk"] * 10)
    deliver(project, "logs/few", flow_lines(FEW_BAD, 1, first=20) + ["junk"] * 9)
    deliver(project, "logs/host", flow_lines(OWN_CHECK, 1, host="b.cn"))
    deliver(project, "logs/surge", flow_lines(SURGE, 100, first=20))
    deliver(project, f"logs/{UNREADABLE}", [access_line()])
    deliver(project, "logs/more", flow_lines(TAMPERED, 1, first=20))
    land(project)
    for file in folder.glob(f"warehouse/landed/http/dt={TAMPERED}/*.parquet"):
        pl.read_parquet(file, hive_partitioning=False).head(19).write_parquet(file)
    folder.with_suffix(".err").write_text(logpond(folder, "run", status=1).stderr)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(built_once(tmp_path_factory, "gate", build))


def status(project, day):
    return day_statuses(project, [day])[0]


def published_requests(project, day):
    return rows(project, f"select sum(requests) from marts.url_traffic where dt = '{day}'")[0][0]


def test_a_late_file_rebuilds_only_its_day_and_replayed_lines_count_once(project):
    assert [status(project, day)["datasets"][0]["build"] for day in (QUIET, LATE)] == [1, 2]
    audit = rows(project, f"from marts.load_audit where dt = '{LATE}'")
    assert audit == [(LATE, "gw", 30, 30, 0, 0, 0, 5, 25, 0)]
    assert published_requests(project, LATE) == 25


@pytest.mark.parametrize(
    ("day", "check", "requests"),
    [
        (DIRTY, "too_many_rejects", 20),
        (TAMPERED, "records_add_up", 20),
        (OWN_CHECK, "at_most_one_host", 20),
        (UNREADABLE, "too_many_rejects", None),
    ],
)
def test_a_failed_day_keeps_its_last_good_version(project, day, check, requests):
    assert status(project, day)["failed_checks"] == [check]
    assert published_requests(project, day) == requests
    seen = rows(project, f"select state, failed_checks from marts.day_status where dt = '{day}'")
    assert seen == [("failed", check)]
    assert f"{day} http: {check} failed" in project.root.with_suffix(".err").read_text()


def test_warnings_do_not_stop_a_day(project):
    seen = [
        (status(project, day)["state"], status(project, day)["warnings"])
        for day in (FEW_BAD, SURGE)
    ]
    assert seen == [("published", ["many_rejects"]), ("published", ["unusual_volume"])]
    assert "file_without_records" in status(project, UNREADABLE)["warnings"]


def test_status_says_what_was_expected_and_seen(project):
    (line,) = (
        line
        for line in logpond(project.root, "status").stdout.splitlines()
        if line.startswith(DIRTY) and "too_many_rejects" in line
    )
    assert "At most 2%" in line
    assert "rejected 10, records_read 31" in line


def test_a_day_of_mostly_rejects_names_the_format_that_reads_them(project):
    said = project.root.with_suffix(".err").read_text().splitlines()
    (line,) = (line for line in said if "`format: combined`" in line)
    assert UNREADABLE in line
    assert "logpond land --redo gw" in line


def test_a_failed_day_waits_for_its_input_or_settings_to_change(project, tmp_path):
    copy = Project(shutil.copytree(project.root, tmp_path / "copy", symlinks=True))
    assert due_days(copy) == []
    deliver(copy, "logs/again", flow_lines(DIRTY, 1, first=99))
    land(copy)
    assert [day.dt for day in due_days(copy)] == [DIRTY]
    (copy.root / "expectations/ours.yml").unlink()
    assert [day.dt for day in due_days(copy)] == [UNREADABLE, DIRTY, TAMPERED, OWN_CHECK]


def test_accept_waives_every_check_but_the_sums(project, tmp_path):
    copy = Project(shutil.copytree(project.root, tmp_path / "copy", symlinks=True))
    (report,) = run(copy, accept="a known outage").builds
    assert report.failed == [("http", TAMPERED)]
    assert published_requests(copy, DIRTY) == 21
    seen = rows(copy, f"select state, accepted from marts.day_status where dt = '{DIRTY}'")
    assert seen == [("published", "a known outage")]


def test_a_day_that_lost_its_rows_is_replaced_and_a_required_one_fails(project, tmp_path):
    shutil.copytree(project.root, tmp_path / "copy", symlinks=True)
    source = {"exclude": EMPTIED, "required": True, "since": "2024-04-01"}
    copy = flow_project(tmp_path / "copy", source)
    land(copy, redo=True)
    (report,) = run(copy, [EMPTIED, TAMPERED, "2024-03-31", "2024-04-01"]).builds
    assert report.published == [("http", TAMPERED), ("http", EMPTIED)]
    assert published_requests(copy, EMPTIED) is None
    assert not (copy.root / f"warehouse/marts/url_traffic/dt={EMPTIED}").exists()
    assert day_statuses(copy, ["2024-03-31"]) == []
    assert status(copy, "2024-04-01")["failed_checks"] == ["required_source_missing"]
