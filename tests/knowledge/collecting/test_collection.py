import csv
import io
import json
import sqlite3
from datetime import UTC, datetime

import pytest
import yaml
from sqlalchemy import text

from logpond.api import learning
from logpond.api.project import Project
from logpond.base.errors import InputError, SettingsError
from logpond.catalog.database import put
from logpond.knowledge.collecting.collection import collect
from logpond.knowledge.collecting.start_urls import urls_in
from logpond.knowledge.explanation import explain_url
from logpond.knowledge.harvest import harvest
from logpond.knowledge.schema import instances as instance_table
from logpond.maintenance.doctor.repair import repair
from logpond.maintenance.retention import expire
from logpond.pipeline.run import after_publishing
from tests.knowledge.films import FILMS, list_page, serve_films
from tests.knowledge.loop import QUEUE, configured, instances, invoke
from tests.support import deliver, resettled, rows

HOST = "cinema.test"
LIST = {
    "start_urls": f"http://{HOST}/list/1",
    "labels": {"category": "video"},
    "items": "//li",
    "fields": {"title": ".//h2", "year": ".//*[@class='year']", "topic": ".//*[@class='genre']"},
    "follow": {"detail": ".//h2/a", "next_page": "//a[@class='next']"},
}
DIRECTOR = {"detail_fields": {"director": {"xpath": "//p", "trim_start": "by:", "trim_end": "("}}}
TITLES = [film["title"] for film in FILMS]


@pytest.fixture(autouse=True)
def films(project, web):
    serve_films(web, HOST)


def collected(project, web, **keys):
    """Run the list's template with these keys, and give its run."""
    file = deliver(project, "templates/cinema.yml", yaml.safe_dump(LIST | keys, sort_keys=False))
    web.requests.clear()
    [run] = collect(project, project.settings.crawl, [file])
    return run


def records(project):
    sql = "select fields from marts.collected_pages where template = 'cinema'"
    found = [json.loads(fields) for (fields,) in rows(project, sql)]
    return sorted(found, key=lambda record: (len(record["title"]), record["title"]))


def titles(project):
    return [record["title"] for record in records(project)]


def fetched(web):
    return [path for path in web.paths(HOST) if path != "/robots.txt"]


def test_a_list_labels_its_detail_urls_without_fetching_them(project, web):
    run = collected(project, web)
    assert fetched(web) == ["/list/1", "/list/2", "/list/3"]
    assert records(project) == [
        {"title": film["title"], "year": film["year"], "topic": film["genre"]} for film in FILMS
    ]
    labels = instances(project)
    for film, scheme in ((film, scheme) for film in FILMS for scheme in ("http", "https")):
        assert labels[f"{scheme}://{HOST}{film['path']}"] == ("video", None, film["genre"], None)
    assert (run.pages, run.records, run.changed_records, run.warning) == (3, 12, 12, "")
    assert "on a list page" in invoke(project, "kb", "explain", f"{HOST}/film/1")


@pytest.mark.parametrize(
    ("keys", "kept", "pages"),
    [
        ({"pages": "2-2"}, TITLES[4:8], 2),
        ({"pages": {"first": 3}}, TITLES[8:], 3),
        ({"skip": {"first": 2, "last": 1}}, TITLES[2::4], 3),
        ({"filters": {"field": "topic", "equals": "DRAMA"}}, TITLES[2::3], 3),
        (
            {
                "filters": [
                    {"field": "year", "above": 2020},
                    {"field": "title", "not_contains": "2"},
                ]
            },
            [TITLES[0], TITLES[2]],
            3,
        ),
        ({"stop": {"when": {"field": "year", "below": 2019}}}, TITLES[:5], 2),
        ({"stop": {"after_records": 4}}, TITLES[:4], 1),
        ({"key": "topic"}, TITLES[:3], 3),
        ({"start_urls": f"http://{HOST}/list/{{3..2}}", "follow": {}}, TITLES[4:], 2),
        ({"start_urls": [f"http://{HOST}/list/{{1..3}}"]}, TITLES, 3),
        ({"start_urls": {"file": "urls.csv"}}, TITLES[8:], 1),
    ],
)
def test_what_a_template_keeps_and_how_far_it_goes(project, web, keys, kept, pages):
    deliver(project, "templates/urls.csv", f"Our pages\nname;URL\n\nlast;http://{HOST}/list/3;\n")
    collected(project, web, **keys)
    assert (titles(project), len(fetched(web))) == (kept, pages)


def test_only_kept_items_have_their_detail_pages_fetched(project, web):
    filters = [
        {"field": "topic", "equals": "drama"},
        {"field": "director", "not_equals": "Director 1"},
    ]
    collected(project, web, **DIRECTOR, filters=filters)
    assert [path for path in fetched(web) if "film" in path] == [f["path"] for f in FILMS[2::3]]
    assert [record["director"] for record in records(project)] == [
        f"Director {n}" for n in (3, 4, 2)
    ]


