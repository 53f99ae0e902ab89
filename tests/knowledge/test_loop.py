"""The loop through its commands."""

import csv
import json

import pytest

from logpond.api.project import Project
from logpond.catalog.rules import Rule
from logpond.demo.web import learn, page_at
from logpond.knowledge.coverage import days_to_relabel
from logpond.knowledge.learning import load_model
from logpond.knowledge.recognise.examples import Example, split
from logpond.knowledge.review import unlabelled
from logpond.knowledge.rule_base import save_rules
from logpond.pipeline.run import land
from tests.knowledge.loop import (
    QUEUE,
    TEMPLATE,
    configured,
    instances,
    invoke,
    requests,
    text_about,
)
from tests.support import deliver, make_project, rows

FILM, SPORT, TRAVEL = QUEUE[:3]


def explain(project, url):
    return json.loads(invoke(project, "kb", "explain", url, "--json"))


def write_texts(path, texts):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *texts])
    return path


def texts(categories, count=40, seed="a"):
    return [(text_about(name, f"{seed}{n}"), name) for name in categories for n in range(count)]


def test_one_turn_raises_coverage_and_a_later_one_renews_the_labels(project, on_day):
    # Bytes from the log lines: 48 of 10, and 5 of 1,000, by rules; 300 and 1,500 newly recognised.
    whole, by_rules, by_instances = 302 + 72_689, 5_480, 300 + 1_500
    before, after = invoke(project, "crawl").splitlines()
    assert before.startswith(f"Before: {by_rules / whole:.1%} of bytes")
    assert after.startswith(f"After:  {(by_rules + by_instances) / whole:.1%} of bytes")
    assert rows(project, "select * from marts.label_coverage order by dt, label_source") == [
        ("2024-03-01", "instance", 3, 300, 3 / 5, 300 / 302),
        ("2024-03-01", "none", 2, 2, 2 / 5, 2 / 302),
        ("2024-03-02", "instance", 3, 1_500, 3 / 83, 1_500 / 72_689),
        ("2024-03-02", "none", 27, 65_709, 27 / 83, 65_709 / 72_689),
        ("2024-03-02", "rule", 53, 5_480, 53 / 83, 5_480 / 72_689),
    ]
    labelled = "select distinct url, category, site, author from marts.http_enriched"
    assert rows(project, f"{labelled} where label_source = 'instance' order by url") == [
        (FILM, "video", "Films", "张"),
        (SPORT, "sport", "new.test", None),
    ]
    assert invoke(project, "crawl").startswith("No day needs labelling again")

    on_day(91)
    assert invoke(project, "crawl", "--dry-run").split()[-len(QUEUE) :] == QUEUE
    invoke(project, "crawl", "--no-relabel")
    assert {FILM, SPORT} <= instances(project).keys()
    stricter = configured(project.root, "crawl", min_subscribers=4)
    on_day(182)
    assert invoke(stricter, "crawl", "--dry-run") == ""


def test_a_stale_day_is_left_to_the_daily_run(project):
    assert days_to_relabel(project) == set()
    save_rules(project.catalog, [Rule("new.test", "news")])
    deliver(project, "logs/web/late", requests(FILM, 7, day=2))
    land(project)
    assert days_to_relabel(project) == {("http", "2024-03-01")}


