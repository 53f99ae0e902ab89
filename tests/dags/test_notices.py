"""Notices, with a real notifier. A DAG run sends them in `tests/services`."""

import json
import subprocess
import sys

import pytest

from logpond.airflow.launch import airflow_environment
from logpond.api.pond import Pond
from tests.monitoring.ageing import age
from tests.monitoring.receivers import webhook
from tests.support import REPOSITORY, built_once, flow_project

NOTIFIER = "tests.services.notifier.FileNotifier"
TEXT = "{{ 6 * 7 }} <b>13912345678</b> hunter2-secret, rejected 12345678"

# Airflow sets itself up on import, so it stays out of the tests' own process.
SEND = """
import json, sys
from airflow.sdk import DAG
from airflow.sdk.log import mask_secret
from logpond.airflow import notices
from logpond.errors import SettingsError
from logpond.project import Project

mask_secret("hunter2-secret")
for folder in "good", "repeating":
    for text in sys.argv[1], sys.argv[1], "another":
        notices.send(Project(folder), "failure", "title", text, {"dag": DAG("any")})
for _ in range(2):
    notices.notify_silence(Project("silent"), {"dag": DAG("any")})
refusals = {}
for folder in sys.argv[2:]:
    try:
        notices.check_notifiers(Project(folder))
    except SettingsError as error:
        refusals[folder] = str(error)
json.dump(refusals, open("refusals.json", "w"))
"""
WRONG = {
    "cannot be imported": {"use": "tests.services.notifier.Missing"},
    "is not a notifier": {"use": "os.system"},
    "keys under": {"use": NOTIFIER, "with": {"paht": "x"}},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    def send(folder):
        for name, more in ("good", {}), ("repeating", {"repeat_notices_after": 0}):
            notifier = {
                "use": NOTIFIER,
                "with": {"path": f"{name}.txt", "message": "{{ notice.html }}"},
            }
            project = flow_project(folder / name, airflow={"notifiers": [notifier], **more})
        titled = {"use": NOTIFIER, "with": {"path": "silent.txt", "message": "{{ notice.title }}"}}
        for name, notifier in WRONG.items():
            flow_project(folder / name, airflow={"notifiers": [notifier]})
        script = f"import sys; sys.path.append({str(REPOSITORY)!r})\n{SEND}"
        command = [sys.executable, "-c", script, TEXT, *WRONG]
        with webhook() as hook:
            channels = {"notify": hook.url, "airflow": {"notifiers": [titled]}}
            silent = flow_project(folder / "silent", {"expect_every": "15m"}, **channels)
            Pond(silent.root).run()
            age(silent)
            # Cron is first to see it, and can only reach the webhook.
            Pond(silent.root).run()
            subprocess.run(command, cwd=folder, env=airflow_environment(project), check=True)
        (folder / "hook.txt").write_text("\n".join(json.dumps(n["title"]) for n in hook.received))

    return built_once(tmp_path_factory, "notices", send)


def sent(folder, name):
    return list(map(json.loads, (folder / f"{name}.txt").read_text().splitlines()))


def test_logged_text_stays_text_without_secrets_or_phone_numbers(folder):
    expected = "<pre>{{ 6 * 7 }} &lt;b&gt;•••••••••••&lt;/b&gt; ***, rejected 12345678</pre>"
    assert sent(folder, "good")[0] == expected


def test_the_same_notice_waits_to_be_repeated(folder):
    assert sent(folder, "good")[1:] == ["<pre>another</pre>"]
    assert len(sent(folder, "repeating")) == 3


def test_cron_and_airflow_tell_each_channel_of_a_silence_once_between_them(folder):
    assert sent(folder, "silent") == sent(folder, "hook") == ["silent: source gw is silent"]


@pytest.mark.parametrize("reason", WRONG)
def test_a_wrong_notifier_is_refused_by_name(folder, reason):
    message = json.loads((folder / "refusals.json").read_text())[reason]
    assert reason in message.partition(WRONG[reason]["use"])[2]
