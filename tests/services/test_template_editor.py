"""`logpond template edit` in real Chromium, against a film site on 127.0.0.1."""

import csv
import json
import sqlite3
import subprocess
import threading

import httpx
import pytest
import yaml

from logpond.knowledge.collecting.collection import collect
from logpond.pipeline.run import run
from tests.knowledge.conftest import Web
from tests.knowledge.films import FILMS, HOSTILE, list_page, serve_films
from tests.knowledge.loop import configured, requests
from tests.services.browser import NARROW, chromium, expect, overflow, watched_page
from tests.services.needs import need_module
from tests.support import command, deliver, make_project, rows

HOST = "127.0.0.1"
FROM_PAGE = {"X-Logpond-Page": "templates"}
ENDLESS = """<body><div id="feed"></div><script>
let n = 0;
const more = async () => feed.insertAdjacentHTML("beforeend", (await (await fetch("/more")).json())
  .map(() => `<div style="height: 400px"><a href="/post/${++n}">Post ${n} of many</a></div>`)
  .join(""));
more(); onscroll = () => scrollY + innerHeight > feed.offsetHeight - 50 && more();
</script>"""


@pytest.fixture(scope="module")
def site():
    server = Web()
    serve_films(server, HOST, more=HOSTILE)
    server.on(HOST, "/feed", ENDLESS.encode())
    server.on(HOST, "/more", b"[1, 2, 3, 4]", content_type="application/json")
    threading.Thread(target=server.serve_forever, args=(0.005,)).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="module")
def project(tmp_path_factory, site):
    project = make_project(
        tmp_path_factory.mktemp("editor"),
        sources={"web": {"format": "combined", "path": "logs", "role": "network"}},
        crawl={"enabled": True, "allow_networks": f"{HOST}/32", "host_delay": "0s"},
        exports={"bi": {"url": "sqlite:///bi.db", "tables": ["collected_pages"]}},
    )
    urls = [site.url(HOST, path) for path in ("/about", *(film["path"] for film in FILMS))]
    deliver(project, "logs/a", [line for url in urls for line in requests(url, 10)])
    deliver(project, "logs/b", requests(site.url(HOST, "/reset?code=1"), 9_000, people=1))
    assert run(project).ok
    return project


