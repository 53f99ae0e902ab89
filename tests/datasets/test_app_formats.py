import json
from datetime import datetime

import pytest

from logpond.base.errors import SettingsError
from logpond.pipeline.run import land
from tests.datasets.reading import read, reasons, values
from tests.support import deliver, make_project, rows

LOGGER = {"logger": "com.example.SearchLog"}


def action(at="2024-03-02 09:10:11", read_time="", channel=0, **param):
    usual = {"action": "read", "userId": "7", "articleId": "501", "algorithmCombine": "C2"}
    return json.dumps(
        {"actionTime": at, "readTime": read_time, "channelId": channel, "param": usual | param}
    )


def search(message, count=412870, logger="com.example.SearchLog", day="02"):
    thread = "[[ACTIVE] ExecuteThread: '3' for queue: 'weblogic.kernel.Default (self-tuning)']"
    return f"{count} {thread} DEBUG {logger}  {day} Mar 2024 09:10:11,045 - {message}"


def test_ids_are_text_and_lists_are_lists_however_they_are_written(tmp_path):
    lines = [
        action(action="exposure", articleId="[501, 502]"),
        action(action="Exposure", articleId=[501, "502"], userId=7),
        action(action="exposure", articleId="[]"),
        "INFO {main} 用户 " + action(read_time="1450", articleId=12345678901234567890),
        action(action="follow", read_time=20, articleId=None, channel="12"),
    ]
    columns = "action", "user_id", "article_ids", "channel_id", "read_ms"
    assert values(read(tmp_path, "user_action", lines), *columns) == [
        ("exposure", "7", "501,502", "0", None),
        ("exposure", "7", "501,502", "0", None),
        ("exposure", "7", None, "0", None),
        ("read", "7", "12345678901234567890", "0", 1450),
        ("follow", "7", None, "12", 20),
    ]


BAD_ACTIONS = {
    action()[:-9]: "no whole JSON object",
    action()[:70] + action(): "no whole JSON object",
    action()[10:]: "the time is missing|no whole JSON",
    "[1, 2]": "no whole JSON object",
    action(read_time="long"): "read_ms is not a whole number",
    action(read_time=1.5): "read_ms is not a whole number",
    action(read_time=-1): "read_ms is not a whole number from 0",
    action(userId={"id": 7}): "user_id is of the wrong type: param.userId is an object",
    action(userId=[7]): "param.userId is a list",
    action(channel=True): "channelId is true or false",
    action(articleId="[501, 5"): "article_ids is not a value or a whole, flat list",
    action(articleId=[[1], [2]]): "article_ids is not a value or a whole, flat list",
    action(action=""): "action is missing",
    action(at="2024-02-30 09:00:00"): "the time is missing, impossible",
}


def test_a_bad_action_is_a_reject_with_its_reason_and_its_neighbours_land(tmp_path):
    preview = read(tmp_path, "user_action", [action(), *BAD_ACTIONS, action()])
    assert len(preview.records) == 2
    for found, wanted in zip(reasons(preview), BAD_ACTIONS.values(), strict=True):
        assert any(each in found for each in wanted.split("|"))


def test_only_the_loggers_searches_count(tmp_path):
    lines = [
        search("FIND_ORDER-OFFICE-STATUS-ORDERNO"),
        search("FIND_ORDER-STATUS-OFFICE-STATUS-"),
        search("FIND_ALL"),
        search("FIND_X-A", logger="com.example.SearchLogger"),
        search("quoting com.example.SearchLog  02 Mar 2024 09:10:11,045 - F-A", logger="a.B"),
        search("cache warmed in 3 ms"),
        "java.lang.IllegalStateException: no session",
        "\tat com.example.SearchLog.write(SearchLog.java:12)",
        search("FIND_ORDER-OFFICE", day="31").replace("Mar", "Feb"),
        search("")[:-12],
    ]
    preview = read(tmp_path, "search_log4j", lines, LOGGER)
    assert values(preview, "function_name", "criteria") == [
        ("FIND_ORDER", "OFFICE,ORDERNO,STATUS"),
        ("FIND_ORDER", "OFFICE,STATUS"),
        ("FIND_ALL", None),
    ]
    assert preview.records[0]["event_time"] == datetime(2024, 3, 2, 9, 10, 11, 45000)
    assert preview.counts == {"rows_landed": 3, "skipped": 5, "rejected": 2}
    assert "impossible" in reasons(preview)[0]
    assert "cut off" in reasons(preview)[1]


def test_records_glued_on_one_line_both_count(tmp_path):
    lines = [
        search("A-ORDERNO") + search("B-LINE2", 412871) + search("C-X", 412999),
        search("done", logger="a.B") + search("D-Y", 412871),
    ]
    preview = read(tmp_path, "search_log4j", lines, LOGGER)
    assert values(preview, "line_no", "function_name", "criteria") == [
        (1, "A", "ORDERNO"),
        (1, "B", "LINE2"),
        (1, "C", "X"),
        (2, "D", "Y"),
    ]


def test_a_glued_last_line_that_grows_is_read_as_if_once(tmp_path):
    project = make_project(
        tmp_path, sources={"app": {"format": "search_log4j", "path": "logs", **LOGGER}}
    )
    text = search("A-X") + "\n" + search("B-X") + search("C-ORDERNO", 412871) + "\n"
    for end in (-5, None):
        deliver(project, "logs/app.log", text[:end])
        assert land(project).ok
    assert rows(project, "select function_name, criteria from landed.search order by 1") == [
        ("A", "X"),
        ("B", "X"),
        ("C", "ORDERNO"),
    ]


def test_a_search_source_needs_its_logger(tmp_path):
    with pytest.raises(SettingsError, match="needs 'logger'"):
        read(tmp_path, "search_log4j", [])


def test_an_id_written_as_a_float_is_the_same_id_unless_it_lost_digits(tmp_path):
    lines = [
        action(articleId=[501.0, 502.0], userId=7.0),
        action(articleId="[501.0, 502.0]", userId="7.0"),
        action(articleId=[501.0, "502"], userId=float("nan")),
        action(userId=12345678901234567890.0),
        action(articleId=[1, 1e21]),
    ]
    preview = read(tmp_path, "user_action", lines)
    assert values(preview, "user_id", "article_ids") == [
        (who, "501,502") for who in ("7", "7", None)
    ]
    assert ["has lost digits" in each for each in reasons(preview)] == [True, True]


def test_half_an_emoji_costs_only_that_character(tmp_path):
    texts = ["cut \ud83d", "\ude00 \U0001f600", "\\ud83d \ud83d\ud83d"]
    lines = [action(), *(action(algorithmCombine=each) for each in texts)]
    preview = read(tmp_path, "user_action", [*lines, lines[1][:-1]])
    wanted = ["C2", "cut \ufffd", "\ufffd \U0001f600", "\\ud83d \ufffd\ufffd"]
    assert values(preview, "algorithm") == [(each,) for each in wanted]
    assert len(preview.rejects) == 1
