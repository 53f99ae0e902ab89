from datetime import datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from logpond.airflow.run_days import request_of
from logpond.base.errors import SettingsError

SHANGHAI = ZoneInfo("Asia/Shanghai")
NOW = datetime.fromisoformat("2024-03-09 17:00Z")


def dag_run(run_type, start=None):
    start = start and datetime.fromisoformat(start)
    return SimpleNamespace(
        run_type=run_type, run_after=NOW, logical_date=start, data_interval_start=start
    )


@pytest.mark.parametrize(
    ("run", "params", "days", "waits"),
    [
        (dag_run("scheduled", "2024-03-08 16:00Z"), {}, ["2024-03-09"], True),
        (
            dag_run("backfill", "2024-02-29 16:00Z"),
            {"from_date": "2020-01-01"},
            ["2024-03-01"],
            True,
        ),
        (dag_run("manual"), {}, ["2024-03-09"], False),
        (dag_run("manual", "2024-03-09 17:00Z"), {}, ["2024-03-09"], False),
        (dag_run("manual", "2024-02-29 16:00Z"), {}, ["2024-03-01"], False),
        (dag_run("manual"), {"from_date": "2024-03-10"}, ["2024-03-10"], False),
        (
            dag_run("manual"),
            {"from_date": "2024-02-29", "to_date": "2024-03-01"},
            ["2024-02-29", "2024-03-01"],
            False,
        ),
    ],
)
def test_a_run_is_for_exactly_the_local_days_asked_for(run, params, days, waits):
    request = request_of(run, params, SHANGHAI)
    assert (request.days, request.waits) == (days, waits)


def test_a_range_with_no_start_is_refused():
    with pytest.raises(SettingsError, match="from_date"):
        request_of(dag_run("manual"), {"to_date": "2024-03-01"}, SHANGHAI)
