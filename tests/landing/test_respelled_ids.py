"""A person who was forgotten as the log spells them stays out, however their id lands."""

import json

import pytest

from logpond.pipeline.run import land
from logpond.privacy.erasure import finish_erasures, record_erasure
from tests.landing.test_web_lines import combined
from tests.support import deliver, make_project, rows


def landed_after_forgetting(folder, recorded, format, lines, sql):
    project = make_project(folder, sources={"s": {"format": format, "path": "logs"}})
    record_erasure(project, (recorded,))
    finish_erasures(project)
    deliver(project, "logs/a", lines)
    land(project)
    return [value for (value,) in rows(project, sql)]


@pytest.mark.parametrize("client", ["203.0.113.5:50111", "[2001:db8::5]:50111"])
def test_an_address_with_its_port(tmp_path, client):
    lines = [combined(f"{each} - -") for each in (client, "203.0.113.50:50111")]
    sql = "select subscriber from landed.http"
    assert landed_after_forgetting(tmp_path, client, "combined", lines, sql) == ["203.0.113.50"]


@pytest.mark.parametrize(("recorded", "other"), [("7.0", "70"), ("ann:12", "ann")])
def test_an_id_that_was_saved_as_a_float_or_only_seems_to_have_a_port(tmp_path, recorded, other):
    lines = [
        json.dumps(
            {"actionTime": "2024-03-02 09:10:11", "param": {"action": "click", "userId": each}}
        )
        for each in (recorded, other)
    ]
    sql = "select user_id from landed.user_action"
    assert landed_after_forgetting(tmp_path, recorded, "user_action", lines, sql) == [other]
