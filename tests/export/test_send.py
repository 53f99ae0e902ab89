import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from logpond.base.errors import SettingsError
from logpond.cli.main import main
from logpond.export import transfer
from logpond.export.pending import TableStatus, export_statuses
from logpond.export.send import mark_unsent
from logpond.pipeline.run import after_publishing
from logpond.warehouse import change
from tests.export.every_target import EveryTarget
from tests.export.published import (
    DAY,
    NEXT_DAY,
    THIRD_DAY,
    execute,
    phones,
    publish,
    received,
    visits_project,
    with_visits,
)
from tests.support import make_project


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path}/bi.db"


@pytest.fixture
def project(tmp_path, url):
    """One day has been sent."""
    project = visits_project(tmp_path, url, timeout="1s")
    publish(project, DAY, phones("1"))
    assert after_publishing(project) == []
    return project


class TestSQLite(EveryTarget):
    pass


def test_only_days_that_changed_are_sent_until_all_are_asked_for(project, url):
    execute(url, "update visits set phone = 'edited'")
    publish(project, NEXT_DAY, phones("2"))
    after_publishing(project)
    assert received(url) == [(DAY, "edited"), (NEXT_DAY, "2")]
    mark_unsent(project, "bi")
    after_publishing(project)
    assert received(url) == [(DAY, "1"), (NEXT_DAY, "2")]


