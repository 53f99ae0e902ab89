import grp
import os
import stat

import pytest

from logpond.base.errors import SettingsError
from logpond.pipeline.run import land
from tests.support import deliver, flow_lines, flow_project, resettled

# Those that this user can give files to. Root can use any.
GROUPS = [
    group
    for group in grp.getgrall()
    if group.gr_gid != os.getegid() and (os.geteuid() == 0 or group.gr_gid in os.getgroups())
] + [grp.getgrgid(os.getegid())]


@pytest.fixture(params=[0o022, 0o077], ids=oct)
def project(request, tmp_path):
    before = os.umask(request.param)
    (tmp_path / ".logpond").mkdir()
    project = flow_project(tmp_path)
    deliver(project, "logs/a", flow_lines("2024-03-01", 2))
    yield project
    os.umask(before)


def landed_for(project, group):
    project = resettled(project, privacy={"group": group})
    assert land(project).ok
    return project.root / "warehouse"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def assert_open_to(group, warehouse):
    shown = [p for p in warehouse.rglob("*") if p.name not in ("_staging", "_builds")]
    assert any(path.suffix == ".parquet" for path in shown)
    for path in (warehouse, *shown):
        assert (mode(path), path.stat().st_gid) == (0o750 if path.is_dir() else 0o640, group.gr_gid)
    assert mode(warehouse / "_staging") == 0o700


def test_with_no_group_only_the_owner_gets_in(project):
    assert mode(landed_for(project, None)) == mode(project.state_dir) == 0o700


def test_the_group_reads_the_tables_but_not_work_in_progress(project):
    assert_open_to(GROUPS[0], landed_for(project, GROUPS[0].gr_name))


def test_a_run_with_nothing_new_follows_a_change_of_group(project):
    landed_for(project, None)
    for group in (GROUPS[0], GROUPS[-1]):
        assert_open_to(group, landed_for(project, group.gr_name))
    assert mode(landed_for(project, None)) == 0o700


def test_an_unknown_group_is_named(tmp_path):
    with pytest.raises(SettingsError, match="no group 'analsyts'"):
        landed_for(flow_project(tmp_path), "analsyts")


@pytest.mark.parametrize(("hive", "group"), [({}, "analysts"), ({"reader_group": "bi"}, "bi")])
def test_hdfs_has_the_same_group_unless_it_is_given_another(tmp_path, hive, group):
    project = flow_project(tmp_path, privacy={"group": "analysts"}, hive=hive)
    assert project.settings.hive.reader_group == group
