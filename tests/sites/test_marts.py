"""The meanings, on the awkward site. Its lines say why each figure is what it is."""

import shutil
from datetime import UTC, datetime
from hashlib import md5, sha256

import pytest

from logpond.api.project import Project
from logpond.catalog.checks import load_results
from logpond.maintenance.retention import expire
from logpond.pipeline.run import run
from logpond.privacy.request import look_up
from tests.landing.sealing import seal
from tests.privacy.test_erasure import erase
from tests.sites.awkward import DAY, FIREFOX, NEXT_DAY, SETTINGS, SOURCES, deliver_awkward_site
from tests.support import deliver, flow_line, make_project, resettled, rows

GATEWAY = {"gw": {"format": "operator_flow", "path": "gw.log"}}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    project = make_project(
        folder, timezone="Asia/Shanghai", sources=SOURCES | GATEWAY, site=SETTINGS
    )
    deliver_awkward_site(folder)
    deliver(project, "gw.log", [flow_line(f"{DAY} 01:00:00")])
    assert run(project).ok
    return project


@pytest.fixture
def copy(site, tmp_path):
    return Project(shutil.copytree(site.root, tmp_path / "copy", symlinks=True))


def of_host(project, columns, mart, host="a.example", order="all"):
    return rows(
        project, f"select {columns} from marts.{mart} where host = '{host}' order by {order}"
    )


def jumps(project, build):
    with project.catalog.read() as db:
        results = load_results(db, [build])
    return {(r.dt, r.name, r.observed) for r in results if "jump" in r.name and r.observed}


JUMPS = {
    (DAY, "jump_in_robots", "robot_rise 0.39, host busy.example, robot_share 0.4, "
     "usual_robot_share 0.01"),
    (DAY, "jump_in_server_errors", "server_error_rise 0.39, host busy.example, "
     "server_error_share 0.4, usual_server_error_share 0.01"),
}  # fmt: skip


def test_only_sites_count_and_a_log_without_agents_has_no_robots(site):
    counts = "host, requests, robot_requests, page_views, visitors, sessions, bounces"
    assert rows(site, f"select {counts} from marts.site_traffic where dt = '{DAY}' order by 1") == [
        ("a.example", 25, 4, 9, 4, 6, 5),
        ("api.example", 22, 0, 0, 0, 0, 0),
        ("busy.example", 100, 40, 0, 0, 0, 0),
        ("hosts.example", 14, 0, 14, 14, 14, 14),
        ("old.example", 1, 0, 1, 1, 1, 1),
    ]


def test_a_session_ends_after_the_timeout_and_at_local_midnight(site):
    columns = "dt, entry_path, exit_path, page_views, length_seconds"
    found = of_host(site, columns, "sessions", order="start_time, entry_path")
    assert found == [
        (DAY, "/z", "/manual/a.pdf", 4, 3599),
        (DAY, "/users/j.doe", "/users/j.doe", 1, 0),
        *((DAY, path, path, 1, 0) for path in ("/cdn", "/phone", "/v6", "/late")),
        (NEXT_DAY, "/early", "/early", 1, 0),
    ]
    assert of_host(site, "count(distinct visitor_id)", "page_views") == [(4,)]
    assert ("/unchanged", 3) in of_host(site, "path, page_no", "page_views")
    assert of_host(site, "entry_path", "sessions", "old.example") == [("/𠮷😀",)]


def test_channels_and_campaigns(site):
    columns = "channel, referrer_host, campaign, campaign_source, campaign_medium"
    found = of_host(site, columns, "sessions", "hosts.example", "start_time")
    assert [" ".join(filter(None, row)) for row in found] == [
        "search www.google.co.uk",
        "referral mail.google.com",
        "referral google.evil.example",
        "search com.google.android.googlequicksearchbox",
        "ai chatgpt.com",
        "social t.co",
        "social eu.forum.example",
        *["direct"] * 3,
        "referral İΣ.example",
        "campaign t.co 春 sale;\ufffd news",
        "campaign mail",
        "direct",
    ]


