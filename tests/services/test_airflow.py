"""The DAGs under a real scheduler, and in a real browser. The tests follow on from each other."""

import json
import time
from datetime import UTC, datetime
from itertools import combinations

import pytest

from logpond.base.days import end_of, local_day
from logpond.catalog.days import load_days
from logpond.pipeline.run import run
from tests.apache_sample import HOST, RANKING, apache_log, expected_ranking
from tests.services.airflow_server import standalone, wait_for
from tests.services.airflow_ui import signed_in
from tests.services.browser import expect
from tests.support import deliver, logpond, make_project, marts, resettled, rows

DAYS = ["2015-05-17", "2015-05-18", "2015-05-19", "2015-05-20", "2015-05-21"]
SPOILT, LATE = DAYS[1], DAYS[3]
BAD_FILE = f"logs/{SPOILT}.log"


def sample_project(folder):
    project = make_project(
        folder,
        timezone="Asia/Shanghai",
        settle="0s",
        airflow={"retries": 0, "catch_up_every": "1h"},
        sources={"web": {"format": "combined", "path": "logs", "host": HOST, "expect_every": "1h"}},
    )
    deliver(project, "logs/access.log", apache_log())
    return project


def line(moment, path):
    return f'1.2.3.4 - - [{moment:%d/%b/%Y:%H:%M:%S} +0000] "GET {path}" 200 5'


def days(project):
    with project.catalog.read() as db:
        return {day.dt: day for day in load_days(db).values()}


def builds(project):
    return {dt: day.verdict and day.verdict.build for dt, day in days(project).items()}


def rebuilt(project, before):
    return [day for day, build in builds(project).items() if build != before.get(day)]


def requests_on(project, day):
    return rows(project, f"select sum(requests) from marts.url_traffic where dt = '{day}'")[0][0]


def in_the_sample(day):
    return sum(each[3] for each in expected_ranking("Asia/Shanghai") if each[0] == day)


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    with standalone(sample_project(tmp_path_factory.mktemp("airflow"))) as server:
        server.set_paused("logpond_daily", False)
        yield server


@pytest.fixture(scope="module")
def operator(airflow):
    """Twelve hours from the warehouse, where Airflow's forms send a date as another day."""
    with signed_in(airflow, timezone_id="America/New_York") as found:
        yield found


@pytest.fixture(autouse=True)
def _leave_the_page(operator):
    yield
    operator.leave()


@pytest.fixture(scope="module")
def backfill(airflow, operator):
    form = operator.backfill(*DAYS[:2], at_once=2)
    return form, airflow.ended_runs("logpond_daily", "backfill", 2)


def test_a_backfill_builds_the_days_picked_in_parallel_and_says_which(airflow, backfill):
    form, runs = backfill
    assert "2 runs will be triggered" in form
    assert "First day" not in form
    assert [each["state"] for each in runs] == ["success"] * 2
    assert rebuilt(airflow.project, {}) == DAYS[:2]
    for each, day in zip(sorted(runs, key=lambda each: each["logical_date"]), DAYS, strict=False):
        assert each["note"].startswith(f"**Logpond:** `For {day} (Asia/Shanghai).`")
    dbt = [task for each in runs for task in airflow.tasks(each) if task["task_id"] == "dbt_build"]
    assert any(
        a["start_date"] < b["end_date"] and b["start_date"] < a["end_date"]
        for a, b in combinations(dbt, 2)
    )


def test_a_manual_data_interval_is_built_as_the_command_would(
    airflow, operator, backfill, tmp_path
):
    before = builds(airflow.project)
    started = operator.trigger(interval=(DAYS[2], DAYS[4]))
    operator.leave()
    by_command = sample_project(tmp_path)
    assert run(by_command).ok
    assert airflow.ended(started)["state"] == "success"
    assert rebuilt(airflow.project, before) == DAYS[2:]
    assert sorted(rows(airflow.project, RANKING)) == expected_ranking("Asia/Shanghai")
    assert marts(airflow.project) == marts(by_command)


