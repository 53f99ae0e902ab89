"""The days page of a troubled project, and a partial day in its report."""

import json
import time

import pytest
from lxml import html

from logpond.api.days_page import Operator, dag_ids, render_days, render_rejects
from logpond.base.days import shift
from logpond.base.errors import EngineError, LogpondError
from logpond.catalog import schema
from logpond.catalog.attempts import Attempt
from logpond.catalog.database import put
from logpond.catalog.days import Origin, Rollback, load_days, save_days
from logpond.catalog.previous_versions import PreviousVersion, save_previous
from logpond.pipeline.run import land
from logpond.report import units
from logpond.report.page import gather, render_report
from tests.report import history
from tests.report.history import ACCEPTED, FAILED, MARKUP, PHONE, STALE
from tests.report.site_history import make_sites
from tests.support import deliver, flow_lines, flow_project

PARTIAL, ROLLED_BACK, CRASHED, SEALED = (shift(STALE, -back) for back in (2, 6, 7, 21))
RUN = Origin(dag_id="logpond_daily", run_id="manual__2024-03-21T00:00:00+00:00", by="wang")


def republish(project, dt, **changes):
    with project.catalog.write() as db:
        day = load_days(db, [dt])["http", dt]
        save_days(db, [day.changed(publication=day.publication.changed(**changes))])
    return day


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = history.make_history(tmp_path_factory.mktemp("days"), 22)
    republish(project, PARTIAL, partial=True)
    republish(project, ACCEPTED, origin=RUN)
    rollback = Rollback(by="li", at=0, reason=MARKUP, to_build=1)
    old = republish(project, ROLLED_BACK, rollback=rollback).publication
    kept = {"replaced_by": 1, "replaced_at": time.time(), "publication": old, "partitions": {}}
    with project.catalog.write() as db:
        save_previous(db, [PreviousVersion(dataset="http", dt=ROLLED_BACK, **kept)])
        save_days(db, [load_days(db)["http", SEALED].changed(sealed=True)])
        crash = Attempt(dataset="http", dt=CRASHED, build=2, started_at=0, origin=RUN)
        put(db, schema.attempts, [crash.stored()])
    return project


def shown(project, may=None, **asked):
    operator = Operator("li", dag_ids(project) if may is None else may, "/airflow")
    return html.fromstring(render_days(project, operator, **asked))


def words(page, section):
    return " ".join(page.get_element_by_id(section).text_content().split())


@pytest.mark.parametrize(
    ("day", "state", "said", "buttons"),
    [
        (FAILED, "failed", "Nothing is published", ["Accept the failure"]),
        (ACCEPTED, "accepted", "accepted by wang: Agreed with 王芳 on •••••••••••", []),
        (PARTIAL, "partial", "by the command line", []),
        (ROLLED_BACK, "rolled back", f"by li on 1 Jan 1970, 08:00: {MARKUP}", ["Roll back"]),
        (CRASHED, "crashed", "A build crashed", []),
    ],
)
def test_a_day_says_its_state_and_offers_what_fits(project, day, state, said, buttons):
    page = shown(project, day=day)
    assert page.xpath("//a[@aria-current]/@aria-label")[0].startswith(f"http {day}: {state}")
    assert said in words(page, "panel")
    offered = page.xpath("//*[@id='panel']/div/button/text()")
    assert sorted(offered) == sorted(["Rebuild this day", "Compare this day", *buttons])
    assert PHONE not in html.tostring(page, encoding="unicode")
    assert page.xpath("//img") == []


def test_it_opens_on_the_newest_month_and_lists_the_troubles_of_all(project):
    assert shown(project).xpath("//option[@selected]/@value") == ["2024-03"]
    february = shown(project, day=SEALED)
    assert "Its input has expired" in words(february, "panel")
    assert february.xpath("//*[@id='panel']/div/button") == []
    assert february.xpath("//*[@id='attention']//a/@href")[:2] == [
        f"?dataset=http&day={day}" for day in (FAILED, CRASHED)
    ]


def test_each_button_needs_its_own_dag(project):
    page = shown(project, ["rollback"], day=ROLLED_BACK)
    assert page.xpath("//@data-action") == ["rollback"]


def test_a_link_to_a_run_is_under_airflows_path(project):
    [link, *_] = shown(project, day=ACCEPTED).xpath("//a[@data-airflow]/@href")
    assert link == "/airflow/dags/logpond_daily/runs/manual__2024-03-21T00%3A00%3A00%2B00%3A00"


def test_only_the_rejects_need_the_engine(project, monkeypatch):
    def down(sql):
        raise EngineError("Hive does not answer.")

    assert "+•• •••-••••-••••" in render_rejects(project, "http", STALE)
    monkeypatch.setattr(project.engine, "query", down)
    assert "Hive does not answer" in render_rejects(project, "http", STALE)
    assert "gw" in words(shown(project, day=STALE), "counts")


@pytest.mark.parametrize(
    "asked", [{"month": "2024-13"}, {"day": "then"}, {"day": STALE, "dataset": "htp"}]
)
def test_a_wrong_address_is_explained(project, asked):
    with pytest.raises(LogpondError, match=r"Write it as|Did you mean 'http'"):
        shown(project, **asked)


def test_a_replaced_file_comes_first_in_a_bounded_list(tmp_path, monkeypatch):
    monkeypatch.setattr("logpond.report.days.details.MOST_FILES", 2)
    project = flow_project(tmp_path)
    for name, count in ("a", 1), ("z", 2):
        deliver(project, f"logs/{name}.log", [f"junk {name}", *flow_lines(STALE, count)])
    land(project)
    deliver(project, "logs/z.log", flow_lines(STALE, 5))
    land(project)
    files = shown(project, day=STALE).xpath("//*[@id='files']//li")
    assert [each.find("button").get("aria-label") for each in files] == [
        "Withdraw logs/z.log (replaced)",
        "Withdraw logs/a.log",
    ]
    assert "its path now holds other content" in files[0].text_content()


def test_a_project_that_has_never_run_gains_no_catalog(tmp_path):
    project = flow_project(tmp_path)
    assert "No logs yet" in words(shown(project, day=STALE), "calendars")
    assert not project.has_catalog


def test_the_report_marks_a_partial_day_and_keeps_it_out_of_the_average(project):
    page = html.fromstring(render_report(project))
    assert "18 March 2024 is a partial day" in words(page, "partial")
    assert page.xpath("//time[contains(@title, 'partial')]/@datetime") == [PARTIAL]
    assert json.loads(page.get_element_by_id("charts").text)["days"]["partial"] == [PARTIAL]
    whole = gather(project, last=shift(PARTIAL, -1)).traffic.daily_mean("requests", [])
    assert f"{units.rounded(whole)} a day" in page.xpath("//dd/text()")


def test_sites_are_compared_without_a_partial_day(tmp_path):
    project = make_sites(tmp_path)
    republish(project, PARTIAL, partial=True)
    page = html.fromstring(render_report(project, shift(PARTIAL, -2), PARTIAL))
    expected = "16 – 17 March 2024 against 14 – 15 March 2024: 18 visitors, ▲ 12.5% from 16"
    assert expected in words(page, "site-0")
