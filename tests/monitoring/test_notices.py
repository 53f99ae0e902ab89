"""Notices through Apprise, to a real HTTP server and a real SMTP server."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from logpond.api.doctor import examine
from logpond.api.pond import Pond
from logpond.base.errors import LogpondError, SettingsError
from logpond.catalog.checks import CheckResult
from logpond.monitoring.apprise_urls import apprise_channels
from logpond.monitoring.notices import Notice, send
from logpond.monitoring.runs import run_and_notify
from logpond.monitoring.silence import tell_of_silence
from logpond.pipeline.reports import BuildReport
from logpond.pipeline.run import RunReport
from logpond.pipeline.selection import build_settings
from tests.monitoring import receivers
from tests.monitoring.ageing import age
from tests.support import deliver, flow_lines, flow_project, logpond, resettled

EXPECTED = {"expect_every": "15m"}
SILENT, BACK = "source gw is silent", "source gw is back"


@pytest.fixture
def hook():
    with receivers.webhook() as server:
        yield server


@pytest.fixture
def mailbox():
    with receivers.mailbox() as server:
        yield server


def titles(hook):
    return [each["title"].partition(": ")[2] for each in hook.received]


def check(project):
    tell_of_silence(project, apprise_channels(project), time.time())


def arrive(project, number):
    deliver(project, f"logs/{number}", flow_lines("2024-03-01", 1, first=number))
    Pond(project.root).land()


def test_the_command_tells_of_a_silence_and_of_its_end_once(tmp_path, hook, mailbox):
    settings = {"notify": [hook.url, mailbox.url], "airflow": {"repeat_notices_after": 0}}
    project = flow_project(tmp_path, EXPECTED, **settings)
    logpond(tmp_path, "run")
    assert titles(hook) == []
    age(project)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: logpond(tmp_path, "run"), range(2)))
    assert titles(hook) == [SILENT]

    deliver(project, "logs/a", flow_lines("2024-03-01", 3))
    # A day with no logs is named, so that the run lands and does not start dbt.
    logpond(tmp_path, "run", "--date", "2024-01-01")
    check(project)
    assert titles(hook) == [SILENT, BACK]
    assert [each["type"] for each in hook.received] == ["warning", "success"]
    assert [mail["Subject"] for mail in mailbox.received] == [n["title"] for n in hook.received]


def test_each_silence_is_told_even_if_no_run_saw_the_source_return(tmp_path, hook):
    project = flow_project(tmp_path, EXPECTED, notify=hook.url)
    for number, seconds in enumerate((7200, 3600)):
        arrive(project, number)
        age(project, seconds)
        with ThreadPoolExecutor() as pool:
            list(pool.map(check, [project] * 4))
    assert titles(hook) == [SILENT, BACK, SILENT]


def test_a_long_run_is_not_taken_for_a_silence(tmp_path, hook):
    project = flow_project(tmp_path, EXPECTED, notify=hook.url)
    arrive(project, 1)
    age(project, 3600)
    tell_of_silence(project, apprise_channels(project), time.time() - 3500)
    assert titles(hook) == []


def test_a_channel_that_was_down_catches_up_alone(tmp_path, hook, mailbox):
    project = flow_project(tmp_path, EXPECTED, notify=[hook.url, mailbox.url])
    check(project)
    age(project)
    hook.is_down = True
    said = logpond(tmp_path, "-v", "run").stderr
    assert "Entry 1 of 'notify' (json://) could not send" in said
    assert "hunter2" not in said
    arrive(project, 1)
    check(project)
    hook.is_down = False
    check(project)
    check(project)
    assert titles(hook) == [SILENT, BACK]
    assert len(mailbox.received) == 2


def test_a_failed_source_is_told_once_to_those_who_want_failures(tmp_path, hook, mailbox):
    notify = [hook.url, {"url": mailbox.url, "when": "warning"}]
    flow_project(tmp_path, {"path": "unmounted"}, notify=notify)
    assert not any(Pond(tmp_path).run().ok for _ in range(2))
    assert (titles(hook), mailbox.received) == (["source gw failed"], [])


def test_days_exports_and_a_stopped_run_are_told_but_not_again_for_other_counts(tmp_path, hook):
    project = flow_project(tmp_path, notify=hook.url)
    outcomes = {"2024-03-01": "failed", "2024-03-02": "warned"}
    for seen in "10", "11":
        shared = {"build": 1, "dataset": "http", "name": "rejects", "waivable": True}
        results = [
            CheckResult(**shared, dt=dt, outcome=outcome, expected="none.", observed=seen)
            for dt, outcome in outcomes.items()
        ]
        failed, warned = ([("http", dt)] for dt in outcomes)
        build = BuildReport(published=warned, failed=failed, objections=results)
        report = RunReport(builds=[build], export_problems=["bi: it is down"])
        assert run_and_notify(project, lambda report=report: report) is report
    assert titles(hook) == [
        "an export failed",
        "not published: 2024-03-01",
        "published with warnings: 2024-03-02",
    ]

    unreachable = resettled(project, catalog=f"sqlite:///{tmp_path}/no/folder.db")
    with pytest.raises(LogpondError):
        Pond(unreachable.root).run()
    assert titles(hook)[3:] == ["the run stopped"]


def test_logged_text_stays_text_without_secrets_or_phone_numbers(tmp_path, hook, mailbox):
    notify = [f"{hook.url}?format=markdown", f"{mailbox.url}&format=html"]
    exports = {"bi": {"url": "mysql://bi:swordfish@db/bi", "tables": "host_traffic"}}
    project = flow_project(tmp_path, notify=notify, exports=exports)
    text = "<b>13912345678</b> swordfish @everyone [bank](http://example.com) *bold*"
    send(project, apprise_channels(project), Notice("failure", "title", text))
    page = mailbox.received[0].get_body(["html"]).get_content()
    assert "&lt;b&gt;•••••••••••&lt;/b&gt;" in page
    assert r"\*bold\*" in hook.received[0]["message"]
    for unwanted in "<b>", "swordfish", "@everyone", "](":
        assert unwanted not in page + hook.received[0]["message"]


def test_a_url_is_never_shown_or_fingerprinted(tmp_path):
    plain = flow_project(tmp_path)
    before = build_settings(plain)
    wrong = resettled(plain, notify="nothing://hunter2", airflow={"metrics_token": "x" * 16})
    assert build_settings(wrong) == before
    [outcome] = [each for each in examine(tmp_path) if each.check == "notices"]
    assert outcome.state == "problem"
    assert "hunter2" not in repr(outcome) + repr(wrong.settings)
    for entry in "hunter2", {"json://hunter2": ["failure"]}:
        with pytest.raises(SettingsError, match="notify") as refusal:
            flow_project(tmp_path, notify=[entry])
        assert "hunter2" not in str(refusal.value)
