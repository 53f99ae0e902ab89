"""Overviews and a project's own charts, with junk hosts, missing days and untrusted text."""

import json
import re
import shutil
from dataclasses import replace

import pytest
from lxml import html

import logpond
from logpond.api.project import Project
from logpond.base.days import end_of
from logpond.base.errors import SettingsError
from logpond.maintenance.retention import expire
from logpond.pipeline.run import land
from logpond.report.page import gather, render_report
from logpond.report.site_advice import missing
from tests.report import history
from tests.report.history import LAST_DAY, MARKUP, PHONE
from tests.report.site_history import HOST, MARKED_HOST, ask_for, make_sites
from tests.support import deliver, flow_project, make_project, resettled

MASKED = f"{MARKUP} •••••••••••"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return make_sites(tmp_path_factory.mktemp("sites"))


@pytest.fixture(scope="module")
def page(project):
    return shown(project)


@pytest.fixture(scope="module")
def untimed(project):
    return gather(project, host=MARKED_HOST).overviews[0]


def shown(project, *days, **scope):
    return html.fromstring(render_report(project, *days, **scope))


def words(page, section):
    return " ".join(" ".join(page.get_element_by_id(section).itertext()).split())


def cells(page, section):
    rows = page.get_element_by_id(section).iter("tr")
    return [[text for cell in row if (text := cell.text_content())] for row in rows][1:]


def test_only_the_busiest_sites_are_shown(page):
    hosts = page.xpath("//summary/h2/bdi/text()")
    assert (hosts[:2], len(hosts)) == ([HOST, MARKED_HOST], 10)
    assert "of 32 hosts. The others had 220 requests." in words(page, "other-sites")
    assert "2 days with logs have no site figures (19 – 20 March" in words(page, "unbuilt")


@pytest.mark.parametrize(
    ("first", "last", "said"),
    [
        # Visitors 17 to 35 against 15 to 31, and 17 + 18 page views against 15 + 16.
        ("17", "20", "Visitors 19 ▲ 11.8% from 17 Page views 35 ▲ 12.9% from 31"),
        ("18", "18", "Visitors 18 ▲ 5.9% from 17"),
        ("10", "12", "Page views 33 9 before .* figures for 3 of these 3 days and 1 of those"),
        ("09", "13", "no figures. 12 – 13 March 2024 against 10 – 11 March 2024: 14 visitors, ▲"),
        ("09", "09", "Visitors 9 each counted once"),
    ],
)
def test_only_whole_periods_are_compared(project, first, last, said):
    page = shown(project, f"2024-03-{first}", f"2024-03-{last}", host=HOST)
    assert re.search(said, words(page, "site-0"))


def test_visitors_are_not_added_up_once_page_views_have_expired(project, tmp_path):
    copy = Project(shutil.copytree(project.root, tmp_path / "copy", symlinks=True))
    project = resettled(copy, retention={"marts.page_views": "5d"})
    expire(project, end_of(LAST_DAY, project.settings.zone))
    page = shown(project, host=HOST)
    assert "marts.page_views (up to 15 March 2024)" in words(page, "expired")
    assert "Most visitors in a day 18 the range's count is unknown" in words(page, "site-0")
    assert f"Page views {sum(range(9, 19))}" in words(page, "site-0")
    assert "Visitors" not in page.xpath("//*[@id='site-0']//th/text()")
    assert "Page views – removed by retention" in words(shown(project, source="web"), "site-0")
    expired = words(shown(project, "2024-03-14", "2024-03-15", source="web"), "site-0")
    assert "Requests, since retention has removed the page views." in expired


def test_a_stray_date_does_not_stop_the_report(project, tmp_path):
    copy = Project(shutil.copytree(project.root, tmp_path / "copy", symlinks=True))
    deliver(
        copy, "logs/b.log", ['10.0.0.1 - - [01/Jan/1991:12:00:00 +0000] "GET / HTTP/1.1" 200 1']
    )
    land(copy)
    page = shown(copy, host=HOST)
    assert page.findtext(".//h1").startswith("1 January 1991")
    assert "Visitors 27 each counted once" in words(page, "site-0")


def test_logged_text_is_masked_and_stays_text(project, page):
    for card in "pages", "referrers", "campaigns", "browsers", "robots", "errors-4xx", "routes":
        assert MASKED in page.xpath(f"//*[@class='card {card}']")[0].text_content()
    assert PHONE not in html.tostring(page, encoding="unicode")
    assert (page.xpath("//img"), len(page.xpath("//script"))) == ([], 3)
    served = shown(project, host=MARKED_HOST, served=True, phone_numbers=True)
    assert served.xpath("//input[@name='host']/@value") == [MARKED_HOST]
    assert PHONE in words(served, "site-0")
    assert served.xpath("//img") == []


