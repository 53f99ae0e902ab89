from datetime import datetime

import polars as pl
import pytest

from logpond.landing.preview import preview_source
from logpond.parsing.urls import clean_urls
from tests.support import deliver, make_project, sample

WHEN = "[01/Mar/2024:23:30:00 -0500]"


def parsed(folder, format, lines, timezone="UTC", **source):
    sources = {"web": {"format": format, "path": "logs", **source}}
    project = make_project(folder, timezone=timezone, sources=sources)
    deliver(project, "logs/a", lines)
    return preview_source(project, "web", 10)


def test_a_real_gateway_row(tmp_path):
    text = sample("operator_http.log").read_text()
    (row,) = parsed(tmp_path, "operator_http", text, "Asia/Shanghai", region="henan").records
    assert (
        row.items()
        >= {
            "dt": "2013-07-24",
            "event_time": datetime(2013, 7, 23, 19, 58, 23, 880000),
            "region": "henan",
            "subscriber": "8613600000000",
            "cell": "10000-20000",
            "client_ip": "10.184.0.1",
            "host": "mobads-logs.baidu.com",
            "url": "http://mobads-logs.baidu.com/dc?type=20&st=pv&rnd=0.9601120455190539",
            "raw_url": None,
            "status": 200,
            "up_bytes": 1317,
            "down_bytes": 291,
        }.items()
    )


def test_empty_gateway_fields_move_nothing_and_positions_can_be_overridden(tmp_path):
    fields = [""] * 49
    fields[0], fields[7], fields[27], fields[28], fields[34] = (
        "1709294400",
        "imsi",
        "A.cn",
        "/x",
        "9",
    )
    (row,) = parsed(
        tmp_path, "operator_http", ["\t".join(fields)], fields={"subscriber": 7}
    ).records
    assert (row["subscriber"], row["cell"], row["url"]) == ("imsi", None, "http://a.cn/x")
    assert (row["up_bytes"], row["down_bytes"]) == (0, 9)


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        (
            f'1.2.3.4 - - {WHEN} "GET /a?b=1 HTTP/1.1" 200 5',
            {
                "dt": "2024-03-02",
                "url": "http://web/a?b=1",
                "subscriber": "1.2.3.4",
                "down_bytes": 5,
            },
        ),
        (
            f'Shop.cn:443 ::1 - - {WHEN} "POST //x HTTP/2.0" 302 - "-" "curl" 0.003 "more"',
            {
                "url": "http://shop.cn//x",
                "client_ip": "::1",
                "referrer": None,
                "user_agent": "curl",
            },
        ),
        (
            f'1.2.3.4 - Ann Lee {WHEN} "GET http://b.cn:80 HTTP/1.0" 200 5',
            {"client_ip": "1.2.3.4", "url": "http://b.cn/", "raw_url": "http://b.cn:80"},
        ),
        (
            f'1.2.3.4, 10.0.0.1 - - {WHEN} "GET /a b HTTP/1.1" 200 5',
            {"url": "http://web/a b", "client_ip": "1.2.3.4"},
        ),
        (
            rf'1.2.3.4 - - {WHEN} "GET / HTTP/1.1" 200 5 "-" "a \"b\" c"',
            {"user_agent": r"a \"b\" c"},
        ),
        (f'1.2.3.4 - - {WHEN} "-" 408 0 "-" "-"', {"url": None, "method": None, "host": "web"}),
        (f'1.2.3.4 - - {WHEN} "OPTIONS * HTTP/1.0" 200 0', {"url": None, "method": "OPTIONS"}),
        (rf'1.2.3.4 - - {WHEN} "\x16\x03\x01" 400 0', {"url": None, "status": 400}),
        ('1.2.3.4 - - [2024-03-01T23:30:00-05:00] "GET / HTTP/1.1" 200 5', {"dt": "2024-03-02"}),
        ('1.2.3.4 - - [01/MAR/2024:23:30:00 +0000] "GET / HTTP/1.1" 200 5', {"dt": "2024-03-01"}),
    ],
    ids=range(10),
)
def test_combined(tmp_path, line, wanted):
    (row,) = parsed(tmp_path, "combined", [line]).records
    assert {name: row[name] for name in wanted} == wanted


