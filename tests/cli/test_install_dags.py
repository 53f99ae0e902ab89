import shutil

import pytest

from logpond.airflow.loaders import install, load_dag
from logpond.api.project import PROJECT_VARIABLE
from logpond.base import bundled
from logpond.base.errors import SettingsError
from tests.support import flow_project, logpond


@pytest.fixture
def folders(tmp_path):
    return tmp_path / "dags", tmp_path / "plugins"


def names(folder):
    return {path.name for path in folder.glob("*.py")}


def test_the_command_writes_a_loader_for_each_shipped_file(tmp_path, folders):
    project = flow_project(tmp_path / "p", airflow={"dag_prefix": "east."})
    said = logpond(project.root, "install-dags", *folders, "--mounted-at", "/srv/it's 日志")
    assert names(folders[0]) == {f"east_{name}" for name in names(bundled.DAGS)}
    assert names(folders[1]) == names(bundled.PLUGINS)
    assert set(said.stdout.splitlines()) == {str(p) for each in folders for p in each.iterdir()}
    assert '''PROJECT = "/srv/it's 日志"''' in (folders[0] / "east_logpond_daily.py").read_text()


def test_installing_again_follows_the_package_and_the_prefix(tmp_path, folders, monkeypatch):
    shipped = shutil.copytree(bundled.DAGS, tmp_path / "shipped")
    monkeypatch.setattr(bundled, "DAGS", shipped)
    install(flow_project(tmp_path / "other", airflow={"dag_prefix": "other_"}), *folders)
    (folders[0] / "theirs.py").write_text("# not ours")
    others = names(folders[0])
    install(flow_project(tmp_path / "p"), *folders)

    (shipped / "logpond_daily.py").rename(shipped / "logpond_new.py")
    install(flow_project(tmp_path / "p", airflow={"dag_prefix": "b_"}), *folders)

    assert names(folders[0]) == others | {f"b_{name}" for name in names(shipped)}
    monkeypatch.setenv(PROJECT_VARIABLE, "")
    with pytest.raises(SettingsError, match="install-dags` again"):
        load_dag("logpond_daily.py", str(tmp_path / "other"))


def test_two_projects_need_two_prefixes(tmp_path, folders):
    install(flow_project(tmp_path / "a"), *folders)
    with pytest.raises(SettingsError, match="dag_prefix"):
        install(flow_project(tmp_path / "b"), *folders)


def test_someone_elses_file_is_never_overwritten(tmp_path, folders):
    folders[0].mkdir()
    (folders[0] / "logpond_daily.py").write_text("# edited")
    with pytest.raises(SettingsError, match="not written by this command"):
        install(flow_project(tmp_path / "p"), *folders)
    assert [path.read_text() for path in folders[0].iterdir()] == ["# edited"]
