"""One DAG run's assets and notices, then the plugin's pages on Airflow's API server alone."""

import json
import os

import pytest

from logpond.catalog.days import unannounced
from logpond.catalog.rules import Rule, load_rules
from logpond.knowledge.rule_base import load_history, remove_rules, save_rules
from logpond.knowledge.visits import Visit, save_visits
from tests.knowledge.films import FILMS, list_page
from tests.monitoring.receivers import webhook
from tests.report.history import MARKUP, PHONE
from tests.services.airflow_server import api_server, client
from tests.services.browser import NARROW, WIDE, chromium, colours, expect, overflow, watched_page
from tests.services.needs import free_port, need_module
from tests.support import REPOSITORY, deliver, logpond, make_project

CLEAN, WARNED, FAILED = "2024-03-01", "2024-03-02", "2024-03-03"
USERS = {"editor": "user", "looker": "viewer"}
HOSTILE = "http://a.example/<img/src=x/onerror=window.ran=1>"
# Heaviest first.
URLS = [
    "http://www.qiumi.example/football/1.html",
    HOSTILE,
    "http://v.duanpian.example/pets/1.html",
    "http://v.duanpian.example/pets/2.html",
    "http://v.duanpian.example/funny/3.html",
    f"http://pay.example/bill?msisdn={PHONE}",
    f"http://long.example/{'x' * 20_000}",
]
LABEL = {"pattern": "pay.example", "category": "finance"}
METRICS_TOKEN = "a-token-for-prometheus"
FROM_PAGE = {"X-Logpond-Page": "review", "Sec-Fetch-Site": "same-origin"}


def requests_on(day, repeats):
    moment = f"0{day[-1]}/Mar/2024:12:00:00 +0000"
    return [
        f'10.0.0.{n} - - [{moment}] "GET {url} HTTP/1.1" 200 {10**7 // rank}'
        for n in range(repeats)
        for rank, url in enumerate(URLS, 1)
    ]


def notifier(path, **more):
    message = "{{ notice.level }} | {{ notice.title }} | {{ notice.text }}"
    arguments = {"path": str(path), "message": message}
    return {"use": "tests.services.notifier.FileNotifier", "with": arguments, **more}


@pytest.fixture(scope="module")
def env():
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(REPOSITORY), os.getenv("PYTHONPATH")])),
        "AIRFLOW__API__PORT": str(free_port()),
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": ",".join(map(":".join, USERS.items())),
    }


@pytest.fixture(scope="module")
def lineage():
    """The OpenLineage events of the project's run."""
    return []


@pytest.fixture(scope="module")
def project(tmp_path_factory, env, lineage):
    """After a run that published one day, published one with a warning, and held one back."""
    folder = tmp_path_factory.mktemp("pages")
    notifiers = [
        notifier(folder / "missing" / "broken"),
        notifier(folder / "all"),
        notifier(folder / "failures", when=["failure"]),
    ]
    project = make_project(
        folder,
        airflow={"retries": 0, "notifiers": notifiers, "metrics_token": METRICS_TOKEN},
        derived={},
        crawl={"enabled": True},
        sources={"web": {"format": "combined", "path": "logs", "host": "a.example"}},
    )
    for day, torn in (CLEAN, 0), (WARNED, 1), (FAILED, 12):
        deliver(project, f"logs/{day}", requests_on(day, 10) + [f"torn {PHONE} {MARKUP}"] * torn)
    save_rules(project.catalog, [Rule("x.example", "news"), Rule("y.example", "视频")])

    logpond(folder, "airflow", "db", "migrate", env=env)
    days = json.dumps({"from_date": CLEAN, "to_date": FAILED})
    with webhook() as receiver:
        receiver.received = lineage
        transport = {"type": "http", "url": f"http://127.0.0.1:{receiver.server_address[1]}"}
        env = env | {"AIRFLOW__OPENLINEAGE__TRANSPORT": json.dumps(transport)}
        logpond(folder, "airflow", "dags", "test", "logpond_daily", "-c", days, env=env, status=1)

    crawled = {"result": "fetched", "detail": "", "crawled_at": 0, "due_at": 0}
    guess = {"title": "国足三比一战胜对手", "suggestion": "sport", "confidence": 0.46}
    with project.catalog.write() as db:
        save_visits(db, [Visit(URLS[0], URLS[0], **crawled, **guess)])
        save_visits(db, [Visit(HOSTILE, HOSTILE, **crawled, title=MARKUP)])
    return project


