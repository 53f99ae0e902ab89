"""The rules that hold for every format."""

import gzip
import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from logpond.parsing import chunks
from logpond.pipeline.run import land
from logpond.pipeline.status import day_statuses
from tests.support import deliver, flow_line, flow_lines, flow_project, query, rows

DAY, NEXT = "2024-03-01", "2024-03-02"
LINES = flow_lines(DAY, 3)
TEXT = "".join(f"{line}\n" for line in LINES)
HEADER = "时间\t手机号\t基站\t地址\t域名\t类型\t上行包\t下行包\t上行\t下行\t状态"


def landed(folder, content, name="logs/a.log", **source):
    project = flow_project(folder, source)
    deliver(project, name, content)
    assert land(project).ok
    return project


def counts(project):
    return {
        day["dt"]: (day["rows_landed"], day["rejected"], day["skipped"])
        for day in day_statuses(project)
    }


@pytest.mark.parametrize(
    ("content", "skipped"),
    [
        pytest.param(b"\xef\xbb\xbf" + TEXT.encode(), 0, id="bom"),
        pytest.param(TEXT.replace("\n", "\r\n"), 0, id="crlf"),
        pytest.param(TEXT.rstrip("\n"), 0, id="no last newline"),
        pytest.param(TEXT.replace("\t", " \t "), 0, id="spaces"),
        pytest.param(TEXT.replace("\n", "\t\n"), 0, id="trailing tab"),
        pytest.param(gzip.compress(TEXT.encode()), 0, id="gzip"),
        pytest.param(
            gzip.compress(TEXT.encode()[:20]) + gzip.compress(TEXT.encode()[20:]), 0, id="members"
        ),
        pytest.param(f"# note\n\n{TEXT}\t\t\t\n  \n", 4, id="blanks and comments"),
        pytest.param(f"{HEADER}\n{TEXT}{HEADER}\n", 2, id="headers"),
        pytest.param(f"Traffic report 2024\n\n{HEADER}\n{TEXT}", 3, id="title"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_rows(tmp_path, content, skipped):
    project = landed(tmp_path, content)
    assert rows(
        project, "select subscriber, url, logged_category, down_bytes from landed.http"
    ) == [(f"1370000000{n}", "http://a.cn/", "综合门户", 2) for n in range(3)]
    assert counts(project) == {DAY: (3, 0, skipped)}


def test_a_title_with_no_header_under_it_is_a_reject(tmp_path):
    assert counts(landed(tmp_path, f"Traffic report\n{TEXT}")) == {DAY: (3, 1, 0)}


def test_another_separator_is_named_and_can_be_set(tmp_path):
    wrong = landed(tmp_path / "wrong", TEXT.replace("\t", ";"))
    assert "'delimiter'" in query(wrong, "from landed.rejects")[0]["reason"]
    assert counts(landed(tmp_path / "set", TEXT.replace("\t", ";"), delimiter=";")) == {
        DAY: (3, 0, 0)
    }


def test_a_line_that_does_not_decode_is_a_reject_and_its_neighbours_land(tmp_path):
    content = b"\n".join([LINES[0].encode(), LINES[1].encode("gb18030"), LINES[2].encode()])
    project = landed(tmp_path, content)
    (reject,) = query(project, "from landed.rejects")
    assert (reject["file"], reject["line_no"]) == ("logs/a.log", 2)
    assert "'encoding'" in reject["reason"]
    assert "\\xd7" in reject["line"]
    assert counts(project) == {DAY: (2, 1, 0)}


def test_the_encoding_setting_is_used(tmp_path):
    project = landed(tmp_path, TEXT.encode("gb18030"), encoding="GB18030")
    assert rows(project, "select distinct logged_category from landed.http") == [("综合门户",)]


def test_a_line_over_a_megabyte_is_kept_cut_short(tmp_path):
    project = landed(tmp_path, [LINES[0], flow_line(host="x" * 3_000_000), LINES[1]])
    (reject,) = query(project, "from landed.rejects")
    assert (reject["line_no"], len(reject["line"])) == (2, 4096)
    assert "1 MB" in reject["reason"]
    assert rows(project, "select line_no from landed.http order by 1") == [(1,), (3,)]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (flow_line("1989-12-31 23:59:59"), "before 1990"),
        (flow_line(f"{datetime.now(UTC) + timedelta(days=2):%Y-%m-%d}"), "ahead of the clock"),
        (flow_line().replace("1709294400000", "1.70929E+12"), "time"),
        (flow_line().replace("1709294400000", "9" * 40), "ahead of the clock"),
        (flow_line(up=-5), "up_bytes"),
        (flow_line(down="12x"), "down_bytes"),
        (flow_line(down=2**63 - 1), "down_bytes"),
        (flow_line()[:30], "found 3"),
        (flow_line() + flow_line(), "found 21"),
        (f"{flow_line()}\r{flow_line()}", "carriage return"),
    ],
    ids=range(10),
)
def test_a_bad_record_is_a_reject_with_its_text_and_reason(tmp_path, line, reason):
    (reject,) = query(landed(tmp_path, [LINES[0], line]), "from landed.rejects")
    assert (reject["dt"], reject["source"], reject["line"]) == (DAY, "gw", line)
    assert reason in reject["reason"]


def test_absent_bytes_are_zero_and_other_absent_values_null(tmp_path):
    project = landed(tmp_path, [flow_line(phone="-", host="", up="", down="-")])
    found = rows(project, "select subscriber, host, url, up_bytes, down_bytes from landed.http")
    assert found == [(None, None, None, 0, 0)]


def test_records_go_to_their_local_day_whatever_the_folder(tmp_path):
    project = flow_project(tmp_path, timezone="Asia/Shanghai")
    lines = [flow_line(f"{DAY} 15:59:59.999"), flow_line(f"{DAY} 16:00:00")]
    deliver(project, "logs/2020-01-01/a", lines)
    land(project)
    assert rows(project, "select dt, event_time, local_time from landed.http order by dt") == [
        (DAY, datetime(2024, 3, 1, 15, 59, 59, 999000), datetime(2024, 3, 1, 23, 59, 59, 999000)),
        (NEXT, datetime(2024, 3, 1, 16), datetime(2024, 3, 2)),
    ]


@pytest.mark.parametrize("lines_per_chunk", [1, 100])
def test_an_undated_reject_takes_the_day_of_the_nearest_record(
    tmp_path, monkeypatch, lines_per_chunk
):
    monkeypatch.setattr(chunks, "CHUNK_LINES", lines_per_chunk)
    monkeypatch.setattr("logpond.landing.reading.BLOCK_BYTES", 16)
    dated = flow_line("2024-03-09", up="x")
    lines = ["?", LINES[0], "?", "?", "?", flow_line(NEXT), dated, "?"]
    found = rows(landed(tmp_path, lines), "select line_no, dt from landed.rejects order by 1")
    assert found == [(1, DAY), (3, DAY), (4, DAY), (5, NEXT), (7, "2024-03-09"), (8, NEXT)]


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("logs/2023-05-06/a", "2023-05-06"),
        ("logs/2023/05/06/13/a", "2023-05-06"),
        ("logs/access.log-20230506", "2023-05-06"),
        ("logs/FlumeData.1709308800000", "2022-02-02"),
    ],
)
def test_with_no_record_near_the_path_then_the_clock_gives_the_day(tmp_path, name, day):
    project = flow_project(tmp_path)
    changed = datetime(2022, 2, 2, 12, tzinfo=UTC).timestamp()
    os.utime(deliver(project, name, "?\n# note\n"), (changed, changed))
    land(project)
    assert counts(project) == {day: (0, 1, 1)}


