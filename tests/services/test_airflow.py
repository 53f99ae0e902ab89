"""The DAGs under a real scheduler, and in a real browser. The tests follow on from each other."""

from itertools import combinations

import pytest

from logpond.pipeline.run import run
from logpond.pipeline.status import day_statuses
from tests.apache_sample import HOST, RANKING, apache_log, expected_ranking
from tests.services.airflow_server import standalone
from tests.services.browser import chromium
from tests.support import deliver, make_project, marts, resettled, rows

DAYS = ["2015-05-17", "2015-05-18", "2015-05-19", "2015-05-20", "2015-05-21"]


def sample_project(folder):
    project = make_project(
        folder,
        timezone="Asia/Shanghai",
        settle="0s",
        airflow={"retries": 0, "catch_up_every": "1h"},
        sources={"web": {"format": "combined", "path": "logs", "host": HOST}},
    )
    deliver(project, "logs/access.log", apache_log())
    return project


def builds(project):
    return {day["dt"]: day["datasets"][0]["build"] for day in day_statuses(project)}


def rebuilt(project, before):
    return [day for day, build in builds(project).items() if build != before[day]]


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    with standalone(sample_project(tmp_path_factory.mktemp("airflow"))) as server:
        server.set_paused("logpond_daily", False)
        yield server


@pytest.fixture(scope="module")
def backfill(airflow):
    dates = ["--from-date", DAYS[0], "--to-date", DAYS[-1]]
    airflow.command("backfill", "create", "--dag-id", "logpond_daily", *dates)
    return airflow.ended_runs("logpond_daily", "backfill", len(DAYS))


def test_a_parallel_backfill_gives_the_commands_tables(airflow, backfill, tmp_path):
    assert [each["state"] for each in backfill] == ["success"] * len(DAYS)
    dbt = [
        task for each in backfill for task in airflow.tasks(each) if task["task_id"] == "dbt_build"
    ]
    assert any(
        a["start_date"] < b["end_date"] and b["start_date"] < a["end_date"]
        for a, b in combinations(dbt, 2)
    )
    assert sorted(rows(airflow.project, RANKING)) == expected_ranking("Asia/Shanghai")

    by_command = sample_project(tmp_path)
    assert run(by_command).ok
    assert marts(airflow.project) == marts(by_command)


def test_the_scheduled_run_skips_a_day_with_no_logs(airflow, backfill):
    scheduled = airflow.ended_runs("logpond_daily", "scheduled")[0]
    states = {task["task_id"]: task["state"] for task in airflow.tasks(scheduled)}
    assert (scheduled["state"], states["land"], states["publish"]) == (
        "success",
        "success",
        "skipped",
    )
    assert list(builds(airflow.project)) == DAYS


def test_nothing_listens_beyond_this_machine(airflow):
    assert airflow.listening_on() == {"127.0.0.1"}


def test_the_trigger_form_builds_its_range(airflow, backfill, tmp_path):
    before = builds(airflow.project)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1700, "height": 1000})
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(airflow.url), lambda route: route.abort())
        page.goto(airflow.url)
        page.locator("input[name=username]").fill("admin")
        page.locator("input[name=password]").fill(airflow.password)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("link", name="Dags").first.wait_for()

        page.goto(f"{airflow.url}/dags/logpond_daily")
        page.get_by_text("add_partitions").first.wait_for()
        page.screenshot(path=tmp_path / "dag.png")
        page.get_by_role("button", name="Trigger").first.click()
        page.locator("input[name=element_from_date]").fill(DAYS[1])
        page.locator("input[name=element_to_date]").fill(DAYS[2])
        page.screenshot(path=tmp_path / "form.png")
        page.get_by_role("dialog").get_by_role("button", name="Trigger").last.click()
        (manual,) = airflow.ended_runs("logpond_daily", "manual")
    assert manual["state"] == "success"
    assert rebuilt(airflow.project, before) == DAYS[1:3]


def test_catch_up_rebuilds_a_late_day_and_reports_a_bad_file(airflow, backfill):
    project, before = airflow.project, builds(airflow.project)
    deliver(project, "logs/late", ['1.2.3.4 - - [19/May/2015:16:00:00 +0000] "GET /late" 200 5'])
    deliver(project, "logs/broken", b"\x1f\x8b\x08\x00 cut off")
    airflow.set_paused("logpond_catch_up", False)
    caught_up = airflow.ended_runs("logpond_catch_up", "scheduled")[0]
    states = {task["task_id"]: task["state"] for task in airflow.tasks(caught_up)}
    assert (caught_up["state"], states["land"], states["publish"]) == (
        "failed",
        "failed",
        "success",
    )
    assert rebuilt(project, before) == ["2015-05-20"]
    assert rows(project, "select dt from marts.url_traffic where url like '%/late'") == [
        ("2015-05-20",)
    ]


def test_maintenance_drops_what_has_expired(airflow, backfill):
    project = resettled(airflow.project, retention={"marts.http_enriched": "1d"})
    ranking = sorted(rows(project, RANKING))
    airflow.set_paused("logpond_maintenance", False)
    assert airflow.ended_runs("logpond_maintenance", "scheduled")[0]["state"] == "success"
    assert rows(project, "select count(*) from marts.http_enriched") == [(0,)]
    assert sorted(rows(project, RANKING)) == ranking