@pytest.fixture(scope="module")
def url(project, env):
    passwords = project.state_dir / "airflow/simple_auth_manager_passwords.json.generated"
    passwords.write_text(json.dumps({name: f"{name}-password" for name in USERS}))
    with api_server(project, env) as address:
        yield address


def cookies(url, user):
    return [{"name": "_token", "value": client(url, user).cookies["_token"], "url": url}]


def rules(project):
    with project.catalog.read() as db:
        made = {rule.pattern: rule.category for rule in load_rules(db)}
    return {pattern: made[pattern] for pattern in made.keys() - {"x.example", "y.example"}}


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        need_module("playwright.sync_api").expect.set_options(timeout=60_000)
        yield started


def test_assets_name_only_the_days_that_were_published(project, url):
    events = client(url, "looker").get("/api/v2/assets/events").json()["asset_events"]
    datasets = ("http", "marts.active_subscribers", "marts.cohort_retention", None)
    marts = [t.qualified for t in project.tables.values() if t.dataset in datasets]
    assert sorted((event["name"], event["extra"]) for event in events) == [
        (f"logpond.{name}", {"days": [CLEAN, WARNED]})
        for name in sorted(marts)
        if name.startswith("marts.") and name != "marts.collected_pages"
    ]


def test_openlineage_hears_of_each_tasks_tables(project, lineage):
    def names(task, side):
        events = (each for each in lineage if each["job"]["name"] == f"logpond_daily.{task}")
        return {dataset["name"] for event in events for dataset in event.get(side, ())}

    assert names("land", "inputs") == {str(project.root / "logs")}
    assert names("land", "outputs") == {"landed.http", "landed.rejects"}
    assert names("publish", "inputs") == {"landed.http"}
    assert names("publish", "outputs") >= {"marts.url_traffic", "marts.host_traffic"}
    assert names("build_derived", "inputs") <= names("publish", "outputs")
    assert names("build_derived", "outputs") == {
        "marts.active_subscribers",
        "marts.cohort_retention",
    }
    [ranking] = [
        d for e in lineage for d in e.get("outputs", ()) if d["name"] == "marts.url_traffic"
    ]
    assert ranking["namespace"] == f"duckdb://{project.root / 'warehouse'}"
    columns = {each["name"]: each["type"] for each in ranking["facets"]["schema"]["fields"]}
    assert (columns["total_bytes"], columns["dt"]) == ("bigint", "string")


def test_a_version_is_announced_once(project):
    with project.catalog.read() as db:
        assert unannounced(db, derived=True) == []


def test_notifiers_hear_what_they_asked_for_even_after_one_that_breaks(project):
    warning, failure = map(json.loads, (project.root / "all").read_text().splitlines())
    assert warning.startswith(f"warning | logpond_daily: published with warnings: {WARNED} | ")
    assert "many_rejects warned" in warning
    assert failure.startswith(f"failure | logpond_daily: publish failed | {FAILED} failed checks.")
    assert "Expected: At most 2%" in failure
    assert "rejected 12, records_read 82" in failure
    assert json.loads((project.root / "failures").read_text()) == failure


def test_metrics_are_for_readers_and_for_a_token_that_opens_nothing_else(url):
    def get(page, token):
        return client(url).get(f"/logpond/{page}", headers={"Authorization": f"Bearer {token}"})

    looker = client(url, "looker")
    signed_in = looker.get("/logpond/metrics"), get("metrics", looker.cookies["_token"])
    for reply in get("metrics", METRICS_TOKEN), *signed_in:
        assert reply.headers["Content-Type"].startswith("text/plain; version=0.0.4")
        assert 'logpond_dataset_partitions{dataset="http",state="failed"} 1.0' in reply.text
    anonymous = client(url).get("/logpond/metrics")
    for reply in anonymous, get("metrics", METRICS_TOKEN[:-1]), get("report", METRICS_TOKEN):
        assert reply.status_code in (401, 403)