def test_hidden_and_open_files_wait(tmp_path):
    project = flow_project(tmp_path)
    for number, name in enumerate([".a", "_a", "_temporary/a", "open.tmp", "abandoned.tmp"]):
        path = deliver(project, f"logs/{name}", flow_lines(DAY, 1, first=number))
    os.utime(path, (time.time() - 3700,) * 2)
    land(project)
    assert rows(project, "select subscriber from landed.http") == [("13700000004",)]


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ({"path": "logs"}, [0, 1, 2, 3]),
        ({"path": "logs/a.log"}, [0]),
        ({"path": "logs/*/*.log"}, [1, 2]),
        ({"path": "logs/**/*.log"}, [0, 1, 2]),
        ({"path": "logs/2024-*"}, [1, 2, 3]),
        ({"exclude": "*.err"}, [0, 1, 2]),
        ({"exclude": ["2024-01-01", "logs/a.log"]}, [2, 3]),
        ({"since": "2024-02-01"}, [0, 2, 3]),
    ],
)
def test_a_source_chooses_its_files(tmp_path, source, wanted):
    project = flow_project(tmp_path, source)
    names = ["a.log", "2024-01-01/b.log", "2024-02-01/c.log", "2024-02-01/d.err"]
    for number, name in enumerate(names):
        deliver(project, f"logs/{name}", [flow_line(up=number)])
    assert land(project).ok
    assert rows(project, "select up_bytes from landed.http order by 1") == [(n,) for n in wanted]


def test_many_small_files_leave_one_parquet_file_a_day(tmp_path):
    project = flow_project(tmp_path)
    for number in range(300):
        deliver(project, f"logs/FlumeData.{number}", flow_lines([DAY, NEXT][number % 2], 1, number))
    land(project)
    assert counts(project) == {DAY: (150, 0, 0), NEXT: (150, 0, 0)}
    assert len(list(tmp_path.glob("warehouse/landed/http/dt=*/*.parquet"))) == 2