def test_another_run_adds_only_what_is_new_and_a_key_replaces_what_changed(project, web, on_day):
    collected(project, web, key="title", **DIRECTOR)
    on_day(1)
    newest = FILMS[0] | {"title": "Film number 13", "path": "/film/13"}
    serve_films(web, HOST, [newest, FILMS[0] | {"year": "1999"}, *FILMS[1:]])
    web.routes[HOST, "/film/5"] = [(404, {}, b"")]
    run = collected(project, web, key="title", **DIRECTOR)
    assert (run.records, run.changed_records, run.failures) == (13, 2, {"gone": 1})
    assert (records(project)[0]["year"], records(project)[4]["director"]) == ("1999", "Director 0")
    by_day = rows(project, "select count(*) from marts.collected_pages group by dt order by dt")
    assert by_day == [(11,), (2,)]


def test_a_run_stops_at_a_known_record_only_if_the_last_one_finished(project, web):
    keys = {"key": "title", "stop": {"at_known": True}, **DIRECTOR}
    collected(configured(project.root, "crawl", max_pages_per_host=3), web, **keys)
    collected(project, web, **keys)
    assert [record["director"] for record in records(project)] == [f["director"] for f in FILMS]
    collected(project, web, **keys)
    assert fetched(web) == ["/list/1"]


def test_renaming_a_field_adds_no_copies_and_discarding_starts_again(project, web):
    collected(project, web)
    collected(
        project, web, fields={k.replace("year", "made"): v for k, v in LIST["fields"].items()}
    )
    assert [record["made"] for record in records(project)] == [film["year"] for film in FILMS]
    invoke(project, "template", "discard", "cinema")
    assert titles(project) == TITLES
    invoke(project, "template", "discard", "cinema", "--yes")
    assert (titles(project), [url for url in instances(project) if "/film/" in url]) == ([], [])


def test_a_logged_list_does_not_take_away_what_detail_pages_gave(project, web):
    web.routes["new.test", "/travel"] = [
        (200, {}, list_page([FILMS[0] | {"path": f"http://{HOST}/film/1"}]))
    ]
    keys = {"match": ["new.test/travel", f"{HOST}/none"], "detail_fields": {"author": "//h1"}}
    collected(project, web, **keys)
    harvest(project, project.settings.crawl.model_copy(update={"examples_per_category": 0}))
    assert "/travel" in web.paths("new.test")
    assert instances(project)[f"http://{HOST}/film/1"][3] == TITLES[0]


def test_without_a_key_equal_items_are_all_kept_but_a_repeated_last_page_is_not(project, web):
    twice = [FILMS[0], FILMS[0], FILMS[1]]
    for number in range(1, 9):
        body = list_page(twice if number == 1 else FILMS[1:3], f"/list/{number + 1}")
        web.routes[HOST, f"/list/{number}"] = [(200, {}, body)]
    for _ in range(2):
        collected(project, web)
        assert (titles(project), len(fetched(web))) == ([TITLES[n] for n in (0, 0, 1, 1, 2)], 3)


def test_a_wall_ends_its_page_with_its_own_outcome(project, web):
    web.routes[HOST, "/list/2"] = [(200, {}, b'<h1>Are you a robot?</h1><div class="g-recaptcha">')]
    web.routes[HOST, "/film/2"] = [(200, {}, b'<h1>Sign in</h1><form><input type="password">')]
    run = collected(project, web, **DIRECTOR)
    assert (run.failures, titles(project)) == ({"login_required": 1, "captcha": 1}, TITLES[:4])
    assert explain_url(project, f"{HOST}/list/2").visit.result == "captcha"


def test_a_template_that_has_stopped_matching_is_warned_of_and_loses_nothing(project, web):
    collected(project, web)
    web.routes[HOST, "/list/1"] = [(200, {}, b"<div>A new design</div><a class=next href=2>")]
    assert learning.collect_with(project, ["cinema"])[0].startswith("cinema read nothing")
    deliver(project, "templates/broken.yml", "fields: {a: '//['}")
    listed = {t["template"]: t for t in json.loads(invoke(project, "template", "list", "--json"))}
    assert [listed["cinema"][key] for key in ("pages", "records", "all_records")] == [1, 0, 12]
    assert "stopped matching" in listed["cinema"]["warning"]
    assert "not XPath" in listed["broken"]["warning"]
    assert (listed["films"]["last_run"], titles(project)) == (None, TITLES)