def test_the_file_outranks_the_logged_country(site):
    columns = "country, browser, os, device"
    assert of_host(site, f"distinct {columns}", "client_traffic") == [
        ("FR", "Firefox", "Linux", "desktop"),
        ("FR", "Mobile Safari", "iOS", "mobile"),
        ("JP", "Firefox", "Linux", "desktop"),
        ("US", "Firefox", "Linux", "desktop"),
    ]
    assert of_host(site, columns, "client_traffic", "old.example") == [("FR", None, None, None)]


def test_robots_and_errors(site):
    assert of_host(site, "robot, kind, requests", "robot_traffic") == [
        ("(empty agent)", "other", 1),
        ("GPTBot", "ai", 1),
        ("Our probe", "monitor", 1),
        ("curl", "tool", 1),
    ]
    errors = of_host(site, "status, path, requests, referrer", "error_traffic")
    assert errors == [(404, "/gone", 4, "ｚ")]


def test_routes_and_percentiles(site):
    columns = "event_hour, route, requests, server_errors, p50_ms, p95_ms, p99_ms"
    assert of_host(site, columns, "endpoint_health", "api.example") == [
        (15, "/orders/:id/:id", 21, 1, 10 * 125, 19 * 125, 20 * 125),
        (15, SETTINGS["routes"][1], 1, 0, 1, 1, 1),
    ]
    assert ("/users/:name",) in of_host(site, "route", "endpoint_health")


def test_only_the_day_with_a_jump_is_warned_of(site):
    assert jumps(site, 1) == JUMPS


def test_no_site_mart_has_an_address_or_a_plain_hash_of_one(site):
    text = repr([rows(site, f"from marts.{name}") for name in ("page_views", "sessions")])
    texts = (b"192.0.2.1", b"192.0.2.1" + FIREFOX.encode())
    hashes = [each(text).hexdigest()[:16] for each in (md5, sha256) for text in texts]
    assert [each for each in ("192.0.2.", "203.0.113.", *hashes) if each in text] == []


def test_page_views_expire_and_the_daily_figures_stay(copy):
    expire(resettled(copy, retention={"marts.page_views": "1d"}), datetime(2022, 3, 15, tzinfo=UTC))
    assert rows(copy, "select distinct dt from marts.page_views") == [(NEXT_DAY,)]
    assert of_host(copy, "dt, page_views", "site_traffic") == [(DAY, 9), (NEXT_DAY, 1)]


def test_a_rebuild_takes_new_settings_and_a_later_erasure_reaches_sealed_days(copy):
    changes = {"session_timeout": "2h", "visitors_by": "address", "bounce_page_views": 6}
    changes |= {"max_routes": 1, "not_robots": "GPTBot", "empty_agent_is_robot": False}
    changes |= {"campaign_params": "x", "visitor_key": "another key altogether"}
    sources = SOURCES | GATEWAY | {"common": SOURCES["common"] | {"role": "network"}}
    project = resettled(copy, site=SETTINGS | changes, sources=sources)
    assert run(project, [DAY]).ok

    counts = "robot_requests, page_views, visitors, sessions, bounces"
    assert of_host(project, counts, "site_traffic", order="dt") == [(2, 11, 3, 4, 3), (0, *[1] * 4)]
    assert of_host(project, "distinct route", "endpoint_health", "api.example") == [
        ("(other)",),
        ("/orders/:id/:id",),
    ]
    assert of_host(project, "max(campaign)", "sessions", "hosts.example") == [("1",)]
    assert of_host(project, "*", "site_traffic", "old.example") == []
    # The days before were in the first build, and are now read as they were published.
    assert jumps(project, 2) == JUMPS

    # The next day still has the hashes of the first key.
    seal(project, DAY, NEXT_DAY)
    held = {table: count for table, count, _ in look_up(project, "192.0.2.1").tables}
    assert (held["marts.page_views"], held["marts.sessions"]) == (10, 3)
    erase(project, "192.0.2.1")
    assert of_host(project, "path", "page_views") == [("/cdn",), ("/v6",)]
    assert of_host(project, "entry_path", "sessions") == [("/cdn",), ("/v6",)]
