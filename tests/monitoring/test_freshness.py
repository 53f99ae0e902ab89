"""Each source's last record, in `status` and `doctor`. Nothing here builds a day."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from logpond.api.doctor import examine
from logpond.api.pond import Pond
from logpond.landing.arrivals import forget_arrivals, load_arrival
from logpond.landing.sources import drop_source, rename_source
from tests.monitoring.ageing import age
from tests.support import deliver, flow_line, flow_lines, flow_project, logpond, resettled

GATEWAY = {"format": "operator_flow", "path": "logs", "expect_every": "15m"}
LINES = flow_lines("2024-03-01", 3)


def from_now(**span):
    return (datetime.now(UTC) + timedelta(**span)).strftime("%Y-%m-%d %H:%M:%S")


def landed(project, **options):
    assert Pond(project.root).land(**options).ok
    [source] = Pond(project.root).status().sources
    return source


def doctor(project):
    return next(each for each in examine(project.root) if each.check == "sources")


@pytest.fixture
def silent(tmp_path):
    project = flow_project(tmp_path, GATEWAY)
    deliver(project, "logs/a", "\n".join(LINES))
    assert landed(project)["state"] == "ok"
    age(project)
    return project


def test_only_a_new_record_ends_a_silence(silent):
    before = landed(silent)
    assert (before["state"], before["newest_event_at"]) == ("silent", "2024-03-01T12:00:00+00:00")
    deliver(silent, "logs/copy.gz", "\n".join(LINES))
    deliver(silent, "logs/junk", ["junk"])
    assert landed(silent) == before
    # Its last line had no newline, and is read again.
    deliver(silent, "logs/a", [*LINES, "more junk"])
    assert landed(silent) == before
    assert landed(silent, redo="gw") == before

    deliver(silent, "logs/old", flow_lines("2024-02-01", 1))
    after = landed(silent)
    assert (after["state"], after["newest_event_at"]) == ("ok", before["newest_event_at"])


def test_a_time_ahead_of_the_clock_hides_no_silence(silent):
    deliver(silent, "logs/b", [flow_line(from_now(hours=20)), flow_line("2024-03-02 01:00:00")])
    assert landed(silent)["newest_event_at"] == "2024-03-02T01:00:00+00:00"
    age(silent)
    assert landed(silent)["state"] == "silent"


def test_status_and_doctor_show_it(silent):
    assert "silent" in logpond(silent.root, "status").stdout
    [source] = json.loads(logpond(silent.root, "status", "--json").stdout)["sources"]
    said = logpond(silent.root, "doctor", status=1).stdout
    assert f"gw: its last record arrived at {source['last_record_at'][:10]}" in said
    assert "gw is silent" in said


def test_it_follows_a_rename_and_a_drop(silent):
    before = landed(silent)
    renamed = resettled(silent, sources={"new": GATEWAY})
    assert not Pond(renamed.root).land().ok
    rename_source(renamed, "gw", "new")
    assert landed(renamed) == before | {"source": "new"}
    drop_source(renamed, "new")
    assert Pond(renamed.root).status().sources[0]["state"] == "waiting"


def test_rows_of_an_earlier_release_raise_no_alarm_before_their_time(silent):
    with silent.catalog.write() as db:
        forget_arrivals(db, "gw")
    assert doctor(silent).notes == ("gw: its last records are of 2024-03-01.",)
    assert doctor(silent).state == "ok"
    assert landed(silent, redo="gw")["state"] == "ok"
    with silent.catalog.read() as db:
        assert load_arrival(db, "gw").arrived_at is None
    age(silent)
    assert landed(silent)["state"] == "silent"


def test_a_source_is_not_silent_before_since(tmp_path):
    project = flow_project(tmp_path, GATEWAY | {"since": from_now(days=2)[:10]})
    landed(project)
    age(project)
    assert landed(project)["state"] == "waiting"


def test_a_dead_required_source_is_a_problem_until_it_is_retired(tmp_path):
    last = from_now(days=-3)
    required = GATEWAY | {"required": True}
    project = flow_project(tmp_path, required)
    deliver(project, "logs/a", [flow_line(last)])
    landed(project)
    assert doctor(project).state == "problem"
    assert from_now(days=-2)[:10] in doctor(project).findings[0].what

    retired = resettled(project, sources={"gw": required | {"until": last[:10]}})
    age(retired)
    for remove in (tmp_path / "logs/a").unlink, lambda: shutil.rmtree(tmp_path / "logs"):
        remove()
        assert landed(retired)["state"] == "retired"
        assert doctor(retired).state == "ok"
    deliver(retired, "logs/late", LINES)
    assert Pond(retired.root).land().rows_landed == len(LINES)