def test_no_login_is_refused(project, url):
    stranger = client(url)
    for page in "days", f"days/rejects?dataset=http&day={FAILED}", "report", "review", "templates":
        reply = stranger.get(f"/logpond/{page}")
        assert (reply.status_code, "Sign in" in reply.text) == (401, True)
        assert "example" not in reply.text
    for method in "POST", "DELETE":
        reply = stranger.request(method, "/logpond/labels", json=LABEL, headers=FROM_PAGE)
        assert reply.status_code == 401
    assert "pay.example" not in rules(project)


@pytest.mark.parametrize(
    ("user", "headers"),
    [
        ("looker", FROM_PAGE),
        ("editor", {}),
        ("editor", FROM_PAGE | {"Sec-Fetch-Site": "cross-site"}),
        ("editor", FROM_PAGE | {"Sec-Fetch-Site": "same-site"}),
    ],
    ids=["viewer", "form", "other-site", "other-port"],
)
def test_only_an_editor_on_the_page_can_label(project, url, user, headers):
    for method in "POST", "DELETE":
        reply = client(url, user).request(method, "/logpond/labels", json=LABEL, headers=headers)
        assert reply.status_code == 403
    template = {"name": "pay", "draft": {"match": "pay.example", "labels": {"category": "a"}}}
    for route in "save", "open", "queue", "table":
        reply = client(url, user).post(
            f"/logpond/templates/{route}", json=template, headers=headers
        )
        assert reply.status_code == 403
    assert not (project.root / "templates/pay.yml").exists()
    assert "pay.example" not in rules(project)


def test_the_report_is_narrowed_by_a_form_that_needs_no_script(browser, url):
    with watched_page(browser, url, NARROW, java_script_enabled=False) as page:
        page.context.add_cookies(cookies(url, "looker"))
        page.goto(f"{url}/logpond/report?source=web")
        page.get_by_role("combobox", name="Site").fill("pay.example")
        page.get_by_role("button", name="Show").click()
        expect(page.locator("#narrowed")).to_contain_text("pay.example in the source web")
        expect(page.locator(".site h2")).to_have_text(["pay.example"])
        assert PHONE not in page.content()
        assert overflow(page) == 0
    for wrong in {"host": MARKUP + "'"}, {"source": MARKUP}:
        reply = client(url, "looker").get("/logpond/report", params=wrong)
        assert (reply.status_code, "<img" in reply.text) == (400, False)


def test_a_viewer_sees_the_queue_with_no_controls_or_phone_numbers(browser, url):
    with watched_page(browser, url) as page:
        page.context.add_cookies(cookies(url, "looker"))
        page.goto(f"{url}/logpond/review")
        page.get_by_role("option", name=HOSTILE).click()
        expect(page.locator("#title")).to_have_text(MARKUP)
        assert page.locator("button, input").count() == 0
        assert PHONE not in page.content()


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_the_review_page_fits_and_shows_markup_as_text(browser, url, width, tmp_path):
    with watched_page(browser, url, width) as page:
        page.context.add_cookies(cookies(url, "editor"))
        page.goto(f"{url}/logpond/review")
        page.screenshot(path=tmp_path / "review.png", full_page=True)
        page.get_by_role("option", name=HOSTILE).click()
        expect(page.locator("#title")).to_have_text(MARKUP)
        expect(page.locator("#url")).to_have_text(HOSTILE)
        assert (page.evaluate("window.ran"), page.locator("img").count()) == (None, 0)
        assert overflow(page) == 0


