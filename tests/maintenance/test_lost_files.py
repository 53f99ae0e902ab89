"""Files that are lost, damaged or unknown cost no more than they must."""

import shutil
import tempfile
import time
from unittest.mock import patch

import polars as pl
import pytest

from logpond.api.project import Project
from logpond.base.errors import EngineError, LogpondError
from logpond.calls.lookup import person_calls
from logpond.catalog import schema
from logpond.catalog.partitions import load_moves, load_partitions
from logpond.landing.land import land_batch, land_source, share_landing
from logpond.pipeline.run import land, run
from logpond.storage.warehouse_files import LocalStorage
from tests.maintenance.phone_calls import (
    DAYS,
    SWITCH,
    call_lines,
    call_project,
    findings,
    linked_rows,
)
from tests.maintenance.remedies import cli, file_of, follow, saved_catalog
from tests.support import deliver, resettled, rows

pytestmark = pytest.mark.usefixtures("messages_stay_with_pytest")

MEND = ["doctor", "--repair", "--yes"]
DAY_SECONDS = 24 * 3600


def callers_in_any_file(project):
    files = (pl.read_parquet(path) for path in project.root.glob("warehouse/_*/**/*.parquet"))
    return {caller for file in files if "caller" in file for caller in file["caller"]}


@pytest.fixture
def mended(project):
    """An older catalog was mended to, when a newer one knew of a sixth caller. Both are given."""
    older = saved_catalog(project)
    deliver(project, "logs/2", call_lines(2, 6))
    assert land(project).ok
    (project.root / "logs/2").unlink()
    newer = saved_catalog(project)
    project = older()
    assert "after 7 days" in cli(project, *MEND).stdout
    assert (findings(project), linked_rows(project, "landed.call")) == ([], 15)
    project.catalog._engine.dispose()
    return Project(project.root), newer


def test_what_mending_sets_aside_comes_back_with_the_right_catalog(mended):
    project = mended[1]()
    follow(project, [each for each in findings(project) if each.severity == "problem"])
    assert (findings(project), linked_rows(project, "landed.call")) == ([], 33)


def test_what_is_set_aside_goes_after_seven_days(mended):
    project, now = mended[0], time.time()
    for days, is_kept in ((6, True), (8, False)):
        with patch("logpond.warehouse.follow.time.time", return_value=now + days * DAY_SECONDS):
            assert land(project).ok
        assert ("13700000005" in callers_in_any_file(project)) == is_kept


@pytest.mark.parametrize("restored_again", [False, True])
def test_an_erasure_reaches_what_is_set_aside(mended, restored_again):
    project = mended[0]
    if restored_again:
        with project.catalog.write() as db:
            db.execute(schema.replaced_folders.delete())
        cli(project, *MEND)
    assert "13700000005" in callers_in_any_file(project)
    assert cli(project, "forget", "13700000005", "--yes").exit_code == 0
    assert "13700000005" not in callers_in_any_file(project)


@pytest.mark.parametrize("has_checksum", [True, False])
def test_a_deep_check_finds_zeroed_bytes(tmp_path, has_checksum):
    project = call_project(tmp_path)
    deliver(project, "logs/1", call_lines(1, 5000, DAYS[:1]))
    assert land(project).ok
    if not has_checksum:
        with project.catalog.write() as db:
            for (name, _), each in load_partitions(db).items():
                files = [file.model_dump(exclude={"checksum"}) for file in each.files]
                db.execute(schema.partitions.update().filter_by(table_name=name), {"files": files})
    assert cli(project, "doctor", "--deep").exit_code == 0

    whole = (path := file_of(project, "landed.call")).read_bytes()
    # With no checksum, only damage that stops a value from being read can be found.
    for start in range(4, len(whole) - 4096, len(whole) // 5) if has_checksum else [4]:
        path.write_bytes(whole[:start] + bytes(512) + whole[start + 512 :])
        done = cli(project, "doctor", "--deep")
        assert (done.exit_code, f"{path.name} is damaged" in done.stdout) == (1, True)
    assert cli(project, "land", "--redo", "switch").exit_code == 0
    assert cli(project, "doctor", "--deep").exit_code == 0


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("x")])
@pytest.mark.parametrize("day", DAYS[:2])
def test_a_lost_file_fails_only_the_queries_that_need_it(project, spoil, day):
    spoil(path := file_of(project, "landed.call", day))
    assert rows(project, "select count(*) from marts.call_legs") == [(30,)]
    assert rows(project, f"select count(*) from landed.call where dt != '{day}'") == [(10,)]
    for condition in ("true", "duration_s = 1", f"dt = '{day}'", "caller is not null"):
        with pytest.raises(EngineError, match=rf"(?s){path.name}.*logpond doctor"):
            rows(project, f"select count(*) from landed.call where {condition}")


