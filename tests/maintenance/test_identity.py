"""A catalog and a warehouse that do not belong together are left as they are."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from logpond.api.project import Project
from logpond.base.errors import LogpondError
from logpond.pipeline.run import land
from logpond.privacy.erasure import finish_erasures, ids_of, record_erasure
from tests.maintenance.phone_calls import DAYS, call_lines, findings, linked_rows
from tests.maintenance.remedies import cli, file_of, files_in, follow, saved_catalog
from tests.support import deliver, resettled, rows

pytestmark = pytest.mark.usefixtures("messages_stay_with_pytest")

CHANGES = [
    ["run"],
    ["land", "--redo", "switch"],
    ["maintain", "--yes"],
    ["forget", "13700000001", "--yes"],
]
MEND = ["doctor", "--repair", "--yes"]


def land_wave(project, wave):
    deliver(project, f"logs/{wave}", call_lines(wave, 2))
    project = Project(project.root)
    assert land(project).ok
    project.catalog._engine.dispose()


def assert_refused(project, words, commands, warehouse=None):
    warehouse = warehouse or project.root / "warehouse"
    deliver(project, "logs/new", call_lines(9, 1))
    before = files_in(warehouse)
    for arguments in commands:
        with pytest.raises(LogpondError, match=words):
            cli(project, *arguments)
    assert files_in(warehouse) == before
    (project.root / "logs/new").unlink()


def without_identity(project):
    """As a release that kept none left it."""
    project.catalog._engine.dispose()
    with closing(sqlite3.connect(project.state_dir / "catalog.db")) as db, db:
        db.execute("delete from marks where name = 'identity'")
    warehouse = project.root / project.settings.warehouse
    shutil.rmtree(warehouse / "_versions/_identity", ignore_errors=True)
    return Project(project.root)


@pytest.fixture(params=[lambda project: project, without_identity], ids=["stamped", "older"])
def aged(request):
    return request.param


@pytest.fixture
def shared(project, tmp_path):
    """The project, with its warehouse at an absolute path outside it."""
    warehouse = (project.root / "warehouse").rename(tmp_path / "pond")
    project = resettled(project, warehouse=str(warehouse), keep_replaced="0s")
    assert land(project).ok
    project.catalog._engine.dispose()
    return project


def test_a_lost_catalog_changes_nothing_and_answers_nothing(project, aged):
    shutil.rmtree(aged(project).state_dir)
    reads = [
        ["run", "--dry-run"],
        ["sql", "select count(*) from landed.call"],
        ["forget", "13700000001"],
        ["export", "call_legs", "-o", str(project.root / "legs.csv")],
        ["report"],
        ["status"],
    ]
    assert_refused(
        project, "restore it from a backup", [*CHANGES, *reads, MEND, [*MEND, "--adopt"]]
    )
    [finding] = findings(project)
    assert "--repair" not in finding.remedy


def test_a_lost_catalog_sends_no_empty_table_to_an_export(project):
    project = resettled(
        project, exports={"bi": {"url": "sqlite:///bi.db", "tables": ["call_legs"]}}
    )
    assert cli(project, "exports", "--send").exit_code == 0
    shutil.rmtree(project.state_dir)
    assert cli(project, "exports", "--send").exit_code == 1
    with closing(sqlite3.connect(project.root / "bi.db")) as db:
        assert db.execute("select count(*) from call_legs").fetchall() == [(30,)]


def test_a_warehouse_that_is_not_mounted_is_not_written_to(project, aged, tmp_path):
    away = (aged(project).root / "warehouse").rename(tmp_path / "away")
    (project.root / "warehouse").mkdir()
    assert_refused(project, "Mount it", [*CHANGES, ["sql", "select 1"], MEND])
    away.replace(project.root / "warehouse")
    land_wave(project, 2)
    assert (findings(project), linked_rows(project, "landed.call")) == ([], 21)


def test_a_warehouse_that_is_lost_for_good_is_landed_again(project):
    shutil.rmtree(project.root / "warehouse")
    assert_refused(project, "holds none", [CHANGES[0], MEND])
    for arguments in ([*MEND, "--adopt"], ["land", "--redo", "switch"]):
        assert cli(project, *arguments).exit_code == 0
    assert linked_rows(project, "landed.call") == 15


def test_an_older_catalog_is_refused_until_the_warehouse_is_mended(project, aged, caplog):
    restore = saved_catalog(aged(project))
    land_wave(project, 2)
    aged(Project(project.root))
    project = restore()
    assert_refused(project, "changes that the catalog does not know", CHANGES)
    assert rows(project, "select count(*) from landed.call") == [(15,)]
    assert "changes that the catalog does not know" in caplog.text

    follow(project, findings(project))
    assert (findings(project), linked_rows(project, "landed.call")) == ([], 15)
    assert land(project).ok
    assert linked_rows(project, "landed.call") == 21


def test_a_backup_from_before_the_first_stamp_is_restored(project):
    restore = saved_catalog(without_identity(project))
    land_wave(project, 2)
    assert_refused(project := restore(), "changes that the catalog does not know", CHANGES[:1])
    assert cli(project, *MEND).exit_code == 0
    assert (findings(project), linked_rows(project, "landed.call")) == ([], 15)


def test_a_backup_copied_over_a_newer_warehouse_does_not_hide_its_changes(project, tmp_path):
    land_wave(project, 2)
    restore = saved_catalog(project)
    shutil.copytree(project.root / "warehouse/_versions", tmp_path / "backup")
    land_wave(project, 3)
    shutil.copytree(tmp_path / "backup", project.root / "warehouse/_versions", dirs_exist_ok=True)
    assert_refused(restore(), "changes that the catalog does not know", CHANGES[:1])


def test_an_older_warehouse_is_refused_and_its_lost_rows_are_landed_again(project, tmp_path):
    backup = shutil.copytree(project.root / "warehouse", tmp_path / "backup", symlinks=True)
    land_wave(project, 2)
    shutil.rmtree(project.root / "warehouse")
    backup.rename(project.root / "warehouse")
    assert_refused(project, "lacks changes that the catalog has recorded", CHANGES)
    for arguments in (MEND, ["land", "--redo", "switch"]):
        assert cli(project, *arguments).exit_code == 0
    assert (findings(project), linked_rows(project, "landed.call")) == ([], 21)


def test_a_copy_of_a_project_leaves_the_originals_warehouse_alone(shared, aged, tmp_path):
    assert cli(aged(shared), "status").exit_code == 0
    copy = Project(shutil.copytree(shared.root, tmp_path / "copy"))
    for wave in (2, 3):
        assert_refused(copy, "another copy", [*CHANGES, MEND], tmp_path / "pond")
        land_wave(shared, wave)
    assert findings(shared) == []
    assert rows(shared, "select count(*) from landed.call") == [(27,)]


def test_a_copy_from_before_the_first_stamp_is_refused_too(shared, tmp_path):
    copy = Project(shutil.copytree(without_identity(shared).root, tmp_path / "copy"))
    land_wave(shared, 2)
    assert_refused(copy, "another copy", [CHANGES[0], MEND], tmp_path / "pond")


def test_a_copy_that_adopts_the_warehouse_locks_the_original_out(shared, tmp_path):
    copy = Project(shutil.copytree(shared.root, tmp_path / "copy"))
    assert cli(copy, *MEND, "--adopt").exit_code == 0
    land_wave(copy, 2)
    assert_refused(shared, "another copy", [CHANGES[0], MEND], tmp_path / "pond")


def test_a_project_that_has_moved_goes_on(shared, tmp_path):
    # As from one disk to another, where the files are new ones.
    moved = Project(shutil.copytree(shared.root, tmp_path / "moved"))
    shutil.rmtree(shared.root)
    land_wave(moved, 2)
    assert rows(moved, "select count(*) from landed.call") == [(21,)]


def test_another_projects_warehouse_is_left_alone(project, tmp_path):
    other = resettled(project).root.with_name("other")
    other.mkdir()
    shutil.copy(project.root / "logpond.yml", other)
    deliver(Project(other), "logs/1", call_lines(5, 1, DAYS[:1]))
    land_wave(Project(other), 6)
    stranger = resettled(Project(other), warehouse=str(project.root / "warehouse"))
    assert_refused(stranger, "another project's", [*CHANGES, MEND], project.root / "warehouse")


def test_a_copy_is_still_refused_once_the_original_has_moved(shared, tmp_path):
    copy = Project(shutil.copytree(shared.root, tmp_path / "copy"))
    moved = Project(shared.root.rename(tmp_path / "moved"))
    land_wave(moved, 2)
    assert_refused(copy, "another copy", [CHANGES[0], MEND], tmp_path / "pond")


def test_a_whole_project_goes_on_at_the_same_path_on_another_computer(
    project, tmp_path, monkeypatch
):
    land_wave(project, 2)
    shutil.copytree(project.root.rename(tmp_path / "old"), project.root, symlinks=True)
    monkeypatch.setattr("socket.gethostname", lambda: "elsewhere")
    land_wave(project, 3)
    assert linked_rows(project, "landed.call") == 27


def test_a_file_browsers_litter_does_not_stop_an_older_project(project):
    folder = file_of(project, "landed.call").parent
    for place in (folder, *folder.parents[:3]):
        (place / "Thumbs.db").touch()
    land_wave(without_identity(project), 2)
    assert cli(project, *MEND).exit_code == 0
    assert (findings(project), linked_rows(project, "landed.call")) == ([], 21)


def test_old_files_that_are_copied_back_do_not_escape_an_erasure(project, tmp_path):
    versions = project.root / "warehouse/_versions"
    backup = shutil.copytree(versions, tmp_path / "backup")
    record_erasure(project, ids_of(project, "13700000001"))
    finish_erasures(project)
    shutil.copytree(backup, versions, dirs_exist_ok=True)
    assert_refused(project, "has been copied over", CHANGES)
    assert cli(project, *MEND).exit_code == 0
    assert linked_rows(project, "landed.call") == 12
