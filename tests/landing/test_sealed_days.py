"""A redo moves no line onto or off a day that retention has sealed."""

from datetime import datetime, timedelta

import pytest

from logpond.pipeline.run import land
from tests.landing.sealing import seal
from tests.support import deliver, make_project, rows

START = datetime(2024, 3, 1)
HOURS = 5 * 24


def call_project(folder, source=(), **settings):
    switch = {"format": "call_record", "path": "logs", **dict(source)}
    return make_project(folder, sources={"switch": switch}, **settings)


def deliver_calls(project, hours_a_file):
    """One call an hour for five days. Each lasts as many seconds as its hour's number."""
    lines = [f"13700000001,13800000002,{START + timedelta(hours=n)},{n}" for n in range(HOURS)]
    for first in range(0, HOURS, hours_a_file):
        deliver(project, f"logs/{first}", lines[first : first + hours_a_file])


def calls(project, where="true"):
    return sorted(n for (n,) in rows(project, f"select duration_s from landed.call where {where}"))


@pytest.mark.parametrize(
    ("source", "settings", "sealed", "hours_a_file"),
    [
        ({"timezone": "Asia/Shanghai"}, {}, ["2024-03-01"], 24),
        ({"timezone": "America/New_York"}, {}, ["2024-03-01", "2024-03-02"], 6),
        ({"timezone": "UTC"}, {"timezone": "Asia/Shanghai"}, ["2024-03-02"], 24),
        # The sealed day gains as many lines as it loses.
        ({"timezone": "Asia/Shanghai"}, {}, ["2024-03-03"], HOURS),
    ],
)
def test_a_new_time_zone_neither_doubles_nor_loses_a_line(
    tmp_path, caplog, source, settings, sealed, hours_a_file
):
    project = call_project(tmp_path)
    deliver_calls(project, hours_a_file)
    land(project)
    seal(project, *sealed)
    unsealed = calls(project)
    land(project, redo=True)
    assert calls(project) == unsealed
    assert len(unsealed) == HOURS - 24 * len(sealed)

    project = call_project(tmp_path, {"region": "new", **source}, **settings)
    assert land(project, redo=True).ok
    assert calls(project) == unsealed
    assert "is left as it was landed" in caplog.text
    assert (HOURS - 1 in calls(project, "region = 'new'")) == (hours_a_file < HOURS)
    assert not land(project).landings[0].files


def test_a_redo_that_moves_no_line_reaches_a_file_with_sealed_days(tmp_path, caplog):
    project = call_project(tmp_path)
    deliver_calls(project, HOURS)
    land(project)
    seal(project, "2024-03-01")
    with (tmp_path / "logs/0").open("a") as file:
        file.write(f"13700000001,13800000002,2024-03-06 00:00:00,{HOURS}\n")
    project = call_project(tmp_path, {"region": "new"})
    land(project, redo=True)
    assert calls(project, "region = 'new'") == calls(project) == list(range(24, HOURS + 1))
    assert "is left" not in caplog.text
