"""The client behind proxies, and the columns that came with it."""

import pytest

from logpond.api.project import Project
from logpond.base.errors import SettingsError
from logpond.landing.history import reading_of
from tests.datasets.reading import read, values
from tests.support import access_line, deliver, make_project

TRUSTED = {"trusted_proxies": ["10.0.0.0/8", "192.0.2.1", "2001:db8:f::/48"]}
NEW = ["duration_ms", "upstream", "cache_status", "forwarded_for", "extra"]

# The peer, the header, and the client.
REQUESTS = [
    ("10.0.0.1", "198.51.100.7", "198.51.100.7"),
    ("10.0.0.1", "6.6.6.6, 198.51.100.7,192.0.2.1 , 10.9.9.9", "198.51.100.7"),
    ("10.0.0.1", "<script>, 198.51.100.7", "198.51.100.7"),
    ("203.0.113.5", "198.51.100.7, 10.0.0.1", "203.0.113.5"),
    ("192.0.2.10", "198.51.100.7", "192.0.2.10"),
    ("proxy.example", "198.51.100.7", "proxy.example"),
    ("10.0.0.1", "10.0.0.3, 10.0.0.2", "10.0.0.3"),
    ("10.0.0.1", "6.6.6.6, unknown, 10.0.0.2", "10.0.0.2"),
    ("10.0.0.1", "198.51.100.7:50111", "198.51.100.7"),
    ("2001:db8:f::1", "[2001:db8::5]:50111", "2001:db8::5"),
    ("::ffff:10.0.0.1", "2001:db8::5", "2001:db8::5"),
    ("unix:", "198.51.100.7", "198.51.100.7"),
]
LINES = [access_line(client=peer, more=f' "{header}"') for peer, header, _ in REQUESTS]


def web_project(folder, source=(), **settings):
    web = {"format": "combined", "path": "logs", **dict(source)}
    return make_project(folder, sources={"web": web}, **settings)


def test_the_client_is_the_rightmost_address_that_is_not_trusted(tmp_path):
    found = read(tmp_path, "combined", [*LINES, access_line(client="10.0.0.1")], TRUSTED)
    assert values(found, "forwarded_for", "client_ip", "subscriber") == [
        *((header, client, client) for _, header, client in REQUESTS),
        (None, "10.0.0.1", "10.0.0.1"),
    ]


def test_with_no_trusted_proxies_the_header_is_kept_and_never_believed(tmp_path):
    found = read(tmp_path, "combined", LINES[:-1])
    assert values(found, "client_ip", "forwarded_for") == [each[:2] for each in REQUESTS[:-1]]


def test_only_addresses_after_the_agent_are_the_header(tmp_path):
    ends = [' "-"', ' "0.123"', ' "shop.example"', " 198.51.100.7", ' "::1" 0.1 "x"', ' "a\\"b"']
    found = read(tmp_path, "combined", [access_line(more=end) for end in ends])
    assert values(found, "forwarded_for") == [(None,)] * 4 + [("::1",), (None,)]


def test_a_list_in_the_clients_place_is_read_from_the_right_too(tmp_path):
    header = "6.6.6.6, 198.51.100.7, 10.0.0.2"
    lines = [access_line(client=header), access_line(client=f"shop.example:443 {header}")]
    found = read(tmp_path, "combined", lines, TRUSTED)
    assert values(found, "client_ip", "forwarded_for") == [("198.51.100.7", header)] * 2


def test_proxies_can_be_typed_in_any_order_or_on_one_line(tmp_path):
    typed = [["10.0.0.0/8", "::1"], "::1, 10.1.2.3/8", "::1"]
    readings = [
        reading_of(web_project(tmp_path, {"trusted_proxies": each}).source("web")) for each in typed
    ]
    assert readings[0] == readings[1] != readings[2]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ({"trusted_proxies": ["10.0.0.*"]}, r"'10\.0\.0\.\*' is not an address or a network"),
        ({"trusted_proxies": [10]}, "'10' is not an address"),
        (TRUSTED | {"format": "squid"}, "needs the X-Forwarded-For header"),
    ],
)
def test_proxies_that_cannot_work_are_refused(tmp_path, source, said):
    with pytest.raises(SettingsError, match=said):
        web_project(tmp_path, source)


def test_the_new_columns_come_after_all_the_old_ones(tmp_path):
    tables = web_project(tmp_path, datasets={"http": {"columns": ["tenant"]}}).tables
    assert tables["landed.http"].column_names[-9:] == [
        *("tenant", "file_id", "line_no", "line_hash", *NEW)
    ]
    assert tables["marts.http_enriched"].column_names[-6:] == ["label_source", *NEW]


def test_a_project_that_had_such_a_column_keeps_its_type_and_place(tmp_path):
    own = {"http": {"columns": {"duration_ms": "int"}}}
    for table in ("landed.http", "marts.http_enriched"):
        columns = web_project(tmp_path, datasets=own).tables[table].columns
        (place,) = (n for n, column in enumerate(columns) if column.name == "duration_ms")
        assert (columns[place - 1].name, columns[place].type) == ("down_bytes", "int")


@pytest.mark.parametrize("model", ["marts/http/http_enriched", "staging/http/stg_http"])
def test_a_projects_own_version_of_a_model_need_not_select_them(tmp_path, model):
    deliver(web_project(tmp_path), f"models/{model}.sql", "select 1")
    assert Project(tmp_path).tables["marts.http_enriched"].column_names[-1] == "label_source"
