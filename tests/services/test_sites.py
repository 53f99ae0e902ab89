"""The site marts beside real GoAccess, and through the changes that take a build each."""

import json
import subprocess
from collections import Counter

from logpond.pipeline.run import run
from tests.apache_sample import HOST
from tests.privacy.test_erasure import erase
from tests.services.needs import need_program
from tests.sites.awkward import DAY, SOURCES, line, write_mmdb
from tests.sites.blog import read_requests
from tests.support import REPOSITORY, deliver, make_project, resettled, rows, sample


def goaccess(log):
    options = ["--no-global-config", "--no-progress", "--log-format=COMBINED", "--output=json"]
    done = subprocess.run(
        [need_program("goaccess"), log, *options], capture_output=True, check=True
    )
    return json.loads(done.stdout)


def test_statuses_equal_those_of_goaccess_and_the_manual_explains_the_visitors(tmp_path):
    log = sample("apache_combined.log")
    whole_lines = [each for each in log.read_text().splitlines() if each.endswith('"')]
    source = {"format": "combined", "path": "access.log", "host": HOST}
    project = make_project(tmp_path, sources={"web": source})
    theirs = goaccess(deliver(project, "access.log", whole_lines))
    assert run(project).ok

    statuses = (each for kind in theirs["status_codes"]["data"] for each in kind["items"])
    by_status = {int(each["data"][:3]): each["hits"]["count"] for each in statuses}
    counted = "select status, sum(requests) from marts.{} group by status"
    assert dict(rows(project, counted.format("request_traffic"))) == by_status
    errors = {status: count for status, count in by_status.items() if status >= 400}
    assert dict(rows(project, counted.format("error_traffic"))) == errors

    requests, left = read_requests(), [goaccess(log)["general"]["unique_visitors"]]
    for counts in (
        lambda r: r.status // 100 != 4,
        lambda r: not r.is_robot,
        lambda r: r.is_answered,
        lambda r: r.is_view,
    ):
        requests = list(filter(counts, requests))
        left.append(len({(r.dt, r.visitor) for r in requests}))
    assert left[1] == theirs["general"]["unique_visitors"]
    assert rows(project, "select sum(visitors) from marts.site_traffic") == [(left[-1],)]
    left += rows(project, "select count(distinct visitor_id) from marts.page_views")[0]
    manual = (REPOSITORY / "docs/reference/site-metrics.md").read_text()
    assert [count for count in left if f"| {count:,} |" not in manual] == []


def test_a_hashed_site_with_subscribers_and_then_no_site(tmp_path):
    fields = {"event_time": "at", "subscriber": "who", "client_ip": "ip", "url": "url"}
    sources = {"edge": SOURCES["edge"], "app": {"format": "app", "path": "app.log", "role": "site"}}
    project = make_project(
        tmp_path,
        sources=sources,
        formats={"app": {"dataset": "http", "kind": "json", "fields": fields}},
        site={"geoip": "c.mmdb"},
        privacy={"hash_key": "sixteen characters"},
    )
    write_mmdb(tmp_path / "c.mmdb")
    deliver(
        project, "edge.log", [line("01:00:00"), line("01:00:00", "/", "10.0.0.1", country="us")]
    )
    visits = [("ann", "192.0.2.8"), ("ann", "2001:db8::1"), (None, "192.0.2.8"), ("bob", None)]
    at = {"at": f"{DAY} 01:00:00", "url": "http://app.example/"}
    deliver(project, "app.log", [json.dumps(at | {"who": who, "ip": ip}) for who, ip in visits])
    assert run(project).ok
    traffic = "select host, page_views, visitors from marts.site_traffic order by host"
    assert rows(project, traffic) == [("a.example", 2, 2), ("app.example", 4, 3)]
    countries = Counter(each for (each,) in rows(project, "select country from marts.page_views"))
    assert countries == {"FR": 3, "JP": 1, "US": 1, None: 1}

    erase(project, "ann")
    assert rows(project, "select count(*) from marts.page_views") == [(4,)]

    networks = {name: source | {"role": "network"} for name, source in sources.items()}
    project = resettled(project, sources=networks)
    assert run(project, [DAY]).ok
    of_sites = [name for name, table in project.tables.items() if table.is_for_sites]
    assert [rows(project, f"select * from {name}") for name in of_sites] == [[]] * 10
