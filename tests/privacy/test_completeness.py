"""An erasure reaches what is no longer declared, and says so when it cannot be completed."""

import shutil

import polars as pl
import pytest

from logpond.api.project import Project
from logpond.catalog.built_with import BuiltWith, save_built_with
from logpond.catalog.days import Publication, load_days, save_days
from logpond.pipeline.run import after_publishing, land, run
from logpond.privacy.erasure import finish_erasures
from logpond.privacy.pending import check_erasures
from logpond.privacy.request import forget
from tests.export.published import DAY, execute, phones, publish, visits_project, with_visits
from tests.models.derived_models import write_model
from tests.privacy.test_erasure import ORDERS, OTHER, THEM, erase
from tests.support import deliver, logpond, make_project


def stored(project, table, column):
    """The column's values in every file of the table, current or replaced."""
    files = (project.root / "warehouse/_versions" / table.replace(".", "/")).rglob("*.parquet")
    frames = (pl.read_parquet(file, hive_partitioning=False) for file in files)
    return sorted(value for frame in frames for value in frame[column])


def findings(project):
    return [(each.severity, each.what.partition(": ")[2]) for each in check_erasures(project)]


def test_a_deleted_model_and_its_replaced_versions_lose_the_person(tmp_path):
    project = with_visits(make_project(tmp_path), {"buyer": "string"})
    for _ in range(2):
        publish(project, DAY, [{"buyer": THEM}, {"buyer": OTHER}])
    assert "marts.visits" in logpond(tmp_path, "forget", THEM, "--yes").stdout
    assert stored(project, "marts.visits", "buyer") == [OTHER]
    assert findings(project) == []


def test_the_replaced_versions_of_a_deleted_model_go_even_if_it_has_no_days(tmp_path):
    project = with_visits(make_project(tmp_path))
    publish(project, DAY, phones(THEM))
    publish(project, DAY)
    erase(Project(tmp_path))
    assert stored(project, "marts.visits", "phone") == []


def test_a_column_that_was_taken_out_of_a_model_loses_the_person(tmp_path):
    publish(with_visits(make_project(tmp_path)), DAY, phones(THEM, OTHER))
    project = with_visits(Project(tmp_path), {"url": "string"})
    erase(project)
    assert stored(project, "marts.visits", "phone") == [OTHER]


def test_a_replaced_version_goes_though_its_model_no_longer_has_ids(tmp_path):
    publish(with_visits(make_project(tmp_path)), DAY, [{"phone": THEM, "url": "old"}])
    project = with_visits(Project(tmp_path), {"url": "string"})
    publish(project, DAY, [{"url": "new"}])
    erase(project)
    assert stored(project, "marts.visits", "url") == ["new"]


def test_a_day_is_not_waited_for_once_its_dataset_is_deleted(tmp_path):
    project = make_project(tmp_path, **ORDERS)
    deliver(project, "logs/a", ["20240301,2", "20240301,8"])
    land(project)
    with project.catalog.write() as db:
        built = Publication(
            build=1, landed_version=0, published_at=0, reference_versions={}, audit=()
        )
        save_days(db, [day.changed(publication=built) for day in load_days(db).values()])
    erase(project, "2")
    assert findings(project) == [("warning", f"the totals of {DAY} still count the person.")]
    assert forget(make_project(tmp_path), "2")
    assert findings(Project(tmp_path)) == []


