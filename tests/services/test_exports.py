"""Exports to real PostgreSQL and MariaDB servers."""

import json
import os
import signal
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from sqlalchemy import NullPool, create_engine, inspect, make_url

from logpond.pipeline.run import after_publishing, land
from tests.export.every_target import EveryTarget
from tests.export.published import (
    DAY,
    NEXT_DAY,
    connected,
    execute,
    phones,
    publish,
    received,
    visits_project,
)
from tests.privacy.test_erasure import LINES, OTHER, erase, landed
from tests.services.databases import PASSWORD, mariadb_url, postgres_url, serve  # noqa: F401
from tests.support import deliver, flow_project, logpond


class EveryServer(EveryTarget):
    @contextmanager
    def stopped(self, url):
        """Stop the server that this process started for `url`, and start it again afterwards."""
        with connected(url) as db:
            folder = Path(db.exec_driver_sql(self.data_folder).scalar()).parent
        port = str(make_url(url).port)
        running = (p for p in psutil.Process().children() if p.status() != psutil.STATUS_ZOMBIE)
        [server] = (p for p in running if {port, f"--port={port}"} & set(p.cmdline()))
        command, account = server.cmdline(), server.username() if os.geteuid() == 0 else None
        server.send_signal(self.stop_signal)
        server.wait(60)
        try:
            yield
        finally:
            serve(command, folder, account, url, self.stop_signal)

    def test_a_server_that_was_stopped_is_caught_up(self, tmp_path, url, caplog):
        project = visits_project(tmp_path, url)
        publish(project, DAY, phones("1"))
        after_publishing(project)
        with self.stopped(url):
            publish(project, DAY)
            publish(project, NEXT_DAY, phones("2"))
            [problem] = after_publishing(project)
        assert "cannot be reached" in problem
        assert PASSWORD not in problem + caplog.text
        assert received(url) == [(DAY, "1")]
        assert after_publishing(project) == []
        assert received(url) == [(NEXT_DAY, "2")]

    @pytest.mark.parametrize("made_before", [False, True])
    def test_a_server_that_wants_keys_for_replication_is_kept_right(
        self, tmp_path, url, made_before
    ):
        project = visits_project(tmp_path, url, {"phone": "string"}, rules=True)
        publish(project, DAY, phones("1"))
        if made_before:
            assert after_publishing(project) == []
        with self.wanting_keys(url):
            publish(project, NEXT_DAY, phones("2", "2"))
            assert after_publishing(project) == []
            project = visits_project(tmp_path, url, {"phone": "string", "n": "int"}, rules=True)
            publish(project, DAY, [{"phone": "3", "n": 4}])
            assert after_publishing(project) == []
        with connected(url) as db:
            held = db.exec_driver_sql("select * from visits order by dt").all()
        assert held == [(DAY, "3", 4), (NEXT_DAY, "2", None), (NEXT_DAY, "2", None)]

    def test_a_server_that_wants_keys_can_hold_the_catalog(self, tmp_path, url):
        with self.wanting_keys(url):
            project = flow_project(tmp_path, catalog=url)
            deliver(project, "logs/a", LINES)
            assert land(project).ok
            erase(project)
            assert landed(project) == [OTHER, OTHER]
            inspector = inspect(create_engine(url, poolclass=NullPool))
            keys = map(inspector.get_pk_constraint, inspector.get_table_names())
            assert all(key["constrained_columns"] for key in keys)

    def test_a_wrong_password_or_option_is_a_problem_that_shows_no_secret(self, tmp_path, url):
        for wrong in (url.replace(PASSWORD, f"{PASSWORD}%40x"), f"{url}?useSSL=false"):
            [problem] = after_publishing(visits_project(tmp_path, wrong))
            assert "cannot be reached" in problem
            assert PASSWORD not in problem

    def test_a_table_that_someone_has_locked_is_given_up_on(self, tmp_path, url):
        project = visits_project(tmp_path, url, timeout="1s")
        publish(project, DAY, phones("1"))
        after_publishing(project)
        publish(project, DAY, phones("2"))
        with connected(url) as other:
            other.exec_driver_sql("select * from visits for update")
            [problem] = after_publishing(project)
        assert f"visits was not sent for {DAY}" in problem
        assert received(url) == [(DAY, "1")]


class TestPostgreSQL(EveryServer):
    nul = "\ufffd"
    data_folder = "show data_directory"
    stop_signal = signal.SIGINT

    @pytest.fixture
    def url(self, request):
        return request.getfixturevalue("postgres_url")

    @contextmanager
    def wanting_keys(self, url):
        execute(url, "create publication everything for all tables")
        yield

    def test_an_airflow_connection_names_the_target(self, tmp_path, url):
        parts = make_url(url)
        connection = {
            "conn_type": "postgres",
            "host": parts.host,
            "port": parts.port,
            "login": parts.username,
            "password": parts.password,
            "schema": parts.database,
            "extra": {"options": "-c search_path=reports", "cursor": "dictcursor"},
        }
        execute(url, "create schema reports")
        project = visits_project(tmp_path, connection="bi", tables=["host_traffic"])
        publish(project, DAY, [{"host": "a.cn"}], table="marts.host_traffic")
        env = os.environ | {"AIRFLOW_CONN_BI": json.dumps(connection)}
        logpond(tmp_path, "exports", "--send", env=env)
        with connected(url) as db:
            assert db.exec_driver_sql("select host from reports.host_traffic").all() == [("a.cn",)]


class TestMariaDB(EveryServer):
    infinity = None
    data_folder = "select @@datadir"
    stop_signal = signal.SIGTERM

    @pytest.fixture
    def url(self, request):
        return request.getfixturevalue("mariadb_url")

    @contextmanager
    def wanting_keys(self, url):
        execute(url, "set global innodb_force_primary_key = on")
        try:
            yield
        finally:
            execute(url, "set global innodb_force_primary_key = off")

    @pytest.mark.parametrize(
        ("definition", "cause"),
        [
            ("(dt date, phone text) engine = MyISAM", "needs InnoDB"),
            ("(dt date, phone varchar(2)) character set utf8mb4", "too long"),
            ("(dt date, phone text) character set latin1", "Incorrect string value"),
        ],
    )
    def test_a_table_that_would_lose_data_is_refused(self, tmp_path, url, definition, cause):
        execute(url, f"create table visits {definition}")
        project = visits_project(tmp_path, url)
        publish(project, DAY, phones("新闻😀"))
        assert cause in after_publishing(project)[0]
        assert received(url) == []
