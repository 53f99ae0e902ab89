"""Catalogs hold these fingerprints. If one changes, every user is told that a setting did."""

import pytest

from logpond.landing.history import reading_of
from logpond.landing.new_files import settings_fingerprint
from tests.support import make_project

STORED = [
    ("combined", {}, "15f9f7bfd355", "1203cfd5a820"),
    ("squid", {}, "ba3f71779cbe", "30beed943a2d"),
    ("zeek_http", {}, "dd98347d5e0e", "b6ca70e8e1b6"),
    ("call_record", {}, "a42fff337386", "583a6f6ef5b2"),
    ("operator_http", {"fields": {"subscriber": 7}}, "30c5f88afbff", "17d2fa066236"),
    ("call_record", {"time_formats": "%d/%m/%Y"}, "e9a2cab8d0a7", "57c929203ddc"),
]


def source_of(folder, format, **settings):
    return make_project(
        folder, sources={"s": {"format": format, "path": "logs", **settings}}
    ).source("s")


@pytest.mark.parametrize(("format", "settings", "reading", "plan"), STORED)
def test_stored_fingerprints_still_match(tmp_path, format, settings, reading, plan):
    source = source_of(tmp_path, format, **settings)
    assert (reading_of(source)[:12], settings_fingerprint(source)[:12]) == (reading, plan)


def test_a_new_zeek_path_is_a_change_of_settings_and_a_new_limit_is_not(tmp_path):
    usual = reading_of(source_of(tmp_path, "zeek_http"))
    assert reading_of(source_of(tmp_path, "zeek_http", zeek_path="http_red")) != usual
    assert reading_of(source_of(tmp_path, "zeek_http", max_expansion=9)) == usual
