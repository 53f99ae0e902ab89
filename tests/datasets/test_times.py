"""Zones, and the order of day and month."""

from datetime import datetime

import pytest

from logpond.parsing import chunks
from logpond.pipeline.run import land
from tests.datasets.reading import read, reasons, values
from tests.support import deliver, make_project, rows

CLOCK = "%Y-%m-%d %H:%M:%S"


def times(folder, logged, spellings=None, zone="UTC"):
    declared = {"dataset": "dns", "kind": "delimited", "fields": {"event_time": 0, "query": 1}}
    source = {"timezone": zone, "time_formats": spellings}
    return read(folder, declared, [f"{each}\ta" for each in logged], source)


def moments(preview):
    return [str(moment) for (moment,) in values(preview, "event_time")]


# What 09:10:11 on 2 March is in UTC, for a source in Shanghai.
ZONES = {
    " GMT+08:00": "01:10:11",
    " UTC+8": "01:10:11",
    " GMT-0330": "12:40:11",
    "+05:45": "03:25:11",
    "-05": "14:10:11",
    " -0500": "14:10:11",
    " CET": "08:10:11",
    " MESZ": "07:10:11",
    " PST": "17:10:11",
    " CST": "01:10:11",
    "Z": "09:10:11",
    " Asia/Tokyo": "00:10:11",
    " Etc/GMT+2": "11:10:11",
    " GMT+0100 (Central European Time)": "08:10:11",
}


def test_a_zone_in_a_time_is_honoured(tmp_path):
    logged = [f"2024-03-02 09:10:11{zone}" for zone in ZONES]
    wanted = [f"2024-03-02 {each}" for each in ZONES.values()]
    for spellings in (None, CLOCK, [CLOCK + zone for zone in ZONES]):
        assert moments(times(tmp_path, logged, spellings, "Asia/Shanghai")) == wanted


def test_a_zone_written_in_the_middle_of_a_pattern_is_honoured(tmp_path):
    preview = times(tmp_path, ["Sat Mar 02 09:10:11 EST 2024"], "%a %b %d %H:%M:%S EST %Y")
    assert moments(preview) == ["2024-03-02 14:10:11"]


def test_a_number_after_a_hyphen_need_not_be_an_offset(tmp_path):
    assert moments(times(tmp_path, ["2024-03-02-09-10-05"], "%Y-%m-%d-%H-%M-05")) == [
        "2024-03-02 09:10:00"
    ]


@pytest.mark.parametrize("spellings", [None, [f"{CLOCK} CEST", f"{CLOCK} CET"]])
def test_a_zones_name_settles_the_hour_that_happens_twice(tmp_path, spellings):
    logged = ["2024-10-27 02:30:00 CEST", "2024-10-27 02:30:00 CET"]
    preview = times(tmp_path, logged, spellings, "Europe/Berlin")
    assert moments(preview) == ["2024-10-27 00:30:00", "2024-10-27 01:30:00"]


@pytest.mark.parametrize("spellings", [None, f"{CLOCK} IST"])
def test_a_name_that_several_zones_use_needs_the_sources_zone(tmp_path, spellings):
    logged = ["2024-03-02 09:10:11 IST"]
    (reason,) = reasons(times(tmp_path, logged, spellings))
    assert "set the source's 'timezone'" in reason
    assert moments(times(tmp_path, logged, spellings, "Asia/Kolkata")) == ["2024-03-02 03:40:11"]


@pytest.mark.parametrize(
    ("name", "zone", "hour"),
    [("BST", "Asia/Dhaka", 3), ("GST", "Asia/Dubai", 5), ("AST", "Asia/Riyadh", 6)],
)
def test_a_name_that_the_zone_database_lacks_is_the_sources_own(tmp_path, name, zone, hour):
    for spellings in (None, f"{CLOCK} {name}"):
        preview = times(tmp_path, [f"2024-03-02 09:10:11 {name}"], spellings, zone)
        assert moments(preview) == [f"2024-03-02 0{hour}:10:11"]