@pytest.fixture(scope="module")
def editor(project):
    start = command(project.root, "template", "edit", "--port", 0)
    with subprocess.Popen(start, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        need_module("playwright.sync_api").expect.set_options(timeout=60_000)
        yield started


@pytest.fixture
def page(browser, editor):
    with watched_page(browser, (editor, "blob:"), 1500, policy_is_tried=True) as opened:
        opened.goto(editor)
        yield opened


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_url(page, url):
    page.get_by_label("URL of a page").fill(url)
    press(page, "Open")
    return page.frame_locator("#frame")


def column(page, name):
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")
    place = page.locator("#rows th").all_text_contents().index(name) + 1
    return page.locator(f"#rows td:nth-child({place})").all_text_contents()


def new_field(page, element, name):
    count = page.locator(".field").count()
    element.click()
    expect(page.locator(".field")).to_have_count(count + 1)
    page.keyboard.type(name)
    return page.locator(".field").nth(count)


def test_a_list_goes_from_its_url_to_labelled_traffic_and_a_table_by_clicks_and_names(
    page, project, site, tmp_path
):
    frame = open_url(page, site.url(HOST, "/list/1"))
    expect(page.locator("#summary")).to_have_text("Page 1: 4 records")
    assert column(page, "title") == [film["title"] for film in FILMS[:4]]
    press(page, "Try the next page")
    expect(page.locator("#summary")).to_contain_text("Page 2: 4 records")
    new_field(page, frame.get_by_text("2018"), "made in")
    assert column(page, "made in") == [film["year"] for film in FILMS[:8]]
    page.screenshot(path=tmp_path / "list.png", full_page=True)

    press(page, "Open a detail page")
    director = new_field(page, frame.get_by_text("Directed by"), "author")
    director.get_by_text("Trim, join and more").click()
    director.get_by_label("Cut up to and including").fill("by:")
    director.get_by_label("Cut from").fill("(")
    cast = new_field(page, frame.get_by_text("Ann"), "actors")
    cast.get_by_role("button", name="Widen").click()
    frame.get_by_text("Bo", exact=True).click()
    expect(page.locator("#rows")).to_contain_text("Ann; Bo")
    assert column(page, "author")[0] == "Director 1"

    page.get_by_label("Category").fill("video")
    page.get_by_label("Name", exact=True).fill("films")
    press(page, "Save and collect")
    expect(page.locator("#status")).to_contain_text("Done.")
    listed = page.get_by_role("row", name="films")
    expect(listed.locator(".n")).to_have_text(["3", "12", "12"])
    page.screenshot(path=tmp_path / "home.png", full_page=True)
    with page.expect_download() as download:
        listed.get_by_role("button", name="Download").click()

    with download.value.path().open(encoding="utf-8-sig") as file:
        table = [(r["title"], r["made in"], r["author"], r["actors"]) for r in csv.DictReader(file)]
    assert table == [(f["title"], f["year"], f["director"], "Ann; Bo") for f in FILMS]
    labelled = (
        "select distinct url, category, author from marts.http_enriched where url like '%film%'"
    )
    assert set(rows(project, labelled)) == {
        (site.url(HOST, film["path"]), "video", film["director"]) for film in FILMS
    }
    with sqlite3.connect(project.root / "bi.db") as db:
        sent = db.execute("select fields from collected_pages where template = 'films'").fetchall()
    assert {json.loads(fields)["title"] for (fields,) in sent} == {f["title"] for f in FILMS}


def test_the_queue_offers_only_what_a_crawl_may_fetch(page, site):
    press(page, "From the queue")
    expect(page.locator("#queue")).to_contain_text("/about")
    assert "/reset" not in page.locator("#queue").text_content()
    press(page, site.url(HOST, "/about"))
    page.frame_locator("#frame").get_by_text("page").click()
    expect(page.locator("#rows")).to_contain_text("page")
    expect(page.get_by_label("Single page")).to_be_checked()


def test_a_page_runs_nothing_loads_nothing_and_cannot_reach_cookies(page, site):
    site.requests.clear()
    frame = open_url(page, site.url(HOST, "/list/1"))
    frame.get_by_role("heading", name="Films", exact=True).hover()
    expect(frame.locator("li.film").first).to_have_css("width", "160px")
    assert set(site.paths(HOST)) <= {"/robots.txt", "/list/1", "/site.css"}
    assert page.evaluate("window.ran") is None
    assert frame.locator("iframe, link, body script, [onerror], [href]").count() == 0
    for reach in "document.cookie", "parent.document.title":
        with pytest.raises(Exception, match="SecurityError"):
            page.frames[1].evaluate(reach)


def test_a_bad_xpath_is_shown_at_its_field_and_the_other_fields_stay(page, project):
    page.set_viewport_size({"width": NARROW, "height": 800})
    saved = b"<!-- saved from url=(0027)https://www.saved.example/all -->" + list_page(FILMS)
    page.get_by_label("Saved file").set_input_files(
        {"name": "a.html", "mimeType": "text/html", "buffer": saved}
    )
    first = page.locator(".field").first
    first.get_by_label("XPath").fill(".//h2[")
    expect(first.get_by_role("alert")).to_contain_text("is not XPath 1.0")
    assert column(page, "link")[0] == "https://www.saved.example/film/1?utm_source=list"
    assert overflow(page) == 0
    press(page, "Save")
    expect(page.locator("#status")).to_contain_text("Not saved")
    assert not list(project.root.glob("templates/saved*"))


def test_a_template_from_a_text_editor_is_saved_with_all_that_it_had(page, project, site):
    written = {
        "match": "old.example",
        "labels": {"category": "video"},
        "fields": {"topic": "//b", "both": {"xpath": ["//i", "//u"], "join": ", "}},
        "required": ["topic"],
        "follow": {"detail": "//a/@href", "max_details": 7},
        "filters": [{"field": "topic", "empty": False}],
        "pages": "2-3",
    }
    file = deliver(project, "templates/old.yml", f"# Ours\n{yaml.safe_dump(written)}")
    page.reload()
    page.get_by_role("row", name="old").get_by_role("button", name="Edit").click()
    page.get_by_label("Field name").last.fill("author")
    press(page, "Save")
    expect(page.locator("#status")).to_have_text("Saved old.")
    assert file.read_text().startswith("# Ours\nmatch:")
    assert yaml.safe_load(file.read_text()) == written | {
        "match": ["old.example"],
        "fields": {"author": "//b", "both": written["fields"]["both"]},
        "required": ["author"],
        "filters": [{"field": "author", "empty": False}],
        "pages": {"first": 2, "last": 3},
    }

    file.write_text(f"{file.read_text()}# A colleague's\n")
    press(page, "Save")
    expect(page.locator("#status")).to_contain_text("Someone has changed it")


def test_an_endlessly_scrolling_page_is_collected(page, project, site):
    page.get_by_label("It needs JavaScript").check()
    open_url(page, site.url(HOST, "/feed"))
    expect(page.locator("#summary")).to_have_text("Page 1: 4 records")
    page.get_by_text("Steps in the browser").click()
    press(page, "Keep scrolling")
    page.get_by_text("Filters, and when to stop").click()
    page.get_by_label("Stop after so many records").fill("18")
    press(page, "Save")
    expect(page.locator("#status")).to_have_text("Saved feed.")

    [done] = collect(project, project.settings.crawl, [project.root / "templates/feed.yml"])
    sql = "select fields from marts.collected_pages where template = 'feed' order by item_no"
    found = [json.loads(fields)["title"] for (fields,) in rows(project, sql)]
    assert (found, done.pages) == ([f"Post {n} of many" for n in range(1, 19)], 1)


def test_only_the_editors_own_page_can_save_and_only_inside_templates(editor, project, site):
    draft = {"match": "a.example", "labels": {"category": "news"}}
    (project.root / "templates").mkdir(exist_ok=True)
    link = project.root / "templates/linked.yml"
    link.symlink_to(deliver(project, "elsewhere.yml", "{}"))

    def post(route, headers=FROM_PAGE, **body):
        return httpx.post(f"{editor}templates/{route}", json=body, headers=headers, trust_env=False)

    for headers in {}, FROM_PAGE | {"Sec-Fetch-Site": "cross-site"}, FROM_PAGE | {"Host": "a.test"}:
        assert post("save", headers, name="a", draft=draft).status_code in (400, 403)
    version = post("load", text="linked").json()["version"]
    for name in "../up", "/tmp/a", "a/b", "", ".hidden", "linked":
        assert "name" in post("save", name=name, draft=draft, version=version).json()["problems"]
    link.unlink()
    assert post("save", name="a", draft=draft).json()["version"]
    assert "also in a.yml" in post("save", name="b", draft=draft).json()["problems"]["match"]

    site.requests.clear()
    try:
        for change, said in ({"allow_networks": []}, "not public"), ({"enabled": False}, "is off"):
            configured(project.root, "crawl", **change)
            for render in False, True:
                assert (
                    said
                    in post("open", url=site.url(HOST, "/list/1"), render=render).json()["detail"]
                )
    finally:
        configured(project.root, "crawl", enabled=True, allow_networks=f"{HOST}/32")
    assert site.requests == []
