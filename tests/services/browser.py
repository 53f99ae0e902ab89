"""Real Chromium, with pages that may ask for nothing but what a test allows."""

from contextlib import contextmanager
from pathlib import Path

from tests.services.needs import need_module, need_program

WIDE, NARROW = 1280, 360
# Chromium's own calls home. Playwright turns off the rest.
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def chromium():
    program = need_program("chromium")
    with need_module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@contextmanager
def watched_page(browser, allowed, width=WIDE, *, policy_is_tried=False, **options):
    """A page that fails the test if it asks for an address outside `allowed`, or has an error.

    So does whatever its security policy blocks, unless the test tries that on purpose.
    """
    trouble = []

    def refuse(route):
        trouble.append(route.request.url)
        route.abort()

    with browser.new_context(viewport={"width": width, "height": 800}, **options) as context:
        context.set_default_timeout(120_000)
        context.route(lambda url: not url.startswith(allowed), refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        if not policy_is_tried:
            page.on(
                "console", lambda said: "Security Policy" in said.text and trouble.append(said.text)
            )
        yield page
    assert not trouble, trouble


def colours(page):
    """Whether the page is dark, and its texts that have less contrast than WCAG asks for."""
    return tuple(page.evaluate((Path(__file__).parent / "contrast.js").read_text()))


def expect(locator):
    return need_module("playwright.sync_api").expect(locator)


def overflow(page):
    """How far the page reaches beyond its window, in pixels."""
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")