def test_a_persons_calls_are_not_listed_without_a_lost_day(project):
    assert len(person_calls(project, "13700000001", DAYS[0], DAYS[-1])) == 3
    shutil.rmtree(file_of(project, "marts.call_legs").parent)
    with pytest.raises(EngineError, match="cannot be read"):
        person_calls(project, "13700000001", DAYS[0], DAYS[-1])


def test_a_lost_file_fails_only_its_own_days_build_in_a_folder_of_any_name(tmp_path, temporary):
    project = call_project(tmp_path / "why? it's #1 [*] 100%25")
    deliver(project, "logs/1", call_lines(1, 5))
    assert land(project).ok
    file_of(project, "landed.call", DAYS[1]).unlink()
    file_of(project, "landed.call", DAYS[2]).write_text("")
    with patch.object(tempfile, "tempdir", str(temporary)):
        good, bad = run(project).builds
    assert good.published == [("call", DAYS[0])]
    assert bad.errors[0].startswith(f"{DAYS[1]}, {DAYS[2]} could not be built")
    assert "The warehouse cannot be read" in bad.errors[0]
    assert rows(project, "select count(*) from marts.call_legs") == [(10,)]
    assert list(temporary.iterdir()) == []


def test_staged_files_that_are_lost_before_the_commit_are_landed_again(project):
    for wave in (2, 3):
        deliver(project, f"logs/{wave}", call_lines(wave, 5))
    land_batch(project, *share_landing(project, "switch")[0])
    project.storage.delete("_staging")
    assert "_staging/landing-" in land(project).landings[0].problems[0]
    assert land(project).ok
    assert (findings(project), linked_rows(project, "landed.call")) == ([], 45)


def test_a_committed_file_that_is_lost_on_its_way_is_not_taken_for_moved(project):
    def stop_at_data(storage, path, target, move=LocalStorage.move):
        if "/landed/" in target:
            raise OSError("stopped")
        move(storage, path, target)

    deliver(project, "logs/2", call_lines(2, 5))
    with patch.object(LocalStorage, "move", stop_at_data):
        assert land_source(project, "switch").problems
    project.storage.delete("_staging")
    with pytest.raises(LogpondError, match=r"has lost .* on its way"):
        land(project)
    with project.catalog.read() as db:
        assert load_moves(db)
    assert rows(project, "select count(*) from marts.call_legs") == [(30,)]

    assert any("was lost on its way" in finding.what for finding in findings(project))
    for arguments in (MEND, ["land", "--redo", "switch"]):
        assert cli(project, *arguments).exit_code == 0
    assert (findings(project), linked_rows(project, "landed.call")) == ([], 30)


def test_damage_is_still_found_after_its_file_is_written_again(tmp_path):
    project = call_project(tmp_path)
    for wave in range(1, 6):
        deliver(project, f"logs/{wave}", call_lines(wave, 2, DAYS[:1]))
        assert land(project).ok
    project = resettled(project, sources={"exchange": SWITCH})
    for arguments in (["rename-source", "switch", "exchange"], ["doctor", "--deep"]):
        assert cli(project, *arguments).exit_code == 0
    path = file_of(project, "landed.call")
    pl.read_parquet(path).with_columns(duration_s=pl.col("duration_s") * 2).write_parquet(path)
    for arguments in (["maintain", "--yes"], ["forget", "13700000001", "--yes"]):
        assert cli(project, *arguments).exit_code == 0
        assert (
            f"{file_of(project, 'landed.call').name} is damaged"
            in cli(project, "doctor", "--deep").stdout
        )
    assert path != file_of(project, "landed.call")


def test_an_erasure_is_not_complete_beside_files_that_the_catalog_does_not_know(tmp_path):
    project = call_project(tmp_path)
    deliver(project, "logs/1", call_lines(1, 2))
    assert land(project).ok
    folder = file_of(project, "landed.call").parent
    shutil.copytree(folder, folder.with_name("saved"))
    forget = ["forget", "13700000001", "--yes"]
    assert [cli(project, *each).exit_code for each in (forget, MEND, forget)] == [1, 0, 0]
    assert callers_in_any_file(project) == {"13700000000"}


def test_mending_says_when_it_sets_aside_what_may_be_the_only_copy(project):
    older, path = saved_catalog(project), file_of(project, "landed.call")
    assert land(resettled(project, keep_replaced="0s"), redo=True).ok
    assert f"{path.name} missing" in cli(older(), "doctor", "--repair").stdout