def test_the_scheduled_run_skips_a_day_with_no_logs_and_says_so(airflow):
    scheduled = airflow.ended_runs("logpond_daily", "scheduled")[0]
    states = airflow.states(scheduled)
    assert [scheduled["state"], states["land"], states["publish"]] == [*["success"] * 2, "skipped"]
    assert "There are no logs for" in scheduled["note"]
    assert list(builds(airflow.project)) == DAYS


def test_nothing_listens_beyond_this_machine(airflow):
    assert airflow.listening_on() == {"127.0.0.1"}


def test_a_run_with_nothing_to_build_is_red_and_says_why(airflow, operator):
    before = builds(airflow.project)
    forms = {
        "'First day' is 2062-12-21, which has not begun": {
            "from_date": "2062-12-21",
            "to_date": "2062-12-22",
        },
        "'First day' is 0026-12-21, which is before 1990": {"from_date": "0026-12-21"},
        "'Accept failed checks because' is filled in, but 'First day' is not": {"accept": "fine"},
        "There are no logs for 2016-05-17.": {"from_date": "2016-05-17"},
    }
    started = {why: operator.trigger(form) for why, form in forms.items()}
    for why, each in started.items():
        ended = operator.wait(each)
        assert (ended["state"], why in ended["note"]) == ("failed", True), ended["note"]
    assert builds(airflow.project) == before


def test_today_is_published_as_partial(airflow, operator):
    project, zone = airflow.project, airflow.project.settings.zone
    left = end_of(local_day(now := datetime.now(UTC), zone), zone) - now
    time.sleep(left.total_seconds() + 1 if left.total_seconds() < 300 else 0)
    today = local_day(now := datetime.now(UTC), zone)
    deliver(project, "logs/today", [line(now, "/today")])
    ended = operator.wait(operator.trigger({"from_date": today}))
    assert (ended["state"], "Partial" in ended["note"]) == ("success", True)
    assert rows(project, "select dt from marts.day_status where partial") == [(today,)]
    assert requests_on(project, today) == 1
    query = {"source_run_id": ended["dag_run_id"]}
    events = airflow.api.get("assets/events", params=query).json()["asset_events"]
    assert {json.dumps(each["extra"], sort_keys=True) for each in events} == {
        json.dumps({"days": [today], "partial": [today]})
    }
    operator.open("logpond/report")
    expect(operator.page.locator("#partial")).to_be_visible()


@pytest.fixture(scope="module")
def caught_up(airflow):
    project, before = airflow.project, builds(airflow.project)
    deliver(project, "logs/late", [line(datetime(2015, 5, 19, 16), "/late")])
    deliver(project, BAD_FILE, [f"junk {n}" for n in range(5000)])
    broken = deliver(project, "logs/broken", b"\x1f\x8b\x08\x00 cut off")
    airflow.set_paused("logpond_catch_up", False)
    ended = airflow.ended_runs("logpond_catch_up", "scheduled")[0]
    broken.unlink()
    return ended, rebuilt(project, before)


def test_catch_up_builds_what_it_can_and_lists_the_rest(airflow, caught_up):
    ended, built = caught_up
    states = airflow.states(ended)
    assert {ended["state"], states["land"], states["publish"]} == {"failed"}
    assert states["check_silence"] == "success"
    assert {SPOILT, LATE} == set(built) & set(DAYS)
    late = "select dt from marts.url_traffic where url like '%/late'"
    assert rows(airflow.project, late) == [(LATE,)]
    assert f"Failed: http, {SPOILT}. It failed too_many_rejects." in ended["note"]
    assert "Waiting until" in ended["note"] or len(built) == 3


def test_clearing_plan_builds_tries_the_failed_day_again(airflow, operator, caught_up):
    project, (ended, _) = airflow.project, caught_up
    before = builds(project)
    operator.clear(ended, "plan_builds")
    operator.leave()
    wait_for(lambda: SPOILT in rebuilt(project, before), "the day to be checked again")
    assert airflow.states(airflow.ended(ended))["publish"] == "failed"
    assert (days(project)[SPOILT].state, LATE in rebuilt(project, before)) == ("failed", False)
    assert requests_on(project, SPOILT) == in_the_sample(SPOILT)
    airflow.set_paused("logpond_catch_up", True)