def test_a_time_with_no_zone_is_in_the_sources(tmp_path):
    sources = {"web": {"format": "combined", "path": "logs", "timezone": "Asia/Tokyo"}}
    project = make_project(tmp_path, timezone="Asia/Shanghai", sources=sources)
    deliver(project, "logs/a", ['1.2.3.4 - - [02/Mar/2024:00:30:00] "GET / HTTP/1.1" 200 5'])
    (row,) = preview_source(project, "web", 1).records
    assert (row["dt"], row["local_time"]) == ("2024-03-01", datetime(2024, 3, 1, 23, 30))


def test_a_line_cut_inside_quotes_is_a_reject_even_with_the_next_glued_on(tmp_path):
    whole = f'1.2.3.4 - - {WHEN} "GET / HTTP/1.1" 200 5 "http://r.cn/" "Mozilla/5.0"'
    found = parsed(tmp_path, "combined", [whole[:-5], whole[:-20], whole[:-5] + whole])
    assert found.counts == {"rejected": 3}


def test_a_line_torn_outside_quotes_with_the_next_glued_on_is_a_reject(tmp_path):
    whole = f'1.2.3.4 - - {WHEN} "GET / HTTP/1.1" 200 5 "-" "curl"'
    torn = [f'{whole} "10.0', f"{whole} 0.0", f"{whole} ", "9.9.9.9 - - ", "9.9.9.9 - "]
    assert parsed(tmp_path, "combined", [each + whole for each in torn]).counts == {"rejected": 5}
    extras = ['[pool-80] "x y" [a]', '[::1]:80 "HIT"', '[] "-"']
    found = parsed(tmp_path, "combined", [f"{whole} {each}" for each in extras])
    assert found.counts == {"rows_landed": 3}


@pytest.mark.parametrize("hole", [1, 3_000_000])
def test_the_hole_that_copytruncate_leaves_is_no_part_of_a_line(tmp_path, hole):
    line = f'1.2.3.4 - - {WHEN} "GET / HTTP/1.1" 200 5'
    records = parsed(tmp_path, "combined", ["\0" * hole + line] * 2).records
    assert [row["subscriber"] for row in records] == ["1.2.3.4"] * 2


@pytest.mark.parametrize(
    ("logged", "drop", "url", "host"),
    [
        ("Example.COM", [], "http://example.com/", "example.com"),
        ("HTTPS://A.cn:443/Path#top", [], "https://a.cn/Path", "a.cn"),
        ("http://a.cn:443", [], "http://a.cn:443/", "a.cn"),
        ("a.cn:8080?x=1", [], "http://a.cn:8080/?x=1", "a.cn"),
        ("http://ann:secret@a.cn/b@c", [], "http://a.cn/b@c", "a.cn"),
        ("http://[::1]:80/", [], "http://[::1]/", "[::1]"),
        ("a.cn/r?u=http://b.cn/", [], "http://a.cn/r?u=http://b.cn/", "a.cn"),
        ("a.cn/?z=1&utm_a=2&a=utm_b&utm_c", ["utm_*"], "http://a.cn/?z=1&a=utm_b", "a.cn"),
        ("a.cn/?utm_a=2", ["utm_*"], "http://a.cn/", "a.cn"),
        ("a.cn/?sid=1&side=2&a.b=3&axb=4", ["sid", "a.b"], "http://a.cn/?side=2&axb=4", "a.cn"),
        ("a.cn/新闻?x=1", ["all"], "http://a.cn/新闻", "a.cn"),
        ("http://", [], None, None),
    ],
)
def test_urls_are_cleaned(logged, drop, url, host):
    assert clean_urls(pl.Series([logged, None]), drop).rows() == [(url, host), (None, None)]