def test_an_editor_signs_in_reads_the_report_and_labels_by_keyboard(
    browser, project, url, tmp_path
):
    with watched_page(browser, url) as page:
        page.goto(url)
        page.locator("input[name=username]").fill("editor")
        page.locator("input[name=password]").fill("editor-password")
        page.get_by_role("button", name="Sign in").click()
        frame = page.frame_locator("iframe")

        def open_from_menu(name):
            page.get_by_role("button", name="Browse").click()
            page.get_by_role("menuitem", name=name).click()

        open_from_menu("Logpond report")
        expect(frame.locator("time.failed")).to_have_attribute("datetime", FAILED)
        expect(frame.locator("#top-urls")).to_contain_text(HOSTILE)
        expect(frame.locator("#chart-days .trace").first).to_be_visible()
        page.screenshot(path=tmp_path / "report.png")
        frame.get_by_label("To", exact=True).fill(CLEAN)
        frame.get_by_role("button", name="Show").click()
        expect(frame.locator("h1")).to_have_text("1 March 2024")

        open_from_menu("Label URLs")
        expect(frame.locator("#queue")).to_be_focused()
        # Take the suggestion. Skip one. Label a whole site, undo that, and label a folder instead.
        for key in ["Enter", "ArrowDown", "s", "s", "1", "u", "s", "3", "j", "/"]:
            page.keyboard.press(key)
        page.keyboard.type("<b>财经")
        page.keyboard.press("Enter")
        expect(frame.locator("#progress-text")).to_contain_text("4 of 7 labelled")
        expect(frame.locator("#status")).to_contain_text("as <b>财经")
        page.screenshot(path=tmp_path / "review.png")

    assert rules(project) == {
        "www.qiumi.example/football/1.html": "sport",
        "v.duanpian.example/pets/*": "视频",
        f"pay.example/bill?msisdn={PHONE}": "<b>财经",
    }
    with project.catalog.read() as db:
        undone = load_history(db, ["v.duanpian.example"])
    assert [(each.action, each.changed_by) for each in undone] == [
        ("removed", "editor"),
        ("added", "editor"),
    ]


@pytest.fixture
def review(browser, project, url):
    """The review page of an editor, with every URL unlabelled."""
    remove_rules(project.catalog, rules(project))
    with watched_page(browser, url) as page:
        page.context.add_cookies(cookies(url, "editor"))
        page.goto(f"{url}/logpond/review")
        yield page
    remove_rules(project.catalog, rules(project))


def test_a_double_click_labels_one_url_however_long(review, project):
    review.get_by_role("option", name="long.example").click()
    review.get_by_role("button", name="news").dblclick(delay=150)
    review.keyboard.press("j")
    expect(review.locator("#title")).to_have_text(MARKUP)
    assert rules(project) == {URLS[-1].removeprefix("http://"): "news"}


def test_undo_outlasts_a_reload_and_a_colleagues_change(review, project):
    first, second = (each.removeprefix("http://") for each in URLS[:2])
    for key in "11":
        review.keyboard.press(key)
    expect(review.locator("#progress-text")).to_contain_text("2 of 7")
    review.reload()
    save_rules(project.catalog, [Rule(second, "theirs")], changed_by="colleague")
    review.get_by_role("button", name="Undo").click()
    expect(review.locator("#status")).to_contain_text("but one by colleague")
    review.get_by_role("button", name="Undo").click()
    expect(review.locator("#status")).to_contain_text(f"Took back the label of {first}")
    assert rules(project) == {second: "theirs"}


def test_a_label_whose_reply_is_lost_is_reported_as_saved(review, project):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    review.route("**/labels", lose_the_reply, times=1)
    review.keyboard.press("1")
    expect(review.locator("#status")).to_contain_text("Saved www.qiumi.example")
    assert len(rules(project)) == 1


def test_sites_are_labelled_whole_with_their_samples_and_share_in_view(review, project, tmp_path):
    review.get_by_role("link", name="By site").click()
    review.get_by_role("option", name="duanpian.example").click()
    expect(review.locator("#samples code")).to_have_text(URLS[2:5])
    share = sum(1 / rank for rank in (3, 4, 5)) / sum(1 / rank for rank in range(1, 8))
    expect(review.locator("#scopes")).to_contain_text(f"3 URLs, +{share:.1%} of bytes")
    review.screenshot(path=tmp_path / "sites.png")
    review.keyboard.press("3")
    expect(review.locator("#status")).to_contain_text("Saved duanpian.example")
    assert rules(project) == {"duanpian.example": "视频"}


