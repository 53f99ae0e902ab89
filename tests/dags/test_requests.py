from datetime import UTC, date, datetime, time, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from logpond.airflow.run_days import backfill_days, picked_days, request_of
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


def with_interval(start, end, logical=NOW):
    start, end = map(datetime.fromisoformat, (start, end))
    interval = {"data_interval_start": start, "data_interval_end": end}
    return SimpleNamespace(run_type="manual", run_after=NOW, logical_date=logical, **interval)


@pytest.mark.parametrize(
    ("run", "days"),
    [
        (with_interval("2024-03-02 00:00+08:00", "2024-03-04 00:00+08:00"), "234"),
        (with_interval("2024-03-02 00:00-05:00", "2024-03-04 00:00-05:00"), "234"),
        (with_interval("2024-03-02 09:10+08:00", "2024-03-03 23:00+08:00"), "23"),
        # What the command line and then the UI infer for a logical date of 5 March.
        *(
            (with_interval(start, end, datetime.fromisoformat("2024-03-05 10:00+08:00")), "5")
            for start, end in [
                ("2024-03-09 00:00+08:00", "2024-03-10 00:00+08:00"),
                ("2024-03-04 00:00+08:00", "2024-03-05 00:00+08:00"),
            ]
        ),
    ],
)
def test_a_data_interval_counts_if_a_person_gave_it(run, days):
    assert request_of(run, {}, SHANGHAI).days == [f"2024-03-0{n}" for n in days]


@pytest.mark.parametrize(
    ("run", "params", "why"),
    [
        (dag_run("manual"), {"to_date": "2024-03-01"}, "'Last day' is filled in, but 'First day'"),
        (dag_run("manual"), {"from_date": "2024-03-11"}, "'First day' .* today is 2024-03-10"),
        (dag_run("manual"), {"from_date": "2024-03-01", "to_date": "2062-03-01"}, "'Last day'"),
        (dag_run("manual"), {"from_date": "0026-12-21"}, "before 1990"),
        (dag_run("manual"), {"accept": "fine"}, "'Accept failed checks because' is filled in"),
        (dag_run("manual", "2024-03-09 17:00Z"), {"accept": "fine"}, "but 'First day' is not"),
        (dag_run("manual", "2024-03-09 15:58Z"), {"accept": "fine"}, "but 'First day' is not"),
        (with_interval("2024-03-02 00:00Z", "2024-03-04 00:00Z"), {"accept": "x"}, "'First day'"),
        (with_interval("2024-03-02 00:00Z", "2024-04-04 00:00Z"), {}, "data interval's end"),
    ],
)
def test_a_run_that_could_only_do_nothing_is_refused_in_the_forms_words(run, params, why):
    with pytest.raises(SettingsError, match=why):
        request_of(run, params, SHANGHAI)


def test_an_earlier_logical_date_names_a_day_to_accept():
    request = request_of(dag_run("manual", "2024-03-01 00:00Z"), {"accept": "fine"}, SHANGHAI)
    assert (request.days, request.accept) == (["2024-03-01"], "fine")


@pytest.mark.parametrize(
    ("start", "end", "days"),
    [
        ("2024-12-07 05:00Z", "2024-12-12 04:59:59.999Z", ("2024-12-07", "2024-12-11")),
        ("2024-12-07 00:00Z", "2024-12-11 00:00Z", ("2024-12-07", "2024-12-11")),
        ("2024-12-07 12:00Z", "2024-12-11 12:00Z", None),
    ],
)
def test_a_backfills_times_of_day_are_not_taken_for_dates(start, end, days):
    assert backfill_days(*map(datetime.fromisoformat, (start, end)), SHANGHAI) == days


ZONES = ["Pacific/Honolulu", "America/New_York", "America/St_Johns", "UTC", "Europe/Berlin"]
ZONES += ["Asia/Kathmandu", "Asia/Shanghai", "Pacific/Auckland"]


@pytest.mark.parametrize("end_time", [time(), time(23, 59), time(23, 59, 59, 999_000)])
def test_picked_dates_are_the_same_in_any_browser_and_warehouse(end_time):
    # Every clock that changes does so between 1 March and 10 April.
    for browser in map(ZoneInfo, ZONES):
        for length in (0, 1, 4, 40):
            first, last = date(2024, 3, 1), date(2024, 3, 1) + timedelta(days=length)
            start, end = (
                datetime.combine(*each, browser) for each in ((first, time()), (last, end_time))
            )
            for warehouse in ("UTC", "Asia/Shanghai", "America/Los_Angeles"):
                found = picked_days(start.astimezone(UTC), end.astimezone(UTC), ZoneInfo(warehouse))
                assert found == (str(first), str(last)), (browser, warehouse)
