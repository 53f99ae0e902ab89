from datetime import datetime

import pytest

from logpond.base.errors import SettingsError
from logpond.config.subscriber_ids import subscriber_ids
from tests.datasets.reading import read, reasons, values
from tests.support import flow_line

COLUMNS = "caller", "callee", "local_time", "duration_s"
CALL = ("13700000001", "01012345678", datetime(2024, 3, 2, 9, 10, 11), 60)


@pytest.mark.parametrize(
    "text",
    [
        "13700000001\t01012345678\t20240302091011\t0060",
        "13700000001,01012345678,2024-03-02 09:10:11,60,,\r\n,,,,,\r\n",
        "137 0000 0001; 010-12345678 ;2024-03-02;09:10:11;60.0",
        '\ufeff"13700000001","01012345678","2024/3/2 9:10:11","60"',
        "Calls in March\n\nCaller,Callee,Start,Seconds\n13700000001,01012345678,20240302091011,60",
        "13700000001;01012345678;02.03.2024 09:10:11;60",
        "# exported\n13700000001|01012345678|2 Mar 2024 09:10:11|60",
        '\'13700000001,="01012345678",20240302091011,60',
        "Caller,Callee,When,Length\n13700000001,01012345678,20240302091011,60",
        "主叫,被叫,时间,时长\n13700000001,01012345678,20240302091011,60",
        "DURATION;To;From;Note;Date;Time\n60;01012345678;13700000001;a, b;2024-03-02;09:10:11",
    ],
)
def test_call_files_as_people_save_them(tmp_path, text):
    preview = read(tmp_path, "call_record", text, timezone="Asia/Shanghai")
    assert (values(preview, *COLUMNS), preview.rejects) == ([CALL], [])


def test_a_header_that_is_partly_known_cannot_swap_the_sides(tmp_path):
    preview = read(tmp_path, "call_record", ["Callee,Caller,Start,Length", "110,120,20240302,5"])
    assert preview.records == []
    assert "the header row does not name 'seconds'" in reasons(preview)[0]


def test_a_date_alone_is_its_midnight(tmp_path):
    preview = read(tmp_path, "call_record", ["110,120,2024-03-02,5", "110,120,20240302,5"])
    assert values(preview, "local_time") == [(datetime(2024, 3, 2),)] * 2


BAD_CALLS = {
    "110,120,20240302091011,-5": "duration_s is not a whole number from 0",
    "110,120,20240302091011,": "duration_s is missing",
    "110,120,2024-03-02,09:10:11": "duration_s is not a whole number",
    "110,120,20240230091011,5": "impossible",
    "110,120,2024030209101,5": "impossible",
    "110,120,02/03/2024 09:10,5": "not spelled as",
    "110,120,02/03/24 09:10,5": "not spelled as|before 1990",
    "1.37E+10,120,20240302091011,5": "caller is not a phone number",
    "110,12,20240302091011,5": "callee is not a phone number",
    "110,,20240302091011,5": "callee is missing",
    "#N/A,120,20240302091011,5": "caller is not a phone number",
    "110,120,5": "expected 4 or 5 fields",
    '110,"120,20240302091011,5': "a quote is not closed",
}


def test_a_bad_call_is_a_reject_with_its_reason(tmp_path):
    preview = read(tmp_path, "call_record", list(BAD_CALLS))
    assert preview.records == []
    for found, wanted in zip(reasons(preview), BAD_CALLS.values(), strict=True):
        assert any(each in found for each in wanted.split("|"))


SPELLINGS = {
    "CN": {
        "+86 137-0000-0001": "13700000001",
        "8613700000001": "13700000001",
        "008613700000001": "13700000001",
        "13700000001": "13700000001",
        "010-12345678": "1012345678",
        "+86 10 12345678": "1012345678",
        "86123456": "86123456",
        "0044 20 7946 0000": "+442079460000",
        "110": "110",
    },
    "IN": {"9198765432": "9198765432", "919198765432": "9198765432"},
    "1": {"+1 202 555 0100": "2025550100", "12025550100": "2025550100"},
}


@pytest.mark.parametrize("country", SPELLINGS)
def test_a_country_gives_each_number_one_spelling(tmp_path, country):
    wanted = list(SPELLINGS[country].values())
    lines = [f"{number},110,20240302091011,5" for number in SPELLINGS[country]]
    landed = read(tmp_path, "call_record", lines, country=country).records
    assert [record["caller"] for record in landed] == wanted
    numbering = subscriber_ids(country, "settings")
    assert list(map(numbering.number, SPELLINGS[country])) == wanted
    assert list(map(numbering.number, wanted)) == wanted


def test_subscribers_change_only_where_there_is_a_country(tmp_path):
    logged = ["8613700000001", "+8613700000001", "10.0.0.1", "guest-7"]
    lines = [flow_line(phone=each) for each in logged]
    assert values(read(tmp_path, "operator_flow", lines), "subscriber") == [(n,) for n in logged]
    assert values(read(tmp_path, "operator_flow", lines, country=86), "subscriber") == [
        ("13700000001",),
        ("13700000001",),
        ("10.0.0.1",),
        ("guest-7",),
    ]


def test_an_unknown_country_is_refused():
    with pytest.raises(SettingsError, match="'China' is not a country"):
        subscriber_ids("China", "settings")


def test_numbers_that_pandas_saved_as_floats(tmp_path):
    lines = [",caller,callee,start,seconds", "0,13700000001.0,110.0,2024-03-14 09:10:11,65.0"]
    preview = read(tmp_path, "call_record", lines)
    assert values(preview, "caller", "callee", "duration_s") == [("13700000001", "110", 65)]
    assert subscriber_ids("CN", "settings").number("8613700000001.0") == "13700000001"


def test_a_subscriber_saved_as_a_float_is_the_same_person_unless_rounded(tmp_path):
    lines = [flow_line(phone=each) for each in ("13700000001.0", "10.0.0.0", "1.37E+10")]
    preview = read(tmp_path, "operator_flow", lines)
    assert values(preview, "subscriber") == [("13700000001",), ("10.0.0.0",)]
    assert "subscriber is not a whole id" in reasons(preview)[0]