def test_what_is_unsure_goes_to_people_and_their_answers_come_back(project, tmp_path):
    project = configured(project.root, "recognise", min_confidence=1)
    invoke(project, "crawl", "--no-relabel")
    sheet = list(csv.DictReader(invoke(project, "kb", "review").splitlines()))
    weights = [int(row["total_bytes"]) for row in sheet]
    assert weights == sorted(weights, reverse=True)
    by_pattern = {row["pattern"]: row for row in sheet}
    assert "films.test/1" not in by_pattern
    assert by_pattern["new.test/sport"]["suggestion"] == "sport"
    assert by_pattern["new.test/travel"]["suggestion"] == ""
    assert by_pattern["new.test/travel"]["title"] == "'=Far away"
    assert by_pattern["new.test/gone"]["crawl"] == "gone: HTTP 404"
    assert "guesses sport, but" in invoke(project, "kb", "explain", SPORT)

    by_pattern["new.test/travel"]["category"] = "travel"
    with (tmp_path / "sheet.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, sheet[0], delimiter=";")
        writer.writeheader()
        writer.writerows(sheet)
    invoke(project, "kb", "import", tmp_path / "sheet.csv", "--by", "editor")
    assert [row.pattern for row in unlabelled(project)] == [
        pattern for pattern in by_pattern if pattern != "new.test/travel"
    ]
    assert "added by editor" in invoke(project, "kb", "explain", TRAVEL)

    project = configured(project.root, "recognise", min_confidence=0.7)
    invoke(project, "crawl", "--no-relabel")
    found = explain(project, SPORT)
    assert (found["category"], found["instance"]["method"]) == ("sport", "classifier")
    assert found["instance"]["recogniser"] == "model 2"
    assert 0.7 <= found["instance"]["confidence"] < 1


def test_explain_cleans_the_url_and_lists_the_rules_that_lose(tmp_path):
    project = make_project(tmp_path)
    patterns = ["a.cn/news/1?p=1", "a.cn/news/*", "a.cn"]
    save_rules(project.catalog, [Rule(each, f"of {each}") for each in patterns])
    found = explain(project, "A.cn:80/news/1?p=1&utm_source=x#top")
    assert (found["label_source"], found["category"]) == ("rule", "of a.cn/news/1?p=1")
    assert [each["rule"]["pattern"] for each in found["rules"]] == patterns
    assert "It outranks the rule a.cn " in invoke(project, "kb", "explain", "a.cn/news/2")
    assert "No rule or instance labels it" in invoke(project, "kb", "explain", "nota.cn")


def test_template_test_reads_a_saved_page_or_fetches_one(project):
    template = deliver(project, "try.yml", TEMPLATE)
    found = json.loads(invoke(project, "template", "test", template, FILM, "--json"))
    assert (found["label"]["author"], found["details"]) == ("张", ["http://films.test/2"])
    shown = invoke(project, "template", "test", template, deliver(project, "a.html", "<li>丙"))
    assert [line.split(None, 1)[0] for line in shown.splitlines()[2:]] == [
        "label",
        "actors",
        "author",
    ]
    assert "(not found)" in shown


def test_training_adds_to_earlier_files_and_keeps_the_better_model(tmp_path):
    project = make_project(tmp_path)

    def train(given, *options):
        invoke(project, "train", "text", write_texts(tmp_path / "a.csv", given), *options)
        with project.catalog.read() as db:
            model = load_model(db)
        return model and model.labels

    assert train(texts(["sport"])) is None
    respelt = [(text_about("sport", label), label) for label in ("SPORT", "ｓｐｏｒｔ")]
    assert train([*texts(["money"]), *respelt]) == ("money", "sport")
    # Spam that only the training rows carry makes a model that is worse on the held-out ones.
    noise, _ = split(Example(text, "spam") for text, _ in texts(["sport"], 200, seed="b"))
    assert train([(each.text, each.label) for each in noise]) == ("money", "sport")
    assert train(texts(["money"]), "--force") == ("money", "spam", "sport")
    assert train(texts(["money", "travel"]), "--replace") == ("money", "travel")


def test_evaluate_needs_no_project(tmp_path):
    taught = write_texts(tmp_path / "a.csv", texts(["sport", "money"]))
    others = texts(["sport", "money", "travel"], 5, seed="b")
    unseen = write_texts(tmp_path / "b.csv", [(text, label.title()) for text, label in others])
    command = ["evaluate", "text", "--train", taught, "--test", unseen]
    found = json.loads(invoke(tmp_path, *command, "--json"))
    assert found["accuracy"] == pytest.approx(10 / 15)
    recalls = {label: each["recall"] for label, each in found["classes"].items()}
    assert recalls == {"money": 1, "sport": 1, "Travel": 0}
    assert invoke(tmp_path, *command).startswith("accuracy 0.6667 on 15 rows")


def test_the_demos_web_is_recognised_in_all_three_ways_and_crawling_stays_off(demo_copy):
    learn(demo_copy)
    assert {(site, category) for category, site, *_ in instances(demo_copy).values()} == {
        ("短片", "video"),
        ("www.qiumi.example", "sport"),
    }
    left = next(row for row in unlabelled(demo_copy) if row.title)
    assert left.pattern.startswith("trip.yuanxing.example/")
    assert f"<title>{left.title}</title>" in page_at(left.url)
    assert not Project(demo_copy.root).settings.crawl.enabled
