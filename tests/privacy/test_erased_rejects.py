"""Erasing rejects, or letting them expire, does not help their day through the gate."""

from datetime import UTC, datetime

import pytest

from logpond.maintenance.retention import expire
from logpond.pipeline.run import land, run
from logpond.pipeline.status import day_statuses
from tests.privacy.test_completeness import findings
from tests.privacy.test_erasure import THEM, erase
from tests.support import deliver, flow_lines, flow_project, resettled

EXPIRED, BEFORE, AFTER, GROWN, REDONE, GOOD, ALONE, SPOILT = (f"2024-03-0{n}" for n in range(1, 9))
TORN = [f"torn {THEM}"] * 10


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    def day(dt, bad=TORN):
        return flow_lines(dt, 30, first=2) + bad

    folder = tmp_path_factory.mktemp("gate")
    sources = {name: {"format": "operator_flow", "path": f"logs/{name}"} for name in ("a", "b")}
    project = resettled(flow_project(folder), sources=sources, retention={"landed.rejects": "1d"})
    deliver(project, "logs/a/expired", day(EXPIRED, ["junk"] * 10))
    for dt in (GOOD, SPOILT):
        deliver(project, f"logs/a/first-{dt}", flow_lines(dt, 2))
    run(project)
    deliver(project, f"logs/a/{SPOILT}", ["junk"] * 10)
    expire(project, datetime(2024, 3, 3, tzinfo=UTC))
    deliver(project, "logs/a/before", day(BEFORE))
    deliver(project, "logs/a/grown", day(GROWN))
    deliver(project, "logs/b/redone", day(REDONE))
    deliver(project, "logs/a/good", day(GOOD, flow_lines(GOOD, 1, first=1) * 20))
    land(project)
    erase(project)
    deliver(project, "logs/a/after", day(AFTER))
    deliver(project, "logs/a/grown", day(GROWN) + flow_lines(GROWN, 1, first=99))
    deliver(project, f"logs/a/{ALONE}", TORN)
    land(project, ["b"], redo=True)
    run(project, [EXPIRED, BEFORE, AFTER, GROWN, REDONE, GOOD, ALONE, SPOILT])
    return project


@pytest.mark.parametrize(
    ("dt", "read"), [(EXPIRED, 40), (BEFORE, 40), (AFTER, 40), (GROWN, 41), (REDONE, 40)]
)
def test_rejects_that_are_gone_still_count_against_their_day_once(project, dt, read):
    (day,) = day_statuses(project, [dt])
    assert (day["rejected"], day["erased"]) == (0, 10)
    assert (day["state"], day["failed_checks"]) == ("failed", ["too_many_rejects"])
    with project.catalog.read() as db:
        query = f"select observed from check_results where dt = '{dt}' and outcome = 'failed'"
        assert f"rejected 10, records_read {read}" in db.exec_driver_sql(query).all()[-1][0]


def test_a_file_of_erased_rejects_has_no_records(project):
    (day,) = day_statuses(project, [ALONE])
    assert day["state"] == "failed"
    assert "file_without_records" in day["warnings"]


def test_good_records_that_were_erased_are_not_held_against_their_day(project):
    (day,) = day_statuses(project, [GOOD])
    assert (day["state"], day["erased"], day["warnings"]) == ("published", 21, [])


def test_the_doctor_reports_only_the_totals_that_could_not_be_built_again(project):
    assert findings(project) == [
        ("problem", f"the totals of {SPOILT} still count the person, since the checks failed.")
    ]
