"""The keys with which a format declares its escaping, durations, `extra` and parts of a URL."""

import json

import pytest

from logpond.base.errors import SettingsError
from tests.datasets.reading import read, reasons, values

WHEN = "2024-03-02 09:10:11"


def rows(folder, keys, *lines, **settings):
    """`lines` are cells after the time."""
    fields = {"event_time": 0, **keys.pop("fields")}
    format = {"dataset": "http", "kind": "delimited", "fields": fields, **keys}
    return read(folder, format, ["\t".join([WHEN, *line]) for line in lines], **settings)


@pytest.mark.parametrize(
    ("escaping", "logged", "url", "agent"),
    [
        (
            "backslash",
            r"/\xC3\xa9\x22\x5Cx41\xFF\x0A",
            "/%C3%A9%22%5Cx41%FF%0A",
            r'/é"\x41\xff\x0a',
        ),
        ("backslash", r"/\"\\x41\tb\q", "/%22%5Cx41%09b%5Cq", '/"\\x41\tb\\q'),
        ("json", r"/\"\u00e9\ud83d\ude00", "/%22%C3%A9%F0%9F%98%80", '/"é😀'),
        ("json", r"/\ud83d!", "/%EF%BF%BD!", "/\ufffd!"),
        ("haproxy", "/#22#C3#A9#7C\\", "/%22%C3%A9|%5C", '/"é|\\'),
        ("percent", "/%25C3%20%7C%2F%C3%A9", "/%C3%20|%2F%C3%A9", "/%C3 |%2Fé"),
        ("plus", "/a+b(+http;++http", "/a%20b(%20http;%20%20http", "/a b(+http; +http"),
        ("none", '/é"\\x41%e4', "/%C3%A9%22%5Cx41%E4", '/é"\\x41%e4'),
        (None, '/é"\\x41', '/é"%41', '/é"\\x41'),
    ],
)
def test_escapes_are_undone(tmp_path, escaping, logged, url, agent):
    keys = {"escaping": escaping, "fields": {"host": 1, "url": 2, "user_agent": 2}}
    preview = rows(tmp_path, keys, ["a.example", logged], ["a.example", "/plain"])
    assert values(preview, "url", "user_agent", "raw_url") == [
        (f"http://a.example{url}", agent, logged),
        ("http://a.example/plain", "/plain", "/plain"),
    ]


def test_json_with_a_web_servers_own_escapes_is_read(tmp_path):
    fields = {"event_time": "t", "user_agent": "a"}
    format = {"dataset": "http", "kind": "json", "escaping": "backslash", "fields": fields}
    line = rf'{{"t": "{WHEN}", "a": "\x22\xC3\xA9\" \\x41"}}'
    assert values(read(tmp_path, format, [line]), "user_agent") == [('"é" \\x41',)]


def test_durations_are_scaled_and_summed(tmp_path):
    logged = {
        ("0.011", "-"): 11,
        ("0.011, 0.011", "0.1 : 0.2"): 322,
        ("0.5, -", ""): 500,
        ("-, -", "-"): None,
        ("-1", "-"): None,
        ("0.001", "-1"): None,
    }
    keys = {"duration_unit": "s", "fields": {"duration_ms": [1, 2], "host": 0}}
    preview = rows(tmp_path, keys, *logged, ("0.1", "soon"))
    assert values(preview, "duration_ms") == [(each,) for each in logged.values()]
    assert [each.split(" from")[0] for each in reasons(preview)] == ["duration_ms is not a number"]


def test_extra_takes_any_key_and_leaves_out_what_is_empty(tmp_path):
    format = {
        "dataset": "http",
        "kind": "regex",
        "pattern": r"^(?P<event_time>\S+ \S+) (?P<line>\S+) (?P<ignored>\S+)$",
        "escaping": "backslash",
        "extra": {"reason": "line", '^a"b$': "ignored"},
    }
    lines = [rf"{WHEN} \x22\x5C é", f"{WHEN} - 7", f"{WHEN} - -"]
    found = [each for (each,) in values(read(tmp_path, format, lines), "extra")]
    assert [each and json.loads(each) for each in found] == [
        {"reason": '"\\', '^a"b$': "é"},
        {'^a"b$': "7"},
        None,
    ]


def test_scheme_and_query_complete_the_url(tmp_path):
    keys = {"fields": {"url_scheme": 1, "host": 2, "url": 3, "url_query": 4}}
    lines = [
        ["https", "a.example:443", "/p", "q=1"],
        ["http", "a.example:443", "/p", "?q=1"],
        ["TLSv1.3", "a.example", "/p", "?"],
        ["-", "a.example", "-", "q=1"],
    ]
    assert values(rows(tmp_path, keys, *lines), "url", "host") == [
        ("https://a.example/p?q=1", "a.example"),
        ("http://a.example:443/p?q=1", "a.example"),
        ("https://a.example/p", "a.example"),
        (None, "a.example"),
    ]


def test_a_projects_own_columns_land_as_logged(tmp_path):
    own = {"duration_ms": "1-2", "extra": "x", "url_query": "q=1", "url_scheme": "https"}
    fields = {"url": 1, "duration_ms": [2, 3], "extra": 4, "url_query": 5, "url_scheme": 6}
    line = ["a.example/p", "1", "2", "x", "q=1", "https"]
    preview = rows(tmp_path, {"fields": fields}, line, datasets={"http": {"columns": list(own)}})
    assert values(preview, "url", *own) == [("http://a.example/p", *own.values())]


def test_a_client_loses_its_port_and_the_first_alternative_is_used(tmp_path):
    keys = {"client_port": True, "first_of": ["client_ip"], "fields": {"client_ip": [1, 2]}}
    lines = [["192.0.2.1:80", "x"], ["-", "[2001:db8::1]:80"], ["2001:db8::1:80", "-"]]
    assert values(rows(tmp_path, keys, *lines), "client_ip") == [
        ("192.0.2.1",),
        ("2001:db8::1",),
        ("2001:db8::1:80",),
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"duration_unit": "s"}, "has a 'duration_ms' field"),
        ({"first_of": ["host"]}, "'first_of' names 'host'"),
        ({"extra": {"a": "b"}}, "the group 'b', which no pattern has"),
    ],
)
def test_a_key_without_its_field_is_refused(tmp_path, keys, message):
    format = {"dataset": "http", "kind": "regex", "pattern": "(?P<event_time>.*)", **keys}
    with pytest.raises(SettingsError, match=message):
        read(tmp_path, format, [WHEN])
