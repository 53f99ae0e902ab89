"""Masking, and the way that numbers are written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logpond.report import units
from logpond.report.masking import mask, observation_mask
from tests.support import deliver, make_project


@pytest.mark.parametrize(
    "number",
    [
        "13912345678",
        "+86 139-1234-5678",
        "(415) 555-0123",
        "06.12.34.56.78",
        "86%20139%201234%205678",
        "%31%33%39%31%32%33%34%35",
        "139%2D1234%2D5678",
        "139+1234+5678",
        "１３９１２３４５６７８",
        "2012031456",
        "5550123",
        "138%20-%200013%20-%208002",
        "06/12/34/56/78",
        "06%2F12%2F34%2F56%2F78",
        "(0 30) / 12 34 56",
        "138%25200013%25208002",
        "138%C2%A00013%E2%80%938002",
        "１３８－００１３　８００２",
        "%EF%BC%91%EF%BC%93%EF%BC%98-0013",
        r"138\xE2\x80\x910013\u00a08002",
        "138&nbsp;0013&#45;8002",
        "138·0013·8002",
        "M&uuml;ller 138&amp;nbsp;0013%A08002",
        r"06\/12\/34\/56\/78",
        "138%090013%0D%0A8002",
        "138  -  0013  -  8002",
    ],
)
def test_no_digit_of_a_phone_number_is_left(number):
    assert not any(map(str.isdigit, mask(f"http://a.cn/?tel={number}&next")))


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-02 09:10:11",
        "logs/2024-03-02/FlumeData.1709308800000",
        "access.log-20240302.gz",
        "logs/web01/2024-03-02/access.log",
        "logs/gw1/2024/03/02/a",
        "http://a.cn/2024/03/02/123456.html",
        "http://a.cn/2024/03/12345.html?q=%E6%96%B0%E9%97%BB%20%20%20%20",
        "02/03/2024 09:10",
        "expected 49 fields, found 7",
    ],
)
def test_dates_file_counters_and_short_numbers_stay(text):
    assert mask(text) == text


def test_an_id_that_a_model_keeps_as_a_number_is_no_measure(tmp_path):
    columns = "[{name: phone, data_type: bigint}, {name: cents, data_type: bigint}]"
    project = make_project(tmp_path)
    deliver(project, "models/marts/http/sales.sql", "select 1")
    deliver(
        project, "models/marts/http/sales.yml", f"models: [{{name: sales, columns: {columns}}}]"
    )
    masked = observation_mask(project)("phone 13912345678, cents 12345678")
    assert masked == "phone •••••••••••, cents 12345678"


@given(st.text("0123456789-. %a\t", max_size=12), st.integers(10**9, 10**13), st.text(max_size=5))
def test_a_number_is_masked_whatever_is_around_it(before, number, after):
    assert str(number) not in mask(f"{before}{number}{after}")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (units.size(0), "0 B"),
        (units.size(999), "999 B"),
        (units.size(999_600), "1.00 MB"),
        (units.size(99_960_000), "100 MB"),
        (units.size(12_340_000_000), "12.3 GB"),
        (units.rounded(999_999), "999,999"),
        (units.rounded(2_500_000_000), "2.50 billion"),
        (units.percent(1, 10**6), "<0.1%"),
        (units.percent(999_999, 10**6), ">99.9%"),
        (units.percent(0, 0), "–"),
        (units.duration(7_325), "2 h 2 min"),
        (units.span("2023-12-30", "2024-01-02"), "30 December 2023 – 2 January 2024"),
        (units.span("2024-01-30", "2024-02-02"), "30 January – 2 February 2024"),
    ],
)
def test_units(written, expected):
    assert written.replace("\u00a0", " ") == expected
