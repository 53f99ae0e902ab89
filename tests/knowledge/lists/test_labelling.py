"""One day that is built with lists, rules and instances together, and then reviewed."""

import csv
import io
import json
import re
import shutil
from collections import Counter
from dataclasses import replace

import pytest

from logpond.api.project import Project
from logpond.api.review_page import render_review
from logpond.catalog.rules import Rule, load_rules, rules
from logpond.knowledge.instance_base import Instance, save_instances
from logpond.knowledge.labelling import (
    ChangedByAnotherError,
    add_label,
    undo_label,
    undoable_labels,
)
from logpond.knowledge.lists.importing import import_list
from logpond.knowledge.lists.kinds import Kind
from logpond.knowledge.rule_base import save_rules
from logpond.knowledge.seeds import seeds
from logpond.pipeline.changes.outdated import outdated_days
from logpond.pipeline.run import run
from tests.knowledge.loop import invoke, requests
from tests.support import deliver, logpond, make_project, rows, write_files

RECOGNISED = Instance("", "Video", None, None, None, "classifier", "model 1", 0.9, {}, 2e9)
FOLDER = [f"http://www.news.co.uk/world/{n}" for n in range(5)]
# Each URL's bytes for each of three people, and the label that it must get.
TRAFFIC = {
    "http://m.tube.example/1": (10, "video", "list"),
    "http://m.tube.example/kids/1": (20, "children", "rule"),
    "http://m.tube.example/2": (30, "music", "instance"),
    "http://clinic.example/": (40, "health", "list"),
    "http://old.example/": (50, "video", "rule"),
    "http://owned.example/": (1, None, None),
    "http://other.co.uk/a*b/c": (900, None, None),
    "http://a!b.example/": (800, None, None),
    "http://img.news.co.uk/{logo}": (500, None, None),
    FOLDER[0]: (300, None, None),
    FOLDER[1]: (200, None, None),
    FOLDER[2]: (7, "video", "instance"),
    FOLDER[3]: (6, "video", "instance"),
    FOLDER[4]: (5, "sport", "rule"),
}
ALL_BYTES = 3 * sum(size for size, *_ in TRAFFIC.values())


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    source = {"format": "combined", "path": "logs", "role": "network"}
    project = make_project(tmp_path_factory.mktemp("lists"), sources={"web": source})
    lines = (
        line.replace("12:00", f"12:{minute:02}")
        for minute, (url, (size, *_)) in enumerate(TRAFFIC.items())
        for line in requests(url, size)
    )
    deliver(project, "logs/a", list(lines))
    lists = {
        "youtube": "tube.example",
        "owner": "owned.example",
        "category-hospital-cn": "clinic.example",
    }
    write_files(project.root / "data", lists)
    import_list(project, Kind.V2FLY, project.root / "data")
    given = {"m.tube.example/kids/*": "children", FOLDER[4][7:]: "sport"}
    given |= dict.fromkeys(("old.example", "x.example", "y.example"), "video")
    save_rules(project.catalog, [Rule(*each) for each in given.items()])
    found = {url: replace(RECOGNISED, url=url) for url in FOLDER[2:4]}
    found[url] = replace(RECOGNISED, url=(url := "http://m.tube.example/2"), category="music")
    with project.catalog.write() as db:
        save_instances(db, found)
        # As the first release would have kept it.
        db.execute(rules.update().filter_by(pattern="old.example").values(category="VIDEO"))
    assert run(project).ok
    return project


@pytest.fixture
def project(built, tmp_path):
    return Project(shutil.copytree(built.root, tmp_path / "copy", symlinks=True))


def sheet(project, *options):
    return list(csv.DictReader(io.StringIO(invoke(project, "kb", "review", *options))))


def page_data(project, **options):
    page = render_review(project, "ann", **{"may_label": True} | options)
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def test_rules_and_instances_outrank_lists_and_a_category_has_one_spelling(built):
    found = rows(built, "select distinct url, category, label_source from marts.http_enriched")
    assert sorted(found) == sorted((url, *label) for url, (_, *label) in TRAFFIC.items())
    owners = rows(
        built, "select distinct host, site from marts.http_enriched where site is not null"
    )
    assert sorted(owners) == [("m.tube.example", "youtube"), ("owned.example", "owner")]
    by_source = Counter()
    for size, _, source in TRAFFIC.values():
        by_source[source or "none"] += 3 * size
    assert (
        dict(rows(built, "select label_source, total_bytes from marts.label_coverage")) == by_source
    )


def test_a_lists_sensitive_category_is_in_no_profile(built):
    found = rows(built, "select distinct category from marts.subscriber_interest")
    assert sorted(found) == [("children",), ("music",), ("sport",), ("video",)]


