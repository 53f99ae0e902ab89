import shutil
import sys

import pytest

from logpond.base.errors import SettingsError
from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.browser import Browser


@pytest.mark.parametrize(
    ("enabled", "program", "message"),
    [
        (False, "chromium", "Crawling is off"),
        (True, None, r"no Chromium on PATH.*logpond\[render\]"),
        (True, "chromium", r"Playwright is not installed.*logpond\[render\]"),
    ],
)
def test_nothing_is_fetched_until_all_is_in_place(web, monkeypatch, enabled, program, message):
    monkeypatch.setattr(shutil, "which", lambda _: program)
    monkeypatch.setitem(sys.modules, "playwright", None)
    browser = Browser(web.crawler([]), CrawlSettings(enabled=enabled))
    with browser, pytest.raises(SettingsError, match=message):
        list(browser.render(web.url("a.test")))
    assert not web.requests
