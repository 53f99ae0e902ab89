"""What is fetched, and what is remembered of it."""

from contextlib import contextmanager

import pytest

from logpond.base.errors import SettingsError
from logpond.base.progress import Progress
from logpond.catalog.rules import Rule
from logpond.knowledge.classifying import classify
from logpond.knowledge.explanation import explain_url
from logpond.knowledge.harvest import harvest
from logpond.knowledge.instance_base import load_instances
from logpond.knowledge.learning import retrain
from logpond.knowledge.rule_base import current_version, remove_rules, save_rules
from logpond.knowledge.visits import load_visits
from tests.knowledge.loop import EXAMPLES, QUEUE, TEMPLATE, configured, instances, invoke
from tests.support import deliver

FILM, LINKED, DEAD, DOWN = QUEUE[0], "http://films.test/2", QUEUE[3], QUEUE[4]


def crawl(project, web, **changes):
    """The pages that one crawl asked for, in order."""
    web.requests.clear()
    harvest(project, project.settings.crawl.model_copy(update=changes))
    return [request.target for request in web.requests if request.path != "/robots.txt"]


def test_it_is_off_until_switched_on_but_says_what_it_would_fetch(project, web):
    project = configured(project.root, "crawl", enabled=None)
    for command in (["crawl"], ["template", "test", project.root / "templates/films.yml", FILM]):
        with pytest.raises(SettingsError, match="Crawling is off"):
            invoke(project, *command)
    assert invoke(project, "crawl", "--dry-run", "--max-pages", 2).split() == QUEUE[:2]
    assert web.connections == []


def test_only_pages_that_several_subscribers_got_are_fetched_head_first(project, web):
    fetched = crawl(project, web)
    assert sorted(fetched[: len(EXAMPLES)]) == sorted(EXAMPLES)
    assert fetched[len(EXAMPLES) :] == [FILM, LINKED, *QUEUE[1:]]
    assert sorted(crawl(project, web, min_subscribers=2)) == [
        "http://new.test/private",
        "http://sport.test/private",
    ]


def test_examples_are_only_topped_up_and_a_new_rule_answers_the_queue(project, web):
    save_rules(project.catalog, [Rule(host, "other") for host in ("new.test", "films.test")])
    assert len(crawl(project, web, examples_per_category=2)) == 2 + 2 + len(QUEUE[4:])
    assert len(crawl(project, web, examples_per_category=3)) == 1 + 1


def test_a_page_with_a_rule_and_a_template_is_an_example_too(project, web):
    deliver(project, "templates/sport.yml", "{match: sport.test, labels: {category: games}}")
    assert len(set(crawl(project, web, examples_per_category=6)) & set(EXAMPLES)) == 12
    assert crawl(project, web, examples_per_category=6) == []
    assert retrain(project).replaced

    remove_rules(project.catalog, ["sport.test"])
    classify(project)
    assert explain_url(project, EXAMPLES[0]).as_dict()["category"] == "games"


def test_a_crawl_that_is_cut_short_carries_on(project, web):
    class Interrupting(Progress):
        @contextmanager
        def step(self, *_):
            def advance(_):
                if web.paths("new.test")[-1:] == ["/travel"]:
                    raise KeyboardInterrupt

            yield advance

    project = configured(project.root, "crawl", examples_per_category=0)
    assert crawl(project, web, max_pages=1) == [FILM, LINKED]
    with pytest.raises(KeyboardInterrupt):
        harvest(project, project.settings.crawl, progress=Interrupting())
    assert crawl(project, web) == QUEUE[3:]
    assert crawl(project, web) == []


def test_failing_urls_back_off_dead_ones_rest_and_labels_expire(project, web, on_day):
    project = configured(project.root, "crawl", examples_per_category=0)
    tried = {}
    for day in (0, 1, 2, 3, 31):
        on_day(day)
        tried[day] = crawl(project, web)
    assert [day for day, urls in tried.items() if DOWN in urls] == [0, 1, 3, 31]
    assert [day for day, urls in tried.items() if DEAD in urls] == [0, 31]
    assert [day for day, urls in tried.items() if FILM in urls] == [0]

    on_day(91)
    version = current_version(project.catalog)
    web.routes["films.test", "/1"] = [(410, {}, b"")]
    assert FILM in crawl(project, web)
    assert (instances(project), current_version(project.catalog)) == ({}, version + 1)


def test_a_template_labels_pages_and_a_changed_one_reads_them_again(project, web):
    crawl(project, web, max_pages=1)
    with project.catalog.read() as db:
        film = load_instances(db, [FILM])[FILM]
    assert film.labels == ("video", "Films", None, "张")
    assert (film.method, film.recogniser, film.extra) == (
        "template",
        "films.yml",
        {"actors": ["甲", "乙"]},
    )

    mended = TEMPLATE.replace("actors: //li", "topic: //i").replace("[author]", "[topic]")
    deliver(project, "templates/films.yml", mended)
    assert {FILM, LINKED} <= set(crawl(project, web))
    assert instances(project) == {LINKED: ("video", "Films", "drama", "Li")}


def test_the_guard_holds_for_logged_urls_until_its_settings_change(project, web):
    direct = project.settings.crawl.model_copy(update={"proxy": None})
    report = harvest(project, direct, resolver=lambda host: ["127.0.0.1"])
    assert report.results == {"refused": len(EXAMPLES + QUEUE)}
    assert not harvest(project, direct, resolver=lambda host: ["127.0.0.1"]).results
    assert web.connections == []
    with project.catalog.read() as db:
        assert load_visits(db, [FILM])[FILM].detail.startswith("films.test is at 127.0.0.1")

    allowed = configured(project.root, "crawl", allow_networks="127.0.0.1/32")
    assert FILM in crawl(allowed, web)


def test_no_nul_reaches_the_catalog(project, web):
    """PostgreSQL would refuse it, and with it every outcome of the batch."""
    web.routes["films.test", "/1"] = [(200, {}, b"<title>a\0b&#0;</title><p>c\0d&#0;")]
    crawl(project, web, max_pages=1)
    with project.catalog.read() as db:
        visit = load_visits(db, [FILM])[FILM]
    assert visit.title.startswith("a")
    assert "\0" not in visit.title + visit.text


def test_a_page_that_breaks_the_extractor_fails_alone(project, web, monkeypatch):
    def extract(document, **_):
        raise RecursionError("too\0deep")

    monkeypatch.setattr("trafilatura.extract", extract)
    fetched = crawl(project, web)
    with project.catalog.read() as db:
        visits = load_visits(db, fetched)
    assert visits.keys() >= {FILM, *EXAMPLES}
    assert visits[EXAMPLES[0]].summary == "failed: RecursionError: too deep"
    assert visits[FILM].result == "fetched"
