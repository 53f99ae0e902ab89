import gzip

import polars as pl
import pytest

from logpond.base.errors import SettingsError
from logpond.landing.kafka.messages import Messages, parse_messages
from logpond.pipeline.run import land
from tests.support import deliver, flow_line, flow_lines, flow_project, make_project, rows

# In UTF-16 the first has a newline's byte, the second a NUL, and the fish takes two code units.
AWKWARD = "上一🐟"
LINES = [line.replace("综合门户", AWKWARD) for line in flow_lines("2024-03-01", 200)]
LANDED = "select subscriber, logged_category from landed.http order by 1"
EXPECTED = [(f"137{n:08d}", AWKWARD) for n in range(200)]


def saved(lines, encoding="utf-16-le", mark="\ufeff"):
    """By default, as Windows PowerShell's `>` saves them."""
    return (mark + "".join(f"{line}\r\n" for line in lines)).encode(encoding, "surrogatepass")


@pytest.mark.parametrize(
    ("encoding", "data"),
    [
        ("UTF16", saved(LINES)),
        ("utf-16", gzip.compress(saved(LINES, "utf-16-be"))),
        ("utf-16le", saved(LINES) + bytes(101)),
        ("utf-16-be", saved(LINES, "utf-16-be", mark="")),
    ],
    ids=["PowerShell", "gzipped", "padded", "no mark"],
)
def test_it_lands_as_the_same_text(tmp_path, encoding, data):
    project = flow_project(tmp_path, {"encoding": encoding})
    deliver(project, "logs/a", data)
    (report,) = land(project).landings
    assert rows(project, LANDED) == EXPECTED
    assert report.total("records_read") == 200


def test_a_file_that_grows_from_the_middle_of_a_character_lands_once(tmp_path):
    project, data = flow_project(tmp_path, {"encoding": "utf-16"}), saved(LINES)
    fish = data.index("🐟".encode("utf-16-le"), 9000)
    for length in (fish + 1, fish + 2, len(data)):
        deliver(project, "logs/a", data[:length])
        land(project)
    assert rows(project, LANDED) == EXPECTED
    assert rows(project, "select * from landed.rejects") == []


def test_files_joined_with_their_marks_add_nothing(tmp_path):
    project = flow_project(tmp_path, {"encoding": "utf-16"})
    deliver(project, "logs/a", first := saved(LINES[:100]))
    deliver(project, "logs/b", second := saved(LINES[100:]))
    land(project)
    deliver(project, "logs/both", first + second)
    land(project)
    assert rows(project, LANDED) == EXPECTED


def test_a_bad_code_unit_is_one_reject_and_a_file_with_no_mark_is_reported(tmp_path):
    project = flow_project(tmp_path, {"encoding": "utf-16"})
    deliver(project, "logs/a", saved([flow_line() + "\ud83d", *LINES]))
    deliver(project, "logs/b", [flow_line()])
    (report,) = land(project).landings
    assert rows(project, LANDED) == EXPECTED
    [(line_no, reason, line)] = rows(project, "select line_no, reason, line from landed.rejects")
    assert (line_no, line) == (1, flow_line() + r"\x3d\xd8")
    assert "not utf-16 text" in reason
    [problem] = report.problems
    assert "logs/b does not start with UTF-16's byte order mark" in problem


def test_a_header_is_found(tmp_path):
    source = {"format": "call_record", "path": "logs", "encoding": "utf-16"}
    project = make_project(tmp_path, sources={"calls": source})
    lines = ["seconds,start,callee,caller", "7,2024-03-01 10:00:00,13700000002,13700000001"]
    deliver(project, "logs/a.csv", saved(lines))
    land(project)
    assert rows(project, "select caller, duration_s from landed.call") == [("13700000001", 7)]


@pytest.mark.parametrize("wrong", ["utf-8", "utf-16-be"])
def test_a_redo_replaces_what_landed_under_the_wrong_encoding(tmp_path, wrong):
    project = flow_project(tmp_path, {"encoding": wrong})
    deliver(project, "logs/a", saved(LINES))
    land(project)
    assert rows(project, "select * from landed.rejects")

    project = flow_project(tmp_path, {"encoding": "utf-16"})
    land(project, ["gw"], redo=True)

    assert rows(project, LANDED) == EXPECTED
    assert rows(project, "select * from landed.rejects") == []


def test_kafka_messages_are_read(tmp_path):
    project = flow_project(tmp_path, {"path": "kafka://127.0.0.1:9/t", "encoding": "utf-16"})
    values = [saved(LINES[:2]), saved(LINES[2:3], "utf-16-be"), LINES[3].encode("utf-16") + b"x"]
    places = pl.DataFrame({"partition": 0, "offset": [0, 1, 2], "sent_ms": 0})
    parsed = parse_messages(Messages(values, places, {0: range(3)}), project.source("gw"))
    assert parsed["outcome"].to_list() == [*["rows_landed"] * 3, "rejected"]
    assert parsed.select("subscriber", "logged_category").rows()[:3] == EXPECTED[:3]


def test_a_raw_table_is_refused(tmp_path):
    with pytest.raises(SettingsError, match="Hive cannot split UTF-16"):
        flow_project(tmp_path, {"encoding": "utf-16", "raw_table": True})
