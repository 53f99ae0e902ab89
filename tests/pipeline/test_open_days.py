"""Days that are not simply published: those of a dead source, partial ones, and crashed builds."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from logpond.api import steps
from logpond.base.days import end_of, shift
from logpond.catalog.days import Origin
from logpond.catalog.leases import Holder
from logpond.maintenance.retention import plan_expiry
from logpond.pipeline.missing_days import missing_days, record_missing_days
from logpond.pipeline.pinning import start_build
from logpond.pipeline.run import land
from logpond.pipeline.selection import days_to_try_again, due_days, named_days, ready_days
from logpond.pipeline.status import day_statuses
from logpond.pipeline.waits import describe_open_days, open_days
from tests.support import deliver, flow_lines, flow_project, logpond, resettled, rows

DAY = "2024-03-01"
RUN = Origin(dag_id="logpond_daily", run_id="manual__1", by="admin")


def at(moment):
    return datetime.fromisoformat(f"2024-03-{moment}Z")


def zone_where_it_is_noon():
    return f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"


def required(folder, days, **source):
    project = flow_project(folder, {"required": True, **source})
    for day in days:
        deliver(project, f"logs/{day}", flow_lines(day, 1))
    land(project)
    return project


def listed(project, now):
    return list(describe_open_days(open_days(project, now), project.settings.zone))


@pytest.mark.parametrize(
    ("days", "source", "missing"),
    [
        ([DAY, "2024-03-03"], {}, ["02", "04"]),
        ([DAY], {"until": "2024-03-02"}, ["02"]),
        (["2024-03-03"], {"since": "2024-03-02"}, ["02", "04"]),
        ([], {}, ["04"]),
        ([], {"since": "2024-03-05"}, []),
        ([DAY], {"required": False}, []),
    ],
)
def test_a_required_source_is_missed_on_each_ended_day_of_its_life(tmp_path, days, source, missing):
    found = missing_days(required(tmp_path, days, **source), at("05 12:00"))
    assert found == {("http", f"2024-03-{day}") for day in missing}


def test_a_stray_old_record_does_not_make_years_fail(tmp_path):
    found = missing_days(required(tmp_path, ["2001-01-01"]), at("05 12:00"))
    assert sorted(dt for _, dt in found) == [shift("2024-03-04", -n) for n in range(30, -1, -1)]


def test_each_wait_says_when_it_ends(tmp_path):
    project = required(tmp_path, [DAY])
    record_missing_days(project, at("03 00:10"))
    assert listed(project, at("03 00:10")) == [
        f"Waiting: http, {DAY}. It is ready to be built.",
        "Waiting until 2024-03-03 01:30 UTC: http, 2024-03-02. Late files may still arrive.",
    ]
    assert listed(project, at("03 07:29"))[1] == (
        "Waiting until 2024-03-03 07:30 UTC: http, 2024-03-02. The delivery of gw has not come."
    )
    assert ready_days(project, at("03 07:29")) == {("http", DAY)}
    assert ready_days(project, at("03 07:30")) == {("http", DAY), ("http", "2024-03-02")}


def test_the_days_before_a_new_sources_first_record_are_not_missed(tmp_path):
    project = required(tmp_path, [])
    record_missing_days(project, at("01 12:00"))
    assert [day["dt"] for day in day_statuses(project)] == ["2024-02-29"]
    required(tmp_path, [DAY])
    assert [day.dt for day in due_days(project, now=at("01 13:00"))] == [DAY]
    record_missing_days(project, at("01 13:00"))
    assert [day["dt"] for day in day_statuses(project)] == [DAY]


def test_a_day_that_has_not_begun_cannot_be_made_to_fail(tmp_path):
    assert named_days(required(tmp_path, []), ["2062-12-21"]) == set()


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """One run at noon. A source delivered for three days, nothing yesterday, and a little today."""
    folder = tmp_path_factory.mktemp("open-days")
    project = flow_project(folder, {"required": True}, timezone=zone_where_it_is_noon())
    now = datetime.now(project.settings.zone)
    days = [str(now.date() - timedelta(days=back)) for back in range(5)]
    for back, count in ((0, 1), (2, 50), (3, 50), (4, 50)):
        moment = f"{now.astimezone(UTC) - timedelta(days=back):%Y-%m-%d %H:%M:%S}"
        lines = flow_lines(DAY, count)
        stamp = str(round(datetime.fromisoformat(f"{moment}Z").timestamp() * 1000))
        deliver(project, f"logs/{back}", [stamp + line[line.index("\t") :] for line in lines])
    return project, days, logpond(folder, "run", status=1)


def test_a_dead_sources_day_fails_and_today_is_partial(ran):
    project, (today, yesterday, *earlier), done = ran
    assert f"{yesterday} http: required_source_missing failed" in done.stderr
    assert f"Partial, as the day had not ended: {today}." in done.stderr
    assert "unusual_volume" not in done.stderr.replace(f"{yesterday} http: unusual_volume", "")
    assert rows(project, "select dt, state, partial from marts.day_status order by dt desc") == [
        (today, "published", True),
        (yesterday, "failed", False),
        *((day, "published", False) for day in earlier),
    ]
    assert "published, partial" in logpond(project.root, "status").stdout


def test_a_partial_day_is_due_again_once_it_has_ended(ran):
    project, (today, *_), _ = ran
    midnight = end_of(today, project.settings.zone)
    assert due_days(project, now=midnight - timedelta(seconds=1)) == []
    assert [day.dt for day in due_days(project, now=midnight)] == [today]
    assert named_days(project, [today], unless_current=True) == {("http", today)}


def test_retention_leaves_an_empty_day_open_for_the_backlog(ran):
    project, (today, yesterday, *earlier), _ = ran
    later = end_of(today, project.settings.zone) + timedelta(days=9)
    sealed = plan_expiry(resettled(project, retention={"landed.*": "1d"}), later).sealed
    resettled(project, retention={})
    assert {dt for _, dt in sealed} & {yesterday, *earlier} == set(earlier)


def test_a_rebuild_that_crashed_shows_though_the_day_is_still_published(ran):
    project, (_, yesterday, killed, failed, _), _ = ran

    def rebuilds():
        days = json.loads(logpond(project.root, "status", "--json").stdout)["days"]
        found = {day["dt"]: (day["state"], day["datasets"][0]["rebuild"]) for day in days}
        return {dt: (state, each["state"]) for dt, (state, each) in found.items() if each}

    gone = Holder(**vars(Holder.current()) | {"started": -10.0})
    start_build(project, {("http", killed)}, holder=gone)
    steps.start_builds(project, {("http", failed)}, origin=RUN)
    assert rebuilds() == {killed: ("published", "crashed"), failed: ("published", "running")}
    steps.note_crash(project, RUN)
    assert rebuilds() == dict.fromkeys([killed, failed], ("published", "crashed"))
    assert "Unfinished builds" in logpond(project.root, "status").stdout

    assert days_to_try_again(project, RUN) == {("http", failed)}
    others = days_to_try_again(project, RUN.changed(run_id="another"))
    assert others == {("http", dt) for dt in (yesterday, killed, failed)}


def test_until_retires_a_source_and_its_failed_day_goes(ran):
    project, (_, yesterday, last, *_), _ = ran
    source = {"format": "operator_flow", "path": "logs", "required": True, "until": last}
    project = resettled(project, sources={"gw": source})
    logpond(project.root, "run")
    assert yesterday not in [day["dt"] for day in day_statuses(project)]
    assert rows(project, f"select * from marts.day_status where dt = '{yesterday}'") == []