def test_the_template_editor_saves_and_asks_airflow_to_collect(browser, project, url, env):
    logpond(project.root, "airflow", "dags", "reserialize", env=env)
    saved = b'<link rel="canonical" href="http://127.0.0.1/films">' + list_page(FILMS)
    with watched_page(browser, (url, "blob:")) as page:
        page.context.add_cookies(cookies(url, "editor"))
        page.goto(f"{url}/plugin/logpond-templates")
        editor = page.frame_locator("iframe")
        file = {"name": "a.html", "mimeType": "text/html", "buffer": saved}
        editor.get_by_label("Saved file").set_input_files(file)
        editor.frame_locator("#frame").get_by_role("heading", name="Films", exact=True).click()
        expect(editor.locator("#rows td", has_text="Films")).to_have_count(len(FILMS))
        editor.get_by_role("button", name="Save and collect").click()
        expect(editor.locator("#status")).to_contain_text("logpond_collect is queued")
    assert (project.root / "templates/films.yml").exists()
    [run] = client(url, "looker").get("/api/v2/dags/logpond_collect/dagRuns").json()["dag_runs"]
    assert (run["conf"]["template"], run["triggering_user_name"]) == ("films", "editor")


def test_a_viewer_reads_a_failed_day_on_a_phone_by_keyboard(browser, url):
    with watched_page(browser, url, NARROW) as page:
        page.context.add_cookies(cookies(url, "looker"))
        page.goto(f"{url}/logpond/days")
        expect(page.locator("#attention")).to_contain_text("It failed too_many_rejects")
        page.get_by_role("link", name=f"http {WARNED}: warnings, published").focus()
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
        expect(page.locator("#checks")).to_contain_text("rejected 12, records_read 82")
        expect(page.get_by_role("link", name=f"http {FAILED}: failed")).to_be_focused()
        expect(page.locator("#rejects bdi", has_text=f"torn ••••••••••• {MARKUP}")).to_have_count(3)
        expect(page.locator("#files")).to_contain_text(f"logs/{FAILED}")
        expect(page.locator("#read-only")).to_be_visible()
        assert page.url.endswith(f"?dataset=http&day={FAILED}")
        assert PHONE not in page.content()
        assert (page.evaluate("window.ran"), page.locator("img, button, input").count()) == (
            None,
            0,
        )
        assert overflow(page) == 0


def test_pages_follow_airflows_dark_mode_and_lead_to_its_runs(browser, url):
    with watched_page(browser, url) as page:
        page.context.add_cookies(cookies(url, "editor"))
        page.goto(f"{url}/plugin/logpond-days/logpond/days?dataset=http&day={WARNED}")
        expect(page.frame_locator("iframe").locator("#rejects pre")).to_be_visible()
        frame = page.frames[1]
        assert colours(frame) == (False, [])
        page.get_by_role("button", name="User").click()
        page.get_by_role("menuitem", name="Appearance").click()
        page.get_by_role("menuitemradio", name="Dark Mode").click()
        frame.wait_for_selector("[data-theme=dark]")
        assert colours(frame) == (True, [])

        frame.get_by_role("link", name="Run that built it").click()
        expect(page.locator("iframe")).to_have_count(0)
        assert page.url.startswith(f"{url}/dags/logpond_daily/runs/manual__")
        for other in "review", "templates", "days?month=never":
            page.goto(f"{url}/logpond/{other}")
            assert colours(page) == (True, [])


def test_the_days_page_says_why_airflow_starts_no_run(browser, url):
    with watched_page(browser, url) as page:
        page.context.add_cookies(cookies(url, "editor"))
        page.goto(f"{url}/logpond/days?day={FAILED}")
        page.get_by_role("button", name=f"Withdraw logs/{FAILED}").click()
        expect(page.get_by_role("dialog")).to_contain_text("82 lines")
        page.get_by_role("textbox", name="Reason").fill("junk")
        for answer, sentence in [
            ({"json": {"is_paused": True}}, "logpond_withdraw is paused"),
            ({"status": 404}, "logpond install-dags"),
            ({"status": 401}, "Your login has expired"),
            ({"status": 403}, "does not let you trigger"),
        ]:
            page.route("**/dags/logpond_withdraw{,/dagRuns}", answering(**answer))
            page.get_by_role("button", name="Withdraw the file").click()
            expect(page.get_by_role("alert")).to_contain_text(sentence)


def answering(**answer):
    return lambda route: route.fulfill(**answer)
