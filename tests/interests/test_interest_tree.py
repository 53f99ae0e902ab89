"""Training and judging trees, through the commands and the DAG."""

import subprocess
import sys
from collections import Counter

import duckdb
import polars as pl
import pytest

from logpond.airflow.launch import airflow_environment
from logpond.interests.attributes import scoring_sql
from logpond.interests.training import load_examples
from logpond.interests.tree import from_json, predict
from logpond.interests.versions import load_tree
from logpond.interests.window import window_of
from tests.interests import town
from tests.support import deliver, flow_project, rows, sample

J48_ACCURACY = {"iris": 0.960, "vote": 0.963, "diabetes": 0.738, "glass": 0.668}

RUN_THE_TASK = """
import os, runpy, sys
from airflow.sdk.exceptions import AirflowSkipException
from logpond.bundled import DAGS

(task,) = runpy.run_path(str(DAGS / "logpond_interests.py"))["interest_dag"].tasks
for os.environ["LOGPOND_PROJECT"] in sys.argv[1:]:
    try:
        print("outcome: version", task.python_callable())
    except AirflowSkipException as reason:
        print("outcome: skipped.", reason)
"""


def newest_tree(project):
    with project.catalog.read() as db:
        return load_tree(db)


def test_the_rules_find_what_each_occupation_leans_towards(built, cli):
    rules = cli(built.root, "tree").splitlines()
    assert any('occupation = "student" then category = "video"' in rule for rule in rules)
    assert any(f'"o\'clock man" then category = "{town.QUOTED}"' in rule for rule in rules)


def test_only_a_different_tree_is_a_new_version(changed, cli):
    project = changed()
    first = cli(project.root, "train", "tree")
    assert newest_tree(project).version == 1
    assert cli(project.root, "train", "tree", "--days", 2) != first
    newest = newest_tree(project)
    assert (newest.version, newest.first_day, newest.last_day) == (2, *town.DAYS[2:])
    assert cli(project.root, "tree", 1) == first
    assert "The newest is 2" in cli(project.root, "tree", 3, status=2)


def test_training_follows_todays_opt_outs_and_sensitive_categories(changed):
    project = changed(sensitive=["news"])
    students = [phone for phone, job in town.OCCUPATIONS.items() if job == "student"]
    deliver(project, "opt_out.csv", students)
    examples = load_examples(project, window_of(project, 4))
    assert set(examples["category"]) == {"video", town.QUOTED}
    assert set(examples["occupation"]) == {"clerk", "o'clock man", "unknown"}


def test_missing_context_can_be_spread_over_the_branches_in_sql_too(changed, cli):
    project = changed(spread_missing=True)
    assert "unknown" not in cli(project.root, "train", "tree")
    stored = newest_tree(project)
    tree = from_json(stored.document)
    events = pl.DataFrame([town.context(request) for request in town.REQUESTS])
    assert events["occupation"].has_nulls()
    sql = scoring_sql(tree, "duckdb", spread_missing=stored.spread_missing)
    scored = duckdb.from_arrow(events.to_arrow()).select(sql).fetchall()
    assert [category for (category,) in scored] == list(predict(tree, events))


def test_methods_are_compared_on_later_days(built, cli):
    found = cli(built.root, "evaluate", "interests", "--json")
    assert (found["training_days"], found["test_days"]) == (town.DAYS[:3], town.DAYS[3:])
    earlier, later = Counter(), Counter()
    for dt, category, n in rows(built, "select dt, category, visits from marts.interest_examples"):
        (later if dt == town.DAYS[3] else earlier)[category] += n
    accuracy = found["accuracy"]
    assert found["test_visits"] == later.total()
    assert accuracy["majority"] == later[earlier.most_common(1)[0][0]] / later.total()
    # In this town, only a person's occupation says anything about what they visit.
    assert accuracy["raw"] < accuracy["majority"] + 0.05
    assert accuracy["thinned"] < accuracy["majority"] + 0.05
    assert accuracy["thinned_with_context"] > accuracy["majority"] + 0.2


def test_a_comparison_needs_days_to_train_on(built, cli):
    assert "none to train on" in cli(built.root, "evaluate", "interests", "--days", 1, status=1)


def test_the_command_averages_within_a_point_and_a_half_of_j48(cli, tmp_path):
    options = ["--target", "class", "--folds", 10, "--json"]
    gaps = [
        cli(tmp_path, "evaluate", "tree", sample(f"tables/{name}.csv"), *options)["accuracy"] - j48
        for name, j48 in J48_ACCURACY.items()
    ]
    assert sum(gaps) / len(gaps) == pytest.approx(0, abs=0.015)


def test_the_dags_task_trains_a_tree_or_skips_a_project_with_no_days(changed, tmp_path):
    project, empty = changed(training_days=2), flow_project(tmp_path / "empty")
    script = [sys.executable, "-c", RUN_THE_TASK, project.root, empty.root]
    printed = subprocess.check_output(script, env=airflow_environment(project), text=True)
    assert "outcome: version 2" in printed
    assert "outcome: skipped. No day of web traffic is published" in printed
    assert newest_tree(project).first_day == town.DAYS[2]
