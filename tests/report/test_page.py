"""The report of a troubled project: states, checks, rejects, and text that must stay text."""

import json
from collections import Counter

import pytest
from lxml import html

from logpond.base.days import end_of, shift
from logpond.base.errors import InputError, SettingsError
from logpond.maintenance.retention import expire
from logpond.report.page import gather, render_report, write_report
from tests.report import history
from tests.report.history import ACCEPTED, FAILED, LAST_DAY, MARKUP, PHONE, STALE, WARNED
from tests.support import flow_project, resettled

LENGTH = 40


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return history.make_history(tmp_path_factory.mktemp("history"), LENGTH)


@pytest.fixture(scope="module")
def text(project):
    return render_report(project)


@pytest.fixture(scope="module")
def page(text):
    return html.fromstring(text)


def words(page, section):
    return " ".join(page.get_element_by_id(section).text_content().split())


def test_the_calendar_shows_each_days_state(page):
    states = {day.get("datetime"): day.get("class").split()[1] for day in page.iter("time")}
    unusual = {FAILED: "failed", ACCEPTED: "warned", WARNED: "warned", STALE: "stale"}
    assert states == {shift(LAST_DAY, -back): "published" for back in range(LENGTH)} | unusual
    # 1 February 2024 was a Thursday, and 1 March a Friday.
    assert page.xpath("//*[contains(@class, 'day')]/@style") == ["grid-column: 4", "grid-column: 5"]


def test_a_failed_check_says_what_was_expected_and_seen(page):
    checks = words(page, "checks")
    assert "ExpectedAt most 2% of a source's records are rejects." in checks
    assert f"{FAILED} http: source gw, rejected 12345678, subscriber •••••••••••" in checks
    assert checks.count("Published anyway: Agreed with 王芳") == 1
    assert checks.index("too_many_rejects") < checks.index("volume_ratio 0.0001234")


def test_every_record_is_accounted_for(page):
    names, counts = ([cell.text for cell in row] for row in page.xpath("//*[@id='records']//tr"))
    assert {name: count for name, count in zip(names, counts, strict=True) if count != "0"} == {
        "Source": "gw",
        "Read": str(3 * LENGTH + 1),
        "Published": str(3 * (LENGTH - 2)),
        "Rejected": "1",
        "Not yet published": "6",
    }


def test_logged_markup_stays_text(page):
    assert all(MARKUP in words(page, section) for section in ("top-urls", "rejects", "checks"))
    assert history.LINK in words(page, "categories")
    assert page.xpath("//img | //a[@href='x']") == []
    assert len(page.xpath("//script")) == 3
    series = json.loads(page.get_element_by_id("charts").text)["days"]["series"]
    assert history.LINK in [each["name"] for each in series]


def test_phone_numbers_show_only_when_asked(project, text):
    assert PHONE not in text
    assert "1234-5678" not in text
    asked = html.fromstring(render_report(project, phone_numbers=True))
    assert all(PHONE in words(asked, section) for section in ("top-urls", "rejects", "checks"))


def test_top_urls_cover_the_last_31_published_days(project):
    sizes = Counter()
    for back in range(2, 33):
        for row in history.mart_rows(shift(LAST_DAY, -back))["marts.url_traffic"]:
            sizes[row["url"]] += row["total_bytes"]
    top = gather(project, phone_numbers=True).traffic.top_urls
    assert [(row.url, row.total_bytes) for row in top] == sizes.most_common(10)


def test_it_says_what_retention_has_sealed_and_which_days_are_still_ranked(tmp_path):
    retention = {"landed.http": "7d", "marts.url_traffic": "5d"}
    project = resettled(history.make_history(tmp_path, 10), retention=retention)
    expire(project, end_of(LAST_DAY, project.settings.zone))
    page = html.fromstring(render_report(project))
    expired = "The landed rows have expired for 3 days, the last on 13 March 2024."
    assert expired in words(page, "calendar")
    sealed = page.xpath("//time[contains(@title, 'expired')]/@datetime")
    assert sealed == ["2024-03-11", "2024-03-12", "2024-03-13"]
    assert "By bytes, 16 – 18 March 2024." in words(page, "top-urls")


@pytest.mark.parametrize(("by", "heading"), [("up_bytes", "Sent"), ("requests", "Requests")])
def test_even_a_narrow_screen_shows_what_urls_are_ranked_by(tmp_path, by, heading):
    project = resettled(history.make_history(tmp_path, 3), ranking={"by": by})
    page = html.fromstring(render_report(project))
    head, first, *_ = page.xpath("//*[@id='top-urls']//tr")
    top = max(row[by] for row in history.mart_rows(shift(LAST_DAY, -2))["marts.url_traffic"])
    assert head.xpath("th[@class='n']/text()") == [heading]
    assert first.xpath("td[@class='n']/text()")[0].split()[0] == f"{top:,}"


@pytest.mark.parametrize(
    ("first", "last", "heading"),
    [
        (FAILED, None, "19 – 20 March 2024"),
        (None, "2024-02-10", "10 February 2024"),
        ("2020-01-01", "2020-01-02", "Report"),
        (" 2030-01-01 ", None, "Report"),
    ],
)
def test_either_end_of_the_range_may_be_open(project, first, last, heading):
    assert html.fromstring(render_report(project, first, last)).findtext(".//h1") == heading


def test_a_new_project_has_a_report_that_says_what_to_do(tmp_path):
    project = flow_project(tmp_path)
    assert "logpond run" in render_report(project)
    assert not project.has_catalog


def test_wrong_arguments_are_named(project, tmp_path):
    with pytest.raises(SettingsError, match="not a date"):
        render_report(project, "2024-03-01' or ''='")
    with pytest.raises(SettingsError, match="Swap them"):
        render_report(project, LAST_DAY, FAILED)
    with pytest.raises(InputError, match="cannot be written: Is a directory"):
        write_report(project, tmp_path, "2020-01-01", "2020-01-02")
