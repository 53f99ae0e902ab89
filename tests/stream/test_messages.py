from datetime import UTC, datetime

import pytest

from logpond.base.errors import SettingsError
from tests.stream.polls import parsed, topic_project
from tests.support import flow_line


def flume_event(body):
    """Avro by hand: one header, `k: v`, the end of the map, and a body of 64 to 8,191 bytes."""
    length = len(body) * 2
    return b"\x02\x02k\x02v\x00" + bytes([length & 0x7F | 0x80, length >> 7]) + body


def test_each_line_of_a_message_is_parsed_and_keeps_its_place(tmp_path):
    good = flow_line()
    values = [f"{good}\n", f"{good}\r\n\nbad 1", b"\xff 1", b"", "9" * (2**20 + 1)]
    lines = parsed(topic_project(tmp_path), values, first=10)
    assert lines.select("offset", "line_no", "outcome").rows() == [
        (10, 1, "rows_landed"),
        (11, 1, "rows_landed"),
        (11, 2, "skipped"),
        (11, 3, "rejected"),
        (12, 1, "rejected"),
        (13, 1, "skipped"),
        (14, 1, "rejected"),
    ]
    assert "'encoding'" in lines["reason"][4]


def test_a_bad_line_is_no_title_just_because_a_poll_began_with_it(tmp_path):
    lines = parsed(topic_project(tmp_path), ["bad 1", "time phone host", flow_line()])
    assert lines["outcome"].to_list() == ["rejected", "skipped", "rows_landed"]


def test_anything_but_one_whole_flume_event_is_a_reject(tmp_path):
    event = flume_event(flow_line().encode())
    broken = [*(event[:cut] for cut in range(1, len(event))), event + b"\0", flow_line().encode()]
    broken += [
        b"\xff" * 20,
        b"\0\x01",
        b"\0" + b"\xfe" * 8 + b"\x7f",
        b"\0" + b"\xfe" * 5 + b"\x7f",
    ]
    lines = parsed(topic_project(tmp_path, {"kafka": {"wrapper": "flume"}}), [event, *broken])
    assert lines["outcome"].to_list() == ["rows_landed"] + ["rejected"] * len(broken)
    assert lines["reason"][1:].str.contains("not a Flume Avro event").all()


def test_a_header_comes_from_the_settings_and_a_folders_day_from_the_message(tmp_path):
    fields = {"subscriber": "who", "url": "page"}
    formats = {
        "own": {"dataset": "http", "kind": "delimited", "fields": fields, "dated_by": "folder"}
    }
    with pytest.raises(SettingsError, match="Give that row as"):
        topic_project(tmp_path, {"format": "own"}, formats=formats)
    source = {"format": "own", "kafka": {"header": "page\twho"}}
    project = topic_project(tmp_path, source, formats=formats, timezone="Asia/Shanghai")
    [row] = parsed(project, ["a.cn/x\t7"]).to_dicts()
    assert (str(row["dt"]), row["subscriber"], row["url"]) == ("2024-05-06", "7", "http://a.cn/x")


def test_a_timestamp_that_cannot_be_true_counts_as_now(tmp_path):
    before = datetime.now(UTC).date()
    lines = parsed(topic_project(tmp_path), ["bad 1"], sent=datetime(1969, 1, 1, tzinfo=UTC))
    assert before <= lines["fallback_day"].item() <= datetime.now(UTC).date()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"path": "kafka://broker:9092"}, "kafka://host:port/topic"),
        ({"path": "kafka://me:hunter2@broker/logs"}, "give Kafka's login as"),
        ({"marker": "%Y-%m-%d/_SUCCESS"}, "'marker' is for files"),
        ({"path": "logs", "land": False}, "are for a kafka:// path"),
        ({"land": False, "required": True}, "cannot be 'required'"),
        ({"kafka": {"user": "me", "password": "hunter2"}}, "go together"),
        ({"kafka": {"ca_file": "ca.pem"}}, "only with 'tls: true'"),
    ],
)
def test_settings_that_cannot_work_are_refused(tmp_path, source, message):
    with pytest.raises(SettingsError, match=message) as refusal:
        topic_project(tmp_path, source)
    assert "hunter2" not in str(refusal.value)