def test_a_bad_delivery_is_dealt_with_on_the_days_page(airflow, operator, caught_up):
    project, had = airflow.project, in_the_sample(SPOILT)
    deliver(project, BAD_FILE, [line(datetime(2015, 5, 18), f"/good/{n}") for n in range(100)])
    page = operator.open_day(SPOILT)
    panel = page.get_by_role("region", name="Day", exact=True)
    expect(panel).to_contain_text("It failed too_many_rejects")
    expect(panel).to_contain_text("junk 0")

    operator.ask(page, "Accept the failure", "Accept and publish", reason="the gateway was ill")
    expect(panel).to_contain_text("Failed checks were accepted by admin: the gateway was ill")
    assert requests_on(project, SPOILT) == had + 100

    operator.ask(page, "Roll back", "Roll back the day", reason="too hasty")
    expect(panel).to_contain_text("It was rolled back by admin")
    assert requests_on(project, SPOILT) == had

    operator.ask(page, "Compare this day", "Start the comparison")
    row = page.get_by_role("row", name="url_traffic").get_by_role("cell")
    expect(row.nth(3)).to_have_text("100")
    assert requests_on(project, SPOILT) == had

    withdrawn = operator.ask(
        page, f"Withdraw {BAD_FILE} (replaced)", "Withdraw the file", reason="junk"
    )
    expect(panel).to_contain_text("5,000 lines withdrawn by admin")
    assert requests_on(project, SPOILT) == had + 100
    audit = f"select withdrawn, rows_published from marts.load_audit where dt = '{SPOILT}'"
    assert rows(project, audit) == [(5000, had + 100)]
    status = f"select state, accepted from marts.day_status where dt = '{SPOILT}'"
    assert rows(project, status) == [("published", None)]

    panel.get_by_role("link", name="Run that built it").click()
    expect(operator.page.get_by_role("heading", name=withdrawn["dag_run_id"])).to_be_visible()


def test_a_rebuild_that_is_killed_shows_as_crashed_and_carries_on_when_cleared(airflow, operator):
    before, ranking = builds(airflow.project), sorted(rows(airflow.project, RANKING))
    page = operator.open_day(DAYS[2])
    started = operator.start(
        page, "Rebuild days", "Start the rebuild", from_date=DAYS[2], to_date=DAYS[3]
    )
    airflow.kill(started, "dbt_build")
    expect(page.get_by_role("status")).to_contain_text("dbt_build was stopped from outside")
    expect(page.get_by_role("link", name=f"http {DAYS[3]}: crashed")).to_be_visible()
    assert "crashed" in logpond(airflow.project.root, "status").stdout

    operator.leave()
    clear = {"dry_run": False, "dag_run_id": started["dag_run_id"], "only_failed": False}
    clear |= {"task_ids": ["dbt_build"], "include_downstream": True}
    airflow.api.post("dags/logpond_daily/clearTaskInstances", json=clear).raise_for_status()
    assert "stopped" not in airflow.ended(started)["note"]
    assert "crashed" not in logpond(airflow.project.root, "status").stdout
    assert rebuilt(airflow.project, before) == DAYS[2:4]
    assert sorted(rows(airflow.project, RANKING)) == ranking


def test_maintenance_drops_what_has_expired(airflow, backfill):
    project = resettled(airflow.project, retention={"marts.http_enriched": "1d"})
    ranking = sorted(rows(project, RANKING))
    airflow.set_paused("logpond_maintenance", False)
    assert airflow.ended_runs("logpond_maintenance", "scheduled")[0]["state"] == "success"
    assert rows(project, "select count(*) from marts.http_enriched where dt < '2016'") == [(0,)]
    assert sorted(rows(project, RANKING)) == ranking