def test_site_ranking_ranks_registered_domains(built):
    sql = "select domain, total_bytes, unlabelled_bytes, subscribers from marts.site_ranking"
    assert rows(built, f"{sql} order by traffic_rank limit 4") == [
        ("news.co.uk", 3 * 1018, 3 * 1000, 3),
        ("other.co.uk", 3 * 900, 3 * 900, 3),
        ("a!b.example", 3 * 800, 3 * 800, 3),
        ("tube.example", 3 * 60, 0, 3),
    ]


def test_a_change_to_the_lists_categories_outdates_the_day(project):
    assert outdated_days(project) == []
    deliver(project, "list_categories.csv", "list,list_category,category\nv2fly,youtube,clips")
    [outdated] = outdated_days(project)
    assert [each.name for each in outdated.changes] == ["recognise.list_categories"]


def test_a_listed_site_is_crawled_only_for_a_template(project):
    def due():
        settings = project.settings.crawl.model_copy(update={"examples_per_category": 0})
        return {url for url in seeds(project, settings, ()) if "tube" in url or "clinic" in url}

    assert due() == set()
    deliver(project, "templates/tube.yml", "{match: tube.example, labels: {category: video}}")
    assert due() == {"http://m.tube.example/1", "http://m.tube.example/2"}


def test_review_by_site_gives_each_decisions_share_and_its_sheet_can_be_imported(project):
    news, other, owned = sheet(project, "--by", "site")
    assert [row["pattern"] for row in (news, other, owned)] == [
        *("news.co.uk", "other.co.uk", "owned.example")
    ]
    assert float(news["byte_share"]) == pytest.approx(3 * 1000 / ALL_BYTES, abs=1e-6)
    assert (news["urls"], news["already_labelled"], news["requests"]) == ("5", "2", "9")
    assert news["samples"] == f"http://img.news.co.uk/{{logo}} | {FOLDER[0]} | {FOLDER[1]}"

    with (project.root / "sites.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, news)
        writer.writeheader()
        writer.writerows([news, other | {"category": "VIDEO"}])
    assert (
        "not imported"
        not in logpond(project.root, "kb", "import", project.root / "sites.csv").stderr
    )
    assert "other.co.uk,video" in invoke(project, "kb", "export")
    save_rules(project.catalog, [Rule("www.news.co.uk/world/*", "news")])
    import_list(project, Kind.HOSTS, deliver(project, "hosts", "owned.example"), category="ads")
    [news] = sheet(project, "--by", "site")
    assert (news["total_bytes"], news["urls"], news["already_labelled"]) == ("1500", "1", "0")


def test_urls_that_no_page_rule_can_name_are_not_left_out_in_silence(built):
    done = logpond(built.root, "kb", "review")
    assert done.stdout.splitlines()[1].startswith("other.co.uk/*,")
    assert "with * in its path" in done.stderr
    assert "Left out 1 whose host is not a valid name" in done.stderr
    page = render_review(built, "ann", may_label=True)
    assert "http://a!b.example/" in page
    starred = page_data(built)["queue"][0]
    assert ([scope["name"] for scope in starred["scopes"]], bool(starred["note"])) == (
        ["Site"],
        True,
    )


def test_a_scope_counts_every_url_that_its_rule_would_label(built):
    [entry] = [each for each in page_data(built)["queue"] if each["name"] == FOLDER[0]]
    assert {scope["pattern"]: scope["reach"] for scope in entry["scopes"]} == {
        FOLDER[0][7:]: [1, 0, 3 * 300],
        "www.news.co.uk/world/*": [4, 2, 3 * 500],
        "www.news.co.uk": [4, 2, 3 * 500],
        "news.co.uk": [5, 2, 3 * 1000],
    }
    site = page_data(built, by="site")["queue"][0]
    assert [(scope["pattern"], scope["reach"]) for scope in site["scopes"]] == [
        ("news.co.uk", [5, 2, 3000]),
        ("img.news.co.uk", [1, 0, 1500]),
        ("www.news.co.uk", [4, 2, 1500]),
    ]


def test_a_label_or_an_undo_can_be_sent_twice_and_a_colleagues_rule_stands(project):
    for pattern in "a.example", "b.example", "b.example", "c.example":
        assert add_label(project, pattern, "Video", "ann").rule.category == "video"
    save_rules(project.catalog, [Rule("c.example", "music")], changed_by="bob")
    assert [rule.pattern for rule in undoable_labels(project, "ann")] == ["a.example", "b.example"]
    for change in (
        (lambda: undo_label(project, "c.example", "ann")),
        lambda: add_label(project, "c.example", "news", "ann"),
    ):
        with pytest.raises(ChangedByAnotherError, match="bob"):
            change()
    undo_label(project, "b.example", "ann")
    undo_label(project, "b.example", "ann")
    with project.catalog.read() as db:
        made = {rule.pattern: rule.category for rule in load_rules(db)}
    assert [made.get(f"{name}.example") for name in "abc"] == ["video", None, "music"]