def test_nothing_pending_opens_no_target_and_imports_nothing_heavy(tmp_path):
    export = {"url": "sqlite:///bi.db", "tables": "host_traffic", "rules": True}
    after_publishing(make_project(tmp_path, exports={"bi": export}))
    (tmp_path / "bi.db").unlink()
    script = (
        "import sys; from logpond.api.project import Project; "
        "from logpond.pipeline.run import after_publishing; "
        "assert not after_publishing(Project('.')); "
        "assert not {'pyarrow', 'polars', 'airflow'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert not (tmp_path / "bi.db").exists()


def test_a_target_that_is_down_is_caught_up_and_holds_up_no_other(tmp_path, url):
    urls = {"down": "sqlite:///mount/bi.db", "up": url}
    exports = {name: {"url": each, "tables": ["marts.visits"]} for name, each in urls.items()}
    project = with_visits(make_project(tmp_path, exports=exports))
    publish(project, DAY, phones("1"))
    [problem] = after_publishing(project)
    assert "Export 'down'" in problem
    assert received(url) == [(DAY, "1")]
    down, up = export_statuses(project)
    assert down.tables == [TableStatus("visits", False, [DAY], [])]
    assert "cannot be reached" in down.problems[0]
    assert up.tables == [TableStatus("visits", True, [], [])]

    (tmp_path / "mount").mkdir()
    assert after_publishing(project) == []
    assert received(f"sqlite:///{tmp_path}/mount/bi.db") == [(DAY, "1")]
    assert export_statuses(project)[0].problems == []


def test_a_locked_target_is_given_up_on(project, tmp_path):
    publish(project, DAY)
    with closing(sqlite3.connect(tmp_path / "bi.db")) as other:
        other.execute("begin immediate")
        assert "locked" in after_publishing(project)[0]
    assert export_statuses(project)[0].tables == [TableStatus("visits", False, [], [DAY])]


def test_another_database_gets_every_day_and_the_first_is_not_forgotten(project, tmp_path, url):
    publish(project, NEXT_DAY, phones("2"))
    after_publishing(visits_project(tmp_path, "sqlite:///second.db"))
    assert received(f"sqlite:///{tmp_path}/second.db") == [(DAY, "1"), (NEXT_DAY, "2")]
    publish(project, DAY)
    after_publishing(project)
    assert received(url) == [(NEXT_DAY, "2")]


def test_since_leaves_out_older_days_but_keeps_sent_ones_right(project, tmp_path, url):
    project = visits_project(tmp_path, url, since=THIRD_DAY)
    for dt in (DAY, NEXT_DAY, THIRD_DAY):
        publish(project, dt, phones("2"))
    after_publishing(project)
    assert received(url) == [(DAY, "2"), (THIRD_DAY, "2")]


def test_a_day_sent_just_before_a_crash_is_still_dropped(project, url, monkeypatch):
    publish(project, NEXT_DAY, phones("2"))
    with monkeypatch.context() as patch:
        patch.setattr(transfer, "record_sent", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            after_publishing(project)
    assert (NEXT_DAY, "2") in received(url)
    publish(project, NEXT_DAY)
    after_publishing(project)
    assert received(url) == [(DAY, "1")]


def test_a_publish_that_was_killed_after_its_commit_is_sent(project, url, monkeypatch):
    monkeypatch.setattr(change, "finish_moves", lambda _: sys.exit())
    with pytest.raises(SystemExit):
        publish(project, DAY, phones("2"))
    assert after_publishing(project) == []
    assert received(url) == [(DAY, "2")]


def test_a_damaged_file_leaves_the_targets_day_alone(project, url):
    publish(project, DAY, phones("2"))
    for file in project.root.rglob("*.parquet"):
        file.write_text("torn")
    assert f"logpond run --date {DAY}" in after_publishing(project)[0]
    assert received(url) == [(DAY, "1")]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [("phone text", "another program's"), ("dt text, phone text, share int", "would round")],
)
def test_an_unfit_table_is_left_alone(tmp_path, url, columns, cause):
    execute(url, f"create table visits ({columns})", "insert into visits (phone) values ('0')")
    project = visits_project(tmp_path, url)
    publish(project, DAY, phones("1"))
    assert cause in after_publishing(project)[0]
    assert received(url, "phone") == [("0",)]


@pytest.mark.parametrize(
    ("export", "cause"),
    [
        ({"tables": ["host_trafic"]}, "Did you mean 'host_traffic'?"),
        ({"tables": ["landed.http"]}, "no mart"),
        ({"tables": ["url_traffic_monthly"]}, "is a view"),
        ({"url": "jdbc:mysql://u:s3cret@127.0.0.1/db"}, "does not name a database"),
        ({"url": "oracle://u:s3cret@127.0.0.1/db"}, "does not name a database"),
        ({"url": "mysql://u:a@s3cret@127.0.0.1/db"}, "%40"),
        ({"url": "mysql://u:s3cret@127.0.0.1"}, "does not name a database"),
        ({"url": "sqlite://"}, "does not name a database"),
    ],
)
def test_a_wrong_export_is_explained_without_its_password(tmp_path, url, export, cause):
    project = visits_project(tmp_path, **{"url": url} | export)
    [problem] = after_publishing(project)
    assert cause in problem
    assert "s3cret" not in problem
    assert cause in export_statuses(project)[0].problems[0]


@pytest.mark.parametrize(
    ("export", "cause"),
    [
        ({"rules": True}, "either 'url' or 'connection'"),
        ({"rules": True, "url": "sqlite:///a", "connection": "a"}, "either 'url' or 'connection'"),
        ({"url": "sqlite:///a"}, "nothing is chosen"),
    ],
)
def test_incomplete_settings_are_refused(tmp_path, export, cause):
    with pytest.raises(SettingsError, match=f"exports.bi: .*{cause}"):
        make_project(tmp_path, exports={"bi": export})


def test_the_command_shows_and_sends_what_is_not_exported_yet(tmp_path, url, monkeypatch, capsys):
    def exports(*options, status=0):
        with pytest.raises(SystemExit) as ended:
            main(["-C", str(tmp_path), "exports", *options])
        assert ended.value.code == status
        return capsys.readouterr().out

    monkeypatch.setattr("logpond.cli.main.show_messages", lambda verbose: None)
    monkeypatch.setenv("BI_URL", url)
    project = visits_project(tmp_path, "${BI_URL}", tables=["host_traffic"])
    publish(project, DAY, [{"host": "a.cn"}], table="marts.host_traffic")
    assert exports().split()[-5:] == ["bi", "host_traffic", "behind", DAY, "never"]
    assert json.loads(exports("--send", "--json"))["exports"][0]["tables"][0]["up_to_date"]
    assert received(url, "host", table="host_traffic") == [("a.cn",)]
    exports("--resend", "nobody", status=2)
    (tmp_path / "bi.db").write_text("not a database" * 100)
    assert "behind" in exports("--resend", "bi", status=1)