@pytest.mark.parametrize(
    ("clock", "spelling"),
    [
        ("09:10-05", "%H:%M-05"),
        ("09:10:00.000-05", "%H:%M:%S%.3f-05"),
        ("09:10 (UTC\u221205:00)", "%H:%M (UTC\u221205:00)"),
        ("22:10 WITA", "%H:%M WITA"),
        ("10:40 NST", "%H:%M NST"),
    ],
)
def test_other_ways_to_end_a_pattern_with_its_zone(tmp_path, clock, spelling):
    preview = times(tmp_path, [f"2024-03-02 {clock}"], f"%Y-%m-%d {spelling}", "Europe/Berlin")
    assert moments(preview) == ["2024-03-02 14:10:00"]


def test_a_rare_name_in_a_pattern_is_the_sources_zone_but_never_utc(tmp_path):
    logged, spelling = ["2024-03-02 09:10:11 NPT"], f"{CLOCK} NPT"
    assert moments(times(tmp_path, logged, spelling, "Asia/Kathmandu")) == ["2024-03-02 03:25:11"]
    assert "zone is unknown" in reasons(times(tmp_path, logged, spelling))[0]


def calls(*starts):
    return [
        "caller,callee,start,seconds,note",
        *(f"110,120,{at},5,due 25/12/2023" for at in starts),
    ]


@pytest.mark.parametrize(
    "starts",
    [
        ("02/03/2024 21:10", "14/03/2024 09:10:00"),
        ("3/2/2024 9:10 PM", "3/14/2024 9:10:00 AM"),
        ("02-03-2024 21:10", "14-03-2024 09:10"),
        ("03.02.2024 21:10", "03.14.2024 09:10"),
    ],
)
def test_a_day_above_12_settles_the_order_of_its_file(tmp_path, starts):
    assert values(read(tmp_path, "call_record", calls(*starts)), "event_time") == [
        (datetime(2024, 3, 2, 21, 10),),
        (datetime(2024, 3, 14, 9, 10),),
    ]


@pytest.mark.parametrize("others", [[], ["14/03/2024", "03/15/2024"]], ids=["none", "both"])
def test_a_file_that_shows_no_order_or_both_says_so(tmp_path, others):
    preview = read(tmp_path, "call_record", calls("02/03/2024", *others))
    (reason,) = reasons(preview)
    assert "ambiguous" in reason
    assert "'time_formats'" in reason
    assert len(preview.records) == len(others)


def test_the_sources_own_order_is_never_overruled(tmp_path):
    lines = calls("02/03/2024", "03/14/2024")
    preview = read(tmp_path, "call_record", lines, {"time_formats": "%d/%m/%Y"})
    assert (values(preview, "dt"), len(preview.rejects)) == ([("2024-03-02",)], 1)


def test_where_both_orders_are_listed_a_file_is_read_in_one(tmp_path):
    preview = times(tmp_path, ["03/02/24", "03/14/24"], ["%d/%m/%y", "%m/%d/%y"])
    assert values(preview, "dt") == [("2024-03-02",), ("2024-03-14",)]


def test_each_file_has_its_own_order_however_it_is_cut_up_or_grows(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_LINES", 2)
    monkeypatch.setattr("logpond.landing.reading.BLOCK_BYTES", 64)
    project = make_project(tmp_path, sources={"calls": {"format": "call_record", "path": "logs"}})
    british = ["01/03/2024", "02/03/2024", "03/03/2024", "14/03/2024", "01/04/2024"]
    deliver(project, "logs/uk.csv", calls(*british[:4]))
    deliver(project, "logs/us.csv", calls("05/01/2024", "05/13/2024"))
    land(project)
    deliver(project, "logs/uk.csv", calls(*british))
    land(project)
    days = ["03-01", "03-02", "03-03", "03-14", "04-01", "05-01", "05-13"]
    assert rows(project, "select dt from landed.call order by 1") == [(f"2024-{d}",) for d in days]
