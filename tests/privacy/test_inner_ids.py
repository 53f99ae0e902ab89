"""Ids inside `forwarded_for` and `extra`."""

import json

import polars as pl
import pytest

from logpond.pipeline.run import land
from logpond.privacy.request import look_up
from logpond.report.masking import observation_mask
from tests.datasets.reading import read, values
from tests.privacy.test_erasure import erase
from tests.privacy.test_hashes import KEYED, hashed
from tests.support import deliver, make_project, rows

ADDRESS, PHONE = "198.51.100.7", "13700000001"
NAMES = ["remote_user", "http_x_real_ip", "note", "cookie_sid", "retries", "request_id"]
FORMAT = {
    "dataset": "http",
    "kind": "json",
    "fields": {"event_time": "time", "client_ip": "peer", "url": "url", "forwarded_for": "xff"},
    "extra": {name: name for name in NAMES},
}
REQUESTS = {
    "listed": {"xff": f"{ADDRESS}:50111, 10.0.0.2"},
    "longer": {"xff": f"{ADDRESS}7, 1{ADDRESS}", "note": f"{PHONE}2"},
    "header": {"http_x_real_ip": ADDRESS},
    "mapped": {"peer": f"::ffff:{ADDRESS}"},
    "short": {"xff": "::1"},
    "quoted": {"note": f'\t"tel={PHONE}&to=li@shop.example" via 2001:db8::5'},
    "user": {"remote_user": "7", "cookie_sid": "abc"},
    "count": {"retries": "7", "request_id": "0123456789abcdef" * 2},
}


def landed_project(folder, **settings):
    sources = {"web": {"format": "own", "path": "logs", "host": "a"}}
    project = make_project(folder, sources=sources, formats={"own": FORMAT}, **settings)
    shared = {"time": "2024-03-01 12:00:00", "peer": "10.0.0.1"}
    lines = [json.dumps(shared | {"url": f"/{name}"} | each) for name, each in REQUESTS.items()]
    deliver(project, "logs/a", lines)
    assert land(project).ok
    return project


def pages(project):
    return {url.rpartition("/")[2] for (url,) in rows(project, "select url from landed.http")}


def test_under_a_key_each_id_has_the_hash_that_a_column_gives_it(tmp_path):
    project = landed_project(tmp_path, **KEYED)
    found = rows(project, "select forwarded_for, extra from landed.http order by line_no")
    found = dict(zip(REQUESTS, found, strict=True))
    assert found["listed"] == (f"{hashed(ADDRESS)}, {hashed('10.0.0.2')}", None)
    extra = {name: json.loads(text) for name, (_, text) in found.items() if text}
    assert extra["header"] == {"http_x_real_ip": hashed(ADDRESS)}
    phone, mail, address = map(hashed, (PHONE, "li@shop.example", "2001:db8::5"))
    assert extra["quoted"] == {"note": f'"tel={phone}&to={mail}" via {address}'}
    assert extra["user"] == {"remote_user": hashed("7"), "cookie_sid": hashed("abc")}
    assert extra["count"] == REQUESTS["count"]
    for file in (tmp_path / "warehouse/_versions").rglob("*.parquet"):
        assert ADDRESS not in pl.read_parquet(file).write_csv()


@pytest.mark.parametrize("settings", [{}, KEYED], ids=["plain", "keyed"])
def test_erasure_takes_the_rows_that_name_the_person_and_keeps_them_out(tmp_path, settings):
    project, left = landed_project(tmp_path, **settings), set(REQUESTS)
    people = {
        ADDRESS: {"listed", "header", "mapped"},
        "::1": {"short"},
        PHONE: {"quoted"},
        "7": {"user"},
    }
    for typed, theirs in people.items():
        assert look_up(project, typed).tables == [("landed.http", len(theirs), "2024-03-01")]
        erase(project, typed)
        assert pages(project) == (left := left - theirs)
    land(project, redo=True)
    assert pages(project) == {"longer", "count"}


def test_what_a_check_quotes_of_them_is_masked(tmp_path):
    mask = observation_mask(make_project(tmp_path, sources={}))
    seen = f'extra {{"note":"{PHONE}"}}, forwarded_for {PHONE}, duration_ms 1.234e+04'
    assert mask(seen) == seen.replace(PHONE, "•" * len(PHONE))


def test_cookies_and_credentials_that_haproxy_captured_are_hashed(tmp_path):
    line = (
        "10.0.0.1:5 [01/Mar/2024:12:00:00.000] www web/one 0/0/0/1/1 200 9 - - ---- 1/1/0/0/0 0/0 "
        f'{{shop.example|sid=abc; lang=en|Basic bGk6cHc=|{ADDRESS}}} "GET / HTTP/1.1"'
    )
    [(extra,)] = values(read(tmp_path, "haproxy", [line], **KEYED), "extra")
    ids = map(hashed, ("sid=abc; lang=en", "Basic bGk6cHc=", ADDRESS))
    assert json.loads(extra)["request_headers"].split("|") == ["shop.example", *ids]
