import json

import duckdb
import polars as pl
import pytest
from crawleruseragents import CRAWLER_USER_AGENTS_DATA

from logpond.base.errors import InputError
from logpond.config.site import SiteSettings
from logpond.maintenance.doctor.setup import check_references
from logpond.parsing.countries import countries_of
from logpond.pipeline.run import land
from logpond.sites.agents import describe_agents
from logpond.sites.variables import site_variables
from tests.sites.awkward import SOURCES, line, write_mmdb
from tests.support import deliver, make_project, rows

ADDRESSES = pl.Series(["192.0.2.7", "::ffff:192.0.2.7", "2001:db8::1", "10.0.0.1", "pc7", None])
LAYOUTS = {
    "MaxMind's": lambda code: {
        "country": {"geoname_id": 1, "iso_code": code, "names": {"en": "A name"}},
        "registered_country": {"iso_code": "ZZ"},
    },
    "MaxMind's, for an anycast network": lambda code: {"registered_country": {"iso_code": code}},
    "DB-IP's": lambda code: {
        "continent": {"code": "EU"},
        "country": {"is_in_european_union": True, "iso_code": code},
    },
    "flat": lambda code: {"country_code": code.lower()},
}


def test_every_example_in_the_list_is_a_robot_with_a_readable_name():
    agents = [agent for each in CRAWLER_USER_AGENTS_DATA for agent in each["instances"]]
    described = describe_agents(pl.Series(agents), SiteSettings())
    names = described["robot"]
    assert names.null_count() == described["browser"].count() == 0
    assert names.filter(names.str.contains(r"^$|[\\\[\]|^$*]")).to_list() == []
    assert {"Googlebot", "Wget", "AhrefsBot", "AdsBot-Google", "ClaudeBot"} <= set(names)
    assert set(described["robot_kind"]) == {"search", "ai", "feed", "monitor", "tool", "other"}


def test_health_checks_and_libraries_that_the_list_lacks_are_robots():
    phone = "SAMSUNG-GT-S5230 Java/1.0 Profile/MIDP-2.1"
    agents = ["kube-probe/1.30", "ELB-HealthChecker/2.0", "Java/21.0.2", phone, "Prometheus/3.0"]
    described = describe_agents(pl.Series(agents), SiteSettings(not_robots="Prometheus"))
    assert described.select("robot", "robot_kind").rows() == [
        ("kube-probe", "monitor"),
        ("ELB-HealthChecker", "monitor"),
        ("Java", "tool"),
        (None, None),
        (None, None),
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_countries_are_found_in_each_layout(tmp_path, layout):
    write_mmdb(tmp_path / "c.mmdb", record=LAYOUTS[layout])
    found = countries_of(ADDRESSES, tmp_path / "c.mmdb")
    assert found.to_list() == ["FR", "FR", "JP", None, None, None]


def test_a_file_for_ipv4_knows_no_other_address(tmp_path):
    write_mmdb(tmp_path / "c.mmdb", {"192.0.2.0/24": "FR"}, ip_version=4)
    assert countries_of(ADDRESSES, tmp_path / "c.mmdb").to_list() == ["FR", "FR", *[None] * 4]


@pytest.mark.parametrize("content", [b"", b"\x1f\x8b still packed"])
def test_another_kind_of_file_is_refused(tmp_path, content):
    (tmp_path / "c.mmdb").write_bytes(content)
    with pytest.raises(InputError, match=r"not a whole \.mmdb file"):
        countries_of(ADDRESSES, tmp_path / "c.mmdb")


def test_the_doctor_names_a_missing_file(tmp_path):
    project = make_project(tmp_path, sources={}, site={"geoip": "c.mmdb"})
    (finding,) = check_references(project)
    assert "'site.geoip' names" in str(finding)
    write_mmdb(tmp_path / "c.mmdb")
    assert list(check_references(project)) == []


def test_under_a_hash_key_the_country_is_found_while_landing(tmp_path):
    project = make_project(
        tmp_path,
        sources={"edge": SOURCES["edge"]},
        site={"geoip": "c.mmdb"},
        privacy={"hash_key": "sixteen characters"},
    )
    lines = [line("01:00:00"), line("02:00:00", country="us"), line("03:00:00", "/", "10.0.0.1")]
    deliver(project, "edge.log", lines)
    assert "c.mmdb, which cannot be read" in land(project).landings[0].problems[0]
    write_mmdb(tmp_path / "c.mmdb")
    assert land(project).ok
    found = rows(project, "select extra from landed.http order by event_time")
    assert [extra and json.loads(extra) for (extra,) in found] == [
        {"geoip_country": "FR"},
        {"geoip_country": "FR", "country": "us"},
        None,
    ]


@pytest.mark.parametrize(
    ("path", "is_page"),
    [("/_next/image?url=%2Fa.png&w=64", False), ("/cv.xsl", False), ("/docs/_next/xsl", True)],
)
def test_assets_that_a_page_loads_are_no_pages(tmp_path, path, is_page):
    pattern = site_variables(make_project(tmp_path))["site"]["patterns"]["not_page"]
    query = f"select not regexp_matches(?, {pattern})"
    assert duckdb.execute(query, [f"http://a.example{path}"]).fetchall() == [(is_page,)]
