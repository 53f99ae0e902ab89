"""A day that fails on a bad delivery says why, and is published once that is withdrawn."""

import pytest

import logpond
from logpond.pipeline.run import land, run
from logpond.pipeline.status import day_statuses
from logpond.privacy.erasure import finish_erasures, ids_of, record_erasure
from tests.support import deliver, flow_lines, flow_project, rows

REPLACED, EMPTIED, STILL_BAD = "2024-03-01", "2024-03-02", "2024-03-03"
JUNK = [f"junk {n}" for n in range(5000)]


def states_after_run(project):
    run(project)
    return [day["state"] for day in day_statuses(project)]


def test_a_bad_delivery_is_named_withdrawn_and_still_accounted_for(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, f"logs/{REPLACED}/a.log", JUNK)
    deliver(project, "logs/only.log", flow_lines(EMPTIED, 7))
    deliver(project, "logs/large.log", flow_lines(STILL_BAD, 2000))
    deliver(project, "logs/torn.log", flow_lines(STILL_BAD, 50, first=2000) + ["torn"] * 20)
    land(project)
    deliver(project, f"logs/{REPLACED}/a.log", flow_lines(REPLACED, 100))
    assert states_after_run(project) == ["failed", "published", "published"]
    checks = day_statuses(project, [REPLACED])[0]["datasets"][0]["checks"]
    (observed,) = (each["observed"] for each in checks if each["name"] == "too_many_rejects")
    assert f"5,000 reject(s) come from an earlier delivery of logs/{REPLACED}/a.log" in observed
    assert "the days page in Airflow, or `logpond land --withdraw 1`" in observed

    pond = logpond.open(tmp_path)
    for file in ("a.log", "only.log", "large.log"):
        assert not pond.withdraw(file).already
        assert not pond.withdraw(file, confirm=True).already
    assert [each.lines_withdrawn for each in pond.files(EMPTIED)] == [7]
    # The 2,000 withdrawn records no longer dilute the 20 rejects.
    assert states_after_run(project) == ["published", "published", "failed"]
    counts = "dt, records_read, rejected, withdrawn, rows_published"
    assert rows(project, f"select {counts} from marts.load_audit order by dt")[:2] == [
        (REPLACED, 5100, 0, 5000, 100),
        (EMPTIED, 7, 0, 7, 0),
    ]
    published = (
        f"select dt, sum(requests) from marts.host_traffic where dt < '{STILL_BAD}' group by dt"
    )
    assert rows(project, published) == [(REPLACED, 100)]

    with pytest.raises(logpond.LogpondError, match="lines of a file that is withdrawn"):
        pond.rollback(EMPTIED)

    # The day has failed since, so its published totals still count those of large.log.
    record_erasure(project, ids_of(project, "13700001999"))
    finish_erasures(project)
    assert day_statuses(project, [STILL_BAD])[0]["state"] == "stale"


def test_a_path_does_not_mean_a_good_file_that_junk_has_overwritten(tmp_path):
    project = flow_project(tmp_path)
    for content in (flow_lines(REPLACED, 3), JUNK[:9]):
        deliver(project, f"logs/{REPLACED}/a.log", content)
        land(project)
    with pytest.raises(logpond.InputError, match="could mean 2 deliveries"):
        logpond.open(tmp_path).withdraw("a.log", confirm=True)