@pytest.mark.parametrize("folder", [None, "orders", "misspelt"])
def test_a_held_up_mart_with_rows_for_the_day_is_a_gap_until_they_go(tmp_path, folder):
    """With a folder, its model is refused: for its YAML, or for its place."""

    def publish_day(version, *held_up, models=()):
        built = Publication(
            build=1, landed_version=version, published_at=0, reference_versions={}, audit=()
        )
        record = BuiltWith(
            project="", models=dict.fromkeys(models, ""), reference_files={}, settings={}
        )
        with project.catalog.write() as db:
            built = built.changed(held_up=held_up, built_with=save_built_with(db, record))
            save_days(db, [day.changed(publication=built) for day in load_days(db).values()])

    project = with_visits(make_project(tmp_path, **ORDERS), {"order": "int"})
    deliver(project, "logs/a", ["20240301,2", "20240301,8"])
    land(project)
    publish(project, DAY, [{"order": 17}])
    publish_day(0)
    if folder:
        deliver(project, f"models/marts/{folder}/visits.sql", "select 1")
        deliver(project, f"models/marts/{folder}/visits.yml", "models: [")
        project = Project(tmp_path)
    erase(project, "2")
    publish_day(99, "no_rows", *(() if folder else ("visits",)))
    after_publishing(project)
    gap = (
        f"marts.visits is blocked by a broken model, so its rows of {DAY} may still hold or count "
        "the person."
    )
    assert findings(project) == [("problem", gap)]

    shutil.rmtree(tmp_path / "models", ignore_errors=True)
    publish_day(99)
    assert findings(Project(tmp_path)) == [("problem", gap)]
    mended = with_visits(Project(tmp_path), {"order": "int"})
    assert findings(mended) == [("problem", gap)]
    publish_day(99, models=["visits"])
    assert findings(mended) == []
    publish_day(99)
    publish(mended, DAY)
    assert findings(Project(tmp_path)) == []


def test_a_switched_off_mart_is_searched_in_all_its_columns(tmp_path):
    def switched(is_on):
        return make_project(tmp_path, derived={"weekly": is_on})

    write_model(tmp_path, "weekly", 6, {"visitor": "string", "visits": "bigint"}, "select 1")
    project = switched(False)
    found = [{"visitor": THEM, "visits": 1}, {"visitor": OTHER, "visits": 5}]
    publish(project, DAY, found, table="marts.weekly")
    erase(project)
    erase(project, "5")
    assert stored(project, "marts.weekly", "visitor") == [OTHER]
    [(_, what)] = findings(project)
    assert what.startswith("marts.weekly has the id")
    finish_erasures(switched(True))
    assert findings(switched(True)) == []


def test_a_deleted_dataset_loses_the_person_and_still_adds_up(tmp_path):
    project = make_project(tmp_path, **ORDERS)
    deliver(project, "logs/a", ["20240301,2", "20240301,8"])
    land(project)
    assert forget(make_project(tmp_path), "2")
    project = make_project(tmp_path, **ORDERS)
    assert stored(project, "landed.orders", "user_id") == [8]
    with project.catalog.read() as db:
        assert db.exec_driver_sql("select rows_landed, erased from tallies").all() == [(1, 1)]


def test_an_id_that_may_be_another_value_waits_for_its_model_to_be_declared(tmp_path):
    project = with_visits(make_project(tmp_path))
    publish(project, DAY, [{"phone": "5", "order": 1}, {"phone": "6", "order": 5}])
    said = logpond(tmp_path, "forget", "5", "--yes", status=1).stderr
    assert "not complete: marts.visits" in said
    assert "They are erased" not in said
    assert stored(project, "marts.visits", "phone") == ["6"]
    run(Project(tmp_path))
    assert "not complete: marts.visits" in logpond(tmp_path, "doctor", status=1).stdout
    run(project)
    assert findings(project) == []
    assert stored(project, "marts.visits", "phone") == ["6"]


def test_an_export_that_is_behind_is_reported_until_it_has_caught_up(tmp_path):
    url = f"sqlite:///{tmp_path}/bi.db"
    project = visits_project(tmp_path, url)
    publish(project, DAY, phones(THEM, OTHER))
    after_publishing(project)
    refuse = "create trigger refuse before delete on visits begin select raise(abort, 'no'); end"
    execute(url, refuse)
    assert not forget(project, THEM)
    assert findings(project) == [
        ("problem", "the export 'bi' is behind, and may still hold the person.")
    ]
    execute(url, "drop trigger refuse")
    assert after_publishing(project) == []
    publish(project, DAY, phones(OTHER, OTHER))
    assert findings(project) == []
