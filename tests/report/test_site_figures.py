"""The overview of the demo's shop, against the same figures worked out from its log files."""

import gzip
import re
import shlex
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from math import ceil
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from lxml import html

from logpond.report.page import gather
from tests.support import logpond

SHOP, FIRST, LAST = "shop.example.com", "2024-03-05", "2024-03-07"


@pytest.fixture(scope="module", params=[{}, {"source": "shop"}], ids=["all", "source"])
def site(demo, request):
    overviews = gather(demo, FIRST, LAST, **request.param).overviews
    assert len(overviews) == (1 if request.param else 2)
    return next(each for each in overviews if each.host == SHOP)


@pytest.fixture(scope="module")
def logged(demo):
    found = []
    for file in sorted((demo.root / "logs/shop").iterdir()):
        for f in map(shlex.split, gzip.decompress(file.read_bytes()).decode().splitlines()):
            at = datetime.strptime(f[3], "[%d/%b/%Y:%H:%M:%S")
            method, target, _ = f[5].split()
            r = SimpleNamespace(at=at, dt=str(at.date()), visitor=(f[0], f[9]), status=int(f[6]))
            r.path, r.is_campaign = target.partition("?")[0], "utm_" in target
            r.referrer, r.ms, r.country = f[8], round(float(f[11]) * 1000), f[12]
            r.is_robot = f[0].startswith("192.0.2.")
            r.is_view = (method, r.status, r.is_robot) == ("GET", 200, False) and "." not in r.path
            found.append(r)
    return found


@pytest.fixture(scope="module")
def requests(logged):
    return [r for r in logged if FIRST <= r.dt <= LAST]


@pytest.fixture(scope="module")
def views(requests):
    return [r for r in requests if r.is_view]


def entries(views):
    last_seen = {}
    for r in views:
        if r.at - last_seen.get((r.dt, r.visitor), datetime.min) > timedelta(minutes=30):
            yield r
        last_seen[r.dt, r.visitor] = r.at


def amounts(site, name):
    return {row.name: row.amount for row in site.listed(name)}


def top(counts):
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:25])


def test_visitors_are_counted_once_in_each_period(site, logged, views):
    before = [r for r in logged if r.is_view and "2024-03-02" <= r.dt < FIRST]
    for period, some in ("days", views), ("later", views), ("earlier", before):
        assert site.total("visitors", period) == len({r.visitor for r in some})
        assert site.total("page_views", period) == len(some)
        assert site.total("sessions", period) == len(list(entries(some)))
    assert site.total("visitors") < len({(r.dt, r.visitor) for r in views})


def test_pages_and_countries_have_their_views_and_visitors(site, views):
    for name, key in ("pages", "path"), ("countries", "country"):
        assert amounts(site, name) == top(Counter(getattr(r, key) for r in views))
        for row in site.listed(name):
            assert row.visitors == len({r.visitor for r in views if getattr(r, key) == row.name})
    assert amounts(site, "hours") == Counter(str(r.at.hour) for r in views)
    assert amounts(site, "devices")["tablet"] == sum("iPad" in r.visitor[1] for r in views)


def test_where_sessions_come_from(site, views):
    first = list(entries(views))
    hosts = Counter(urlsplit(r.referrer).hostname for r in first)
    assert amounts(site, "entries") == top(Counter(r.path for r in first))
    assert amounts(site, "referrers") == {h: n for h, n in hosts.items() if h not in (None, SHOP)}
    assert amounts(site, "campaigns") == {"spring sale": sum(r.is_campaign for r in first)}
    assert amounts(site, "channels")["search"] == hosts["www.baidu.com"] + hosts["www.google.com"]


def test_robots_and_errors(site, requests):
    assert amounts(site, "statuses") == Counter(str(r.status) for r in requests)
    assert amounts(site, "robots")["GPTBot"] == sum("GPTBot" in r.visitor[1] for r in requests)
    assert site.total("robot_requests") == sum(r.is_robot for r in requests)
    errors = Counter((r.status, r.path) for r in requests if r.status >= 400)
    assert {(e.status, e.path): e.requests for e in site.errors(4) + site.errors(5)} == errors
    links = Counter(r.referrer for r in requests if r.status == 404 and r.referrer != "-")
    assert site.errors(4)[0].referrer == next(iter(top(links)))


def test_percentiles_are_those_of_single_requests(site, requests):
    groups = defaultdict(list)
    for r in sorted(requests, key=lambda r: r.ms):
        route = re.sub(r"\d+$", ":id", r.path)
        for key in ("all", ""), ("time", f"{r.at:%Y-%m-%d %H}:00"), ("route", route):
            groups[key].append(r.ms)
    found = [row for split in ("all", "time", "route") for row in site.latency(split)]
    assert {(row.split_by, row.name): [round(ms) for ms in row[-3:]] for row in found} == {
        key: [some[ceil(len(some) * p / 100) - 1] for p in (50, 95, 99)]
        for key, some in groups.items()
    }


def test_the_command_narrows_to_a_site(demo, views, tmp_path):
    path = tmp_path / "shop.html"
    logpond(demo.root, "report", "-o", path, "--from", FIRST, "--host", SHOP.upper())
    page = html.parse(path).getroot()
    assert page.xpath("//summary/h2/bdi/text()") == [SHOP]
    assert page.xpath("//dd[1]/text()")[0] == str(len({r.visitor for r in views}))
    assert f"Only the site {SHOP}." in page.get_element_by_id("narrowed").text_content()
    assert not page.xpath("//*[@id='top-urls' or @id='calls' or @class='card missing']")


def test_a_source_keeps_the_sections_that_it_alone_feeds(demo):
    report = gather(demo, source="calls")
    assert [name for name, rows in report.figures.items() if rows] == ["calls"]
