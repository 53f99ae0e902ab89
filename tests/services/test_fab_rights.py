"""Who may see the days page and start its runs, where rights are given for single DAGs."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from logpond.airflow.launch import airflow_environment
from logpond.pipeline.run import land
from tests.services.airflow_server import api_server, client
from tests.services.browser import chromium, expect, watched_page
from tests.services.needs import free_port, need
from tests.support import REPOSITORY, deliver, flow_lines, flow_project

DAY = "2024-03-01"
DAGS = ["logpond_daily", "logpond_compare", "logpond_rollback", "logpond_withdraw"]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    # Airflow sets itself up on import, so only what the provider needs is looked for.
    need(find_spec("flask_appbuilder"), "the FAB provider")
    project = flow_project(tmp_path_factory.mktemp("fab"))
    deliver(project, "logs/a", flow_lines(DAY, 1))
    land(project)
    env = os.environ | {
        "AIRFLOW__API__PORT": str(free_port()),
        "AIRFLOW__CORE__AUTH_MANAGER": (
            "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager"
        ),
        "AIRFLOW__FAB__AUTH_RATE_LIMITED": "False",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "environ", env)
        inside = airflow_environment(project)
    script = [sys.executable, "-m", "tests.services.fab_users"]
    subprocess.run(script, env=inside, cwd=REPOSITORY, check=True)
    with api_server(project, env) as address:
        yield address


@pytest.mark.parametrize(
    ("user", "may_start", "offered"),
    [
        ("Viewer", [], []),
        ("reader", [], []),
        ("builder", ["logpond_daily"], ["rebuild"]),
        ("restorer", ["logpond_rollback"], ["rollback"]),
    ],
)
def test_the_page_offers_just_what_airflow_lets_the_user_start(url, user, may_start, offered):
    http = client(url, user)
    page = http.get("/logpond/days", params={"dataset": "http", "day": DAY})
    actions = ["rebuild", "compare", "rollback", "withdraw"]
    assert (page.status_code, "logs/a" in page.text) == (200, True)
    assert [each for each in actions if f'id="ask-{each}"' in page.text] == offered
    answers = {
        dag: http.post(f"/api/v2/dags/{dag}/dagRuns", json={"logical_date": None}).status_code
        for dag in DAGS
    }
    assert answers == {dag: 200 if dag in may_start else 403 for dag in DAGS}


def test_rights_on_another_dag_show_nothing(url):
    for page in "days", f"days/rejects?dataset=http&day={DAY}", "metrics":
        reply = client(url, "outsider").get(f"/logpond/{page}")
        assert (reply.status_code, DAY in reply.text) == (403, False)


def test_in_a_browser_a_viewer_has_no_button_and_a_builders_run_has_their_name(url):
    with chromium() as browser:
        for user in "Viewer", "builder":
            with watched_page(browser, url) as page:
                token = client(url, user).cookies["_token"]
                page.context.add_cookies([{"name": "_token", "value": token, "url": url}])
                page.goto(f"{url}/logpond/days?dataset=http&day={DAY}")
                expect(page.locator("#files")).to_contain_text("logs/a")
                if user == "Viewer":
                    assert page.get_by_role("button").count() == 0
                    continue
                page.get_by_role("button", name="Rebuild this day").click()
                page.get_by_role("button", name="Start the rebuild").click()
                asked = page.locator("#run-list li", has_text=f"Rebuild http for {DAY}")
                expect(asked).to_contain_text("builder", timeout=60_000)
