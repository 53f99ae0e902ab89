"""The manual builds into a site that works offline, and whose links all lead somewhere."""

import json
import re
import subprocess
import sys
from urllib.parse import unquote, urlsplit

import lxml.html
import pytest
import yaml
from markdown import markdown

from tests.support import REPOSITORY

DOCS = REPOSITORY / "docs"
CONFIG = yaml.safe_load((REPOSITORY / "mkdocs.yml").read_text())
# What a browser fetches by itself, unlike the target of a link.
LOADED = "//@src | //@srcset | //@poster | //object/@data | //link/@href"
IN_STYLES = re.compile(r"""(?:url\(|@import)\s*["']?((?:https?:)?//[^"')\s]+)""")

pytestmark = pytest.mark.xdist_group("site")


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder]
    return folder, subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)


@pytest.fixture
def site(build):
    """A strict build writes the whole site before it fails on a warning."""
    return build[0]


def pages_in(nav):
    if isinstance(nav, str):
        return [nav]
    entries = nav.values() if isinstance(nav, dict) else nav
    return [page for entry in entries for page in pages_in(entry)]


def rendered(page):
    text = page.read_text(encoding="utf-8")
    return lxml.html.fromstring(markdown(text, extensions=["fenced_code", "tables", "toc"]))


def test_a_strict_build_finds_no_broken_link_or_anchor(build):
    _, done = build
    assert done.returncode == 0, done.stderr


def test_every_page_is_in_the_navigation_once():
    pages = [page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md")]
    assert sorted(pages_in(CONFIG["nav"])) == sorted(pages)


def test_the_search_index_finds_a_setting(site):
    index = json.loads((site / "search/search_index.json").read_text(encoding="utf-8"))
    found = [each["location"] for each in index["docs"] if "max_days_per_file" in each["text"]]
    assert "reference/settings.html#sources" in found


def test_the_site_loads_nothing_from_another_host(site):
    pages, styles = list(site.rglob("*.html")), list(site.rglob("*.css"))
    assert pages
    assert styles
    loaded = {url for page in pages for url in lxml.html.parse(page).xpath(LOADED)}
    for file in (*pages, *styles):
        loaded.update(IN_STYLES.findall(file.read_text(encoding="utf-8")))
    assert [url for url in loaded if urlsplit(url).netloc] == []


def test_no_page_has_a_diagram_that_the_theme_would_fetch_a_script_for():
    assert [page for page in DOCS.rglob("*.md") if "```mermaid" in page.read_text("utf-8")] == []


def test_the_links_in_the_readme_resolve():
    readme = REPOSITORY / "README.md"
    links = [urlsplit(url) for url in rendered(readme).xpath("//a/@href | //img/@src")]
    local = [link for link in links if not link.scheme]
    assert local

    def resolves(link):
        target = REPOSITORY / unquote(link.path) if link.path else readme
        if not (target.exists() and link.fragment):
            return target.exists()
        return link.fragment in rendered(target).xpath("//@id")

    assert [link.geturl() for link in local if not resolves(link)] == []
