"""The report's file, in a real browser."""

import pytest

from logpond.report.page import write_report
from tests.report.history import LINK, MARKUP, WARNED, make_history
from tests.report.site_history import MARKED_HOST, make_sites
from tests.services.browser import NARROW, WIDE, chromium, colours, overflow, watched_page
from tests.support import flow_project

CHARTS = ["days", "hours", "curve", "coverage"]
SITES = ["site-0-days", "site-0-hours", "site-1-days", "site-1-latency", "site-1-hours"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def reports(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    long = make_history(folder / "long", 400)
    write_report(demo, folder / "demo.html")
    write_report(long, folder / "long.html")
    write_report(long, folder / "one-day.html", WARNED, WARNED)
    write_report(make_sites(folder / "sites"), folder / "sites.html")
    write_report(flow_project(folder / "empty"), folder / "empty.html")
    return folder


@pytest.mark.parametrize("width", [WIDE, NARROW])
@pytest.mark.parametrize(
    ("name", "charts"),
    [("demo", [*SITES, *CHARTS, "calls"]), ("long", CHARTS), ("one-day", CHARTS), ("empty", [])],
    ids=["demo", "long", "one-day", "empty"],
)
def test_the_report_fits_and_draws_its_charts_offline(browser, reports, name, charts, width):
    address = (reports / f"{name}.html").as_uri()
    with watched_page(browser, address, width) as page:
        page.goto(address)
        drawn = page.locator(".js-plotly-plot:has(.trace path)")
        assert drawn.evaluate_all("all => all.map(each => each.id)") == [
            f"chart-{chart}" for chart in charts
        ]
        assert overflow(page) == 0


def test_logged_markup_shows_as_text(browser, reports):
    address = (reports / "one-day.html").as_uri()
    with watched_page(browser, address) as page:
        page.goto(address)
        assert MARKUP in page.locator("#top-urls").inner_text()
        page.locator("#chart-days").hover()
        tooltip = page.locator("#chart-days .hoverlayer .legend")
        assert LINK in tooltip.text_content()
        assert tooltip.locator("a").count() == 0
        assert page.evaluate("window.ran") is None


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_markup_in_a_sites_logs_and_in_own_marts_shows_as_text(browser, reports, width):
    address = (reports / "sites.html").as_uri()
    with watched_page(browser, address, width) as page:
        page.goto(address)
        cards = ["pages", "referrers", "campaigns", "browsers", "robots", "errors-4xx", "routes"]
        for place in (*(f"#site-0 .{card}" for card in cards), "#own-0 ul", "#own-1"):
            assert MARKUP in page.locator(place).inner_text()
        page.locator("#chart-own-0").hover()
        assert "</script><img" in page.locator("#chart-own-0 .hoverlayer .legend").text_content()
        # A site that is folded away draws its charts when it is opened.
        page.get_by_role("heading", name=MARKED_HOST).click()
        page.locator("#chart-site-1-days .trace").first.wait_for(state="attached")
        assert (page.evaluate("window.ran"), page.locator("img").count()) == (None, 0)
        assert overflow(page) == 0


def test_a_saved_report_is_dark_where_the_system_is_and_prints_light(browser, reports):
    address = (reports / "demo.html").as_uri()
    with watched_page(browser, address, color_scheme="dark") as page:
        page.goto(address)
        assert colours(page) == (True, [])
        page.emulate_media(media="print")
        page.wait_for_selector("[data-theme=light]")
        assert colours(page) == (False, [])


def test_countries_are_named(browser, reports):
    address = (reports / "demo.html").as_uri()
    with watched_page(browser, address) as page:
        page.goto(address)
        assert "Singapore" in page.locator(".countries").inner_text()