def test_an_unknown_host_or_source_is_an_error(project, tmp_path):
    with pytest.raises(SettingsError, match=r"No site 'a\.exampel'.* Did you mean 'a\.example'"):
        logpond.open(project.root).report(host="a.exampel")
    with pytest.raises(SettingsError, match=r"no source 'webb'\. Did you mean 'web'"):
        logpond.open(project.root).report(source="webb")
    with pytest.raises(SettingsError, match="no source of this project has `role: site`"):
        render_report(flow_project(tmp_path), host=HOST)
    assert "no published requests" in words(shown(project, LAST_DAY, host=HOST), "narrowed")


def test_a_project_with_no_site_asks_one_query(tmp_path, monkeypatch):
    project, asked = history.make_history(tmp_path, 3), []
    query = type(project.engine).query
    monkeypatch.setattr(
        type(project.engine), "query", lambda self, sql: asked.append(sql) or query(self, sql)
    )
    assert gather(project).sites is None
    assert len(asked) == 1
    assert "site" not in asked[0]


@pytest.mark.parametrize(
    ("source", "durations"),
    [
        ({"format": "combined"}, "`$request_time` to nginx's `log_format`, or `%D` to Apache's"),
        ({"log_format": "$remote_addr [$time_local] $request_uri"}, "`$request_time` to the"),
        ({"log_format": '%h %t "%r"'}, "Add `%D` to the server's"),
        ({"format": "w3c"}, "the field `time-taken`"),
    ],
)
def test_advice_is_in_the_words_of_the_sources_server(untimed, tmp_path, source, durations):
    advice = dict(missing(make_project(tmp_path, sources={"web": {"path": "x"} | source}), untimed))
    assert list(advice) == ["No countries", "No durations"]
    assert durations in advice["No durations"]


def test_a_bare_log_lacks_everything(project, untimed):
    rows = [
        row._replace(name="") if row.list_name == "browsers" else row
        for row in untimed.figures["site_lists"]
        if row.list_name != "referrers"
    ]
    bare = replace(untimed, host="web", figures=untimed.figures | {"site_lists": rows})
    advice = dict(missing(project, bare))
    assert "`host: NAME`" in advice["No host in the lines"]
    assert "`--host NAME`" in advice["No host in the lines"]
    assert "$http_user_agent" in advice["No agents"]
    assert "%{Referer}i" in advice["No referrers"]


def test_own_charts_are_bounded_and_follow_the_range_and_host(project):
    page = shown(project, "2024-03-17", host=HOST, source="web")
    charts = json.loads(page.get_element_by_id("charts").text)
    lines = {each["name"]: each["y"] for each in charts["own-0"]["series"]}
    assert (len(lines), lines[MASKED]) == (6, [1700, 1800, None, None])
    assert "6 of 9 lines. Not narrowed by source:" in words(page, "own-0")
    assert cells(page, "own-1") == [[MASKED, "3,500"], ["shop 1", "3,465"], ["shop 2", "3,430"]]
    assert cells(page, "own-2") == [
        ["2024-03-18", HOST, "1,800", "-0.50"],
        ["2024-03-17", HOST, "1,700", "-0.50"],
    ]
    assert [each["y"][0] for each in charts["own-3"]["series"]] == [17 * sum(range(92, 101)), -4.5]


@pytest.mark.parametrize(
    ("chart", "said"),
    [
        ("line", "write a chart as"),
        ({"kind": "pie", "values": "cents"}, "'line', 'bar' or 'table'"),
        ({"kind": "bar", "value": "cents"}, "Did you mean 'values'"),
        ({"kind": "bar", "values": "cent"}, "Did you mean 'cents'"),
        ({"kind": "bar", "values": "shop"}, "'shop' is not one"),
        ({"kind": "table", "values": "cents", "limit": 101}, "less than or equal to 100"),
        ({"kind": "line", "values": ["cents", "margin"], "by": "shop"}, "shows one column"),
    ],
)
def test_a_wrong_chart_names_its_file(tmp_path, chart, said):
    ask_for(flow_project(tmp_path).root, [chart])
    with pytest.raises(SettingsError, match=rf"sales\.yml: sales: report.*{said}"):
        gather(Project(tmp_path))