def test_the_crawlers_rules_hold(project, web):
    web.on(HOST, "/robots.txt", b"User-agent: *\nDisallow: /film/", content_type="text/plain")
    elsewhere = [FILMS[0] | {"path": "http://bank.test/"}, *FILMS[1:]]
    serve_films(web, HOST, elsewhere)
    limited = configured(project.root, "crawl", max_pages_per_host=5)
    run = collected(limited, web, **DIRECTOR)
    assert fetched(web) == ["/list/1", "/list/2"]
    assert run.failures == {"disallowed": 3, "deferred": 5}
    assert not any("bank" in url for url in instances(project))

    with pytest.raises(SettingsError, match="Crawling is off"):
        collected(configured(project.root, "crawl", enabled=False), web)
    with pytest.raises(SettingsError, match=r"put \.\./logpond.yml in"):
        collected(project, web, start_urls={"file": "../logpond.yml"})
    with pytest.raises(InputError, match="holds no URL"):
        collected(project, web, start_urls={"file": "films.yml"})
    assert web.requests == []


def test_start_urls_that_one_run_cannot_reach_take_turns(project, web):
    limited = configured(project.root, "crawl", max_pages_per_host=2)
    for _ in range(2):
        collected(limited, web, start_urls=f"http://{HOST}/list/{{1..3}}", follow={})
    assert titles(project) == TITLES


def test_a_logged_list_is_read_by_the_crawl_and_its_items_are_then_left_alone(project, web):
    linked = [FILMS[0] | {"path": "/sport"}]
    web.routes["new.test", "/travel"] = [(200, {}, list_page(linked))]
    template = {key: LIST[key] for key in LIST.keys() - {"start_urls"}} | {
        "match": "new.test/travel"
    }
    file = deliver(project, "templates/cinema.yml", yaml.safe_dump(template))
    settings = project.settings.crawl.model_copy(update={"examples_per_category": 0})
    harvest(project, settings)
    assert (titles(project), instances(project)[QUEUE[1]][0]) == (TITLES[:1], "video")
    with project.catalog.write() as db:
        db.execute(text("delete from visits where url like '%/sport'"))
    assert QUEUE[1] not in learning.due_urls(project)

    file.unlink()
    harvest(project, settings)
    assert QUEUE[1] not in instances(project)


def test_the_crawl_publishes_a_pages_other_fields_and_the_exports_send_them(project, web):
    exports = {"bi": {"url": "sqlite:///bi.db", "tables": ["collected_pages"]}}
    project = resettled(project, exports=exports)
    deliver(project, "templates/cinema.yml", yaml.safe_dump(LIST))
    invoke(project, "crawl", "--no-relabel", "--max-pages", 3)
    with sqlite3.connect(project.root / "bi.db") as db:
        sent = db.execute("select url, fields from collected_pages").fetchall()
    assert json.loads(dict(sent)[QUEUE[0]]) == {"author": "张", "actors": ["甲", "乙"]}
    assert len(sent) == 2 + len(FILMS)


def test_the_table_has_a_column_for_each_field_and_no_formula(project, web):
    serve_films(web, HOST, [FILMS[0] | {"title": "=1+1"}])
    collected(project, web, detail_fields={"cast": "//li"})
    [row] = csv.DictReader(io.StringIO(invoke(project, "template", "export", "cinema")))
    assert [row[name] for name in ("title", "cast", "category")] == ["'=1+1", "Ann; Bo", "video"]


def test_a_lost_file_is_written_again_but_an_expired_day_is_not(project, web, on_day):
    on_day(-10)
    collected(project, web)
    for file in project.root.glob("warehouse/_versions/marts/collected_pages/*/*/*.parquet"):
        file.unlink()
    repair(project)
    assert (after_publishing(project), titles(project)) == ([], TITLES)

    project = resettled(project, retention={"marts.collected_pages": "5d"})
    expire(project, datetime.now(UTC))
    assert (after_publishing(project), titles(project)) == ([], [])
    assert invoke(project, "template", "export", "cinema").count("\n") == 1


def test_pages_that_were_read_before_the_mart_existed_are_in_it(project):
    earlier = {"url_hash": "1", "url": QUEUE[0], "category": "video", "method": "template"}
    earlier |= {
        "recogniser": "films.yml",
        "confidence": 1,
        "extra": {"a": ["b"]},
        "crawled_at": 1.7e9,
    }
    with project.catalog.write() as db:
        put(db, instance_table, [earlier])
        later = ["site_lists", "site_list_parts", "collected_records", "template_runs"]
        for table in (*later, "attempts", "withdrawals"):
            db.execute(text(f"drop table {table}"))
        db.execute(text("update logpond_revision set version_num = '0007'"))
    upgraded = Project(project.root)
    assert after_publishing(upgraded) == []
    assert rows(upgraded, "select dt, template, url, fields from marts.collected_pages") == [
        ("2023-11-14", "films", QUEUE[0], '{"a": "b"}')
    ]


def test_a_file_of_urls_as_people_save_it():
    text = 'Pages\nURL,note\n# http://no.example\na.example/1\nhttp://a.example/2,two\n"http://a.example/3,4"\n'
    assert list(urls_in(text + "http://a.example/?ids=5,6;;\n")) == [
        *("https://a.example/1", "http://a.example/2", "http://a.example/3,4"),
        "http://a.example/?ids=5,6",
    ]
