"""The report's file, in a real browser."""

import pytest

from logpond.report.page import write_report
from tests.report.history import LINK, MARKUP, WARNED, make_history
from tests.services.browser import NARROW, WIDE, chromium, overflow, watched_page
from tests.support import flow_project

CHARTS = ["days", "hours", "curve", "coverage"]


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
    write_report(flow_project(folder / "empty"), folder / "empty.html")
    return folder


@pytest.mark.parametrize("width", [WIDE, NARROW])
@pytest.mark.parametrize(
    ("name", "charts"),
    [("demo", [*CHARTS, "calls"]), ("long", CHARTS), ("one-day", CHARTS), ("empty", [])],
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
