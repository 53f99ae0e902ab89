"""What the review page's keys do to the rule base."""

import pytest

from logpond.api.review_page import render_review
from logpond.base.errors import InputError
from logpond.catalog.rules import Rule, load_rules
from logpond.knowledge.review import add_label, undo_label
from logpond.knowledge.rule_base import save_rules
from tests.support import flow_project


@pytest.fixture
def project(tmp_path):
    return flow_project(tmp_path)


def rules(project):
    with project.catalog.read() as db:
        return load_rules(db)


def test_another_persons_label_is_neither_replaced_nor_undone(project):
    add_label(project, "a.example", "news", "first")
    with pytest.raises(InputError, match=r"first has labelled a\.example as news"):
        add_label(project, "A.example", "sport", "second")
    with pytest.raises(InputError, match="not your label"):
        undo_label(project, "a.example", "second")
    assert rules(project) == [Rule("a.example", "news")]

    undo_label(project, "a.example", "first")
    add_label(project, "a.example", "sport", "second")
    assert rules(project) == [Rule("a.example", "sport")]


def test_undo_leaves_an_imported_rule_alone(project):
    save_rules(project.catalog, [Rule("a.example", "news")], changed_by="first", origin="rules.csv")
    with pytest.raises(InputError, match="not your label"):
        undo_label(project, "a.example", "first")
    assert rules(project) == [Rule("a.example", "news")]


@pytest.mark.parametrize(("pattern", "category"), [("*", "news"), ("a.example", " "), ("a", "\0")])
def test_a_bad_label_is_refused(project, pattern, category):
    with pytest.raises(InputError, match="Not saved"):
        add_label(project, pattern, category, "first")
    assert rules(project) == []


def test_an_empty_queue_says_so(project):
    assert "Nothing to label" in render_review(project, "first", may_label=True)
