import getpass
import time

import pytest

from logpond.catalog.database import Catalog
from logpond.catalog.rules import Rule, load_rules
from logpond.knowledge.explanation import explain_url
from logpond.knowledge.instance_base import Instance, save_instances
from logpond.knowledge.rule_base import (
    Imported,
    current_version,
    load_history,
    match_keys,
    remove_rules,
    save_rules,
)
from tests.support import make_project


@pytest.fixture
def catalog(tmp_path):
    return Catalog(tmp_path / "catalog.db")


def test_the_history_says_who_changed_what_and_when(catalog):
    started = time.time()
    first = [Rule("a.cn", "news"), Rule("b.cn", "video"), Rule("c.cn", "music")]
    second = [Rule("a.cn", "sport", "甲"), first[1], Rule("d.cn", "games")]
    assert save_rules(catalog, first) == Imported(3, 0, 0, 0, 1)
    done = save_rules(catalog, second, replace=True, changed_by="editor", origin="new.csv")
    assert done == Imported(added=1, changed=1, removed=1, unchanged=1, version=2)

    with catalog.read() as db:
        assert load_rules(db) == second
        latest, of_a = load_history(db, limit=3), load_history(db, ["a.cn"])
    assert [(each.action, each.rule) for each in latest] == [
        ("changed", second[0]),
        ("removed", first[2]),
        ("added", second[2]),
    ]
    assert [(each.version, each.changed_by, each.origin, each.rule) for each in of_a] == [
        (2, "editor", "new.csv", second[0]),
        (1, getpass.getuser(), None, first[0]),
    ]
    assert started <= of_a[1].changed_at <= of_a[0].changed_at <= time.time()


def test_saving_keeps_the_other_rules_and_repeating_it_changes_nothing(catalog):
    save_rules(catalog, [Rule("a.cn/X", "news")])
    for _ in range(2):
        assert save_rules(catalog, [Rule("a.cn/x", "video")]).version == 2
    with catalog.read() as db:
        assert len(load_rules(db)) == len(load_history(db)) == 2


def test_removing_is_a_change_like_any_other(catalog):
    save_rules(catalog, [Rule("a.cn", "news"), Rule("b.cn", "video")])
    assert remove_rules(catalog, ["a.cn", "c.cn"], changed_by="editor") == [Rule("a.cn", "news")]
    assert remove_rules(catalog, ["a.cn"]) == []
    with catalog.read() as db:
        assert load_rules(db) == [Rule("b.cn", "video")]
        [last] = load_history(db, limit=1)
    assert (last.action, last.changed_by, current_version(catalog)) == ("removed", "editor", 2)


def save_instance(catalog, url, category, confidence=0.9):
    found = category and Instance(
        url, category, None, None, None, "classifier", "", confidence, {}, 0
    )
    with catalog.write() as db:
        save_instances(db, {url: found})
    return current_version(catalog)


def test_the_version_rises_only_when_a_label_does_change(catalog):
    steps = [("news", 0.9), ("news", 0.8), ("sport", 0.8), (None, 0), (None, 0)]
    assert [save_instance(catalog, "http://a.cn/", *step) for step in steps] == [1, 1, 2, 3, 3]


def test_a_rule_matches_its_page_whatever_the_case_of_its_escapes(tmp_path):
    project = make_project(tmp_path)
    save_rules(project.catalog, [Rule("a.cn/%e6%96%b0/*", "news")])
    assert explain_url(project, "a.cn/%E6%96%b0/1").as_dict()["category"] == "news"
    with project.catalog.read() as db:
        keys = sorted(row["match_key"] for row in match_keys(db))
    assert keys == ["a.cn/%E6%96%B0/", "a.cn/%e6%96%b0/"]


def test_any_rule_outranks_an_instance(tmp_path):
    project = make_project(tmp_path)
    save_rules(project.catalog, [Rule("a.cn", "news", "甲")])
    for url in ("http://a.cn/1", "http://b.cn/1"):
        save_instance(project.catalog, url, "video")
    assert current_version(project.catalog) == 3
    found = [explain_url(project, url).as_dict() for url in ("a.cn/1", "b.cn/1", "b.cn/2")]
    assert [(each["category"], each["site"], each["label_source"]) for each in found] == [
        ("news", "甲", "rule"),
        ("video", None, "instance"),
        (None, None, None),
    ]
