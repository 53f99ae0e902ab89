"""A user's SQL on the embedded engine. `test_every_engine.py` asks the same of Hive and Spark."""

import subprocess
import sys
from datetime import date, datetime, timedelta, timezone

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from logpond.base.errors import InputError
from logpond.pipeline.run import land
from logpond.warehouse.database_names import with_real_names
from logpond.warehouse.effects import Effect, effects_of
from logpond.warehouse.queries import query_table
from logpond.warehouse.quoting import literal, quoting_for
from logpond.warehouse.statements import split_statements
from tests.support import deliver, flow_lines, flow_project
from tests.warehouse.values import SCHEMA, SELECT_VALUES, TEXTS, VALUES


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = flow_project(tmp_path_factory.mktemp("it's"))
    deliver(project, "logs/a", flow_lines("2024-03-01", 2) + flow_lines("2024-03-02", 3))
    land(project)
    return project


def ask(project, sql, *parameters):
    table = query_table(project.engine, sql, parameters)
    return [tuple(row.values()) for row in table.to_pylist()]


def test_parameters_come_back_with_their_types(project):
    table = query_table(project.engine, SELECT_VALUES, VALUES)
    assert table.schema == SCHEMA
    assert [column[0].as_py() for column in table.columns] == VALUES


def test_no_rows_still_have_types_and_a_sum_of_integers_is_one(project):
    sql = "select dt, event_time, sum(up_bytes) as up from landed.http where dt = ? group by all"
    table = query_table(project.engine, sql, ["never"])
    assert (table.num_rows, table.schema.types) == (
        0,
        [pa.string(), pa.timestamp("us"), pa.int64()],
    )
    assert ask(project, "select sum(n) from (values (?), (?)) t(n)", 2**62, 2**62) == [(2**63,)]


def test_dates_zoned_times_and_numpy_numbers_choose_rows(project):
    one_pm_in_paris = datetime(2024, 3, 2, 13, tzinfo=timezone(timedelta(hours=1)))
    sql = "select count(*) from landed.http where dt >= ? and event_time = ? and up_bytes = ?"
    assert ask(project, sql, date(2024, 3, 2), one_pm_in_paris, np.int64(1)) == [(3,)]
    assert ask(project, "select ?", np.float32(1.5)) == [(1.5,)]


def test_only_a_bare_question_mark_is_a_marker_and_each_statement_takes_its_own(project):
    sql = """-- why?
        set variable a = ?; /* ; ? */
        select '?;' as "b?", $$?$$ as c, getvariable('a') as a, 1-? as d; -- done?"""
    assert ask(project, sql, "x", -1) == [("?;", "?", "x", 2)]


@pytest.mark.parametrize(
    ("sql", "parameters", "message"),
    [
        ("select ?, '?'", [1, 2], r"1 \? marker\(s\), and 2 parameter"),
        ("select ?", [], r"1 \? marker\(s\), and 0 parameter"),
        ("select ?", "a", "Give a list"),
        ("select ?, ?", [1, [2]], "Parameter 2 is a list"),
        ("; -- nothing\n;", [], "empty"),
        ("select 1,\n  'open", [], "Line 2 .* closed"),
        ("select 1;\n\nselect nope", [], "(?s)on line 3.*nope"),
    ],
)
def test_mistakes_are_explained(project, sql, parameters, message):
    with pytest.raises(InputError, match=message):
        query_table(project.engine, sql, parameters)


@pytest.mark.parametrize(
    "sql",
    [
        "create view marts.v as select 1",
        '-- mine\nCREATE OR REPLACE VIEW "marts".v as select 1; select * from marts.v',
        "create table t as select 1",
        "select 1; create macro twice(x) as 2 * x",
        "create schema mine",
        "insert into marts.day_status select * from marts.day_status",
        "with old as (select 1) delete from landed.http",
        "update landed.http set host = 'x'; select 1",
        "drop view if exists marts.url_traffic; select 1",
        "alter view marts.url_traffic rename to u",
        "comment on view marts.url_traffic is 'x'",
        "copy landed.http from 'rows.csv'",
        "attach ':memory:' as other; create view marts.v as select 1",
        "attach ':memory:' as other; use marts; create view v as select 1",
        "attach ':memory:' as other; use other; create view memory.marts.v as select 1",
        "attach ':memory:' as other; create table main.t as select 'returning' as kind",
        "WITH a(n) AS (select 1), b AS MATERIALIZED (from a) DELETE from landed.http; select 1",
        "create recursive view marts.v (n) as select 1; from marts.v",
        "import database 'saved'",
    ],
)
def test_a_change_that_the_embedded_engine_would_lose_is_refused(project, sql):
    with pytest.raises(InputError, match=r"would not last.*dbt model"):
        ask(project, sql)


@pytest.mark.parametrize(
    "sql", ["set threads = 1", "use marts;", "create temp view v as select 1; pragma threads = 1"]
)
def test_what_ends_with_the_session_is_refused_alone(project, sql):
    with pytest.raises(InputError, match=r"would not last.*in the same text"):
        ask(project, sql)


def test_nothing_runs_before_a_refusal(project, tmp_path):
    with pytest.raises(InputError, match="line 2"):
        ask(project, f"copy (select 1) to '{tmp_path}/a.csv';\ndrop view landed.http")
    assert not (tmp_path / "a.csv").exists()


@pytest.mark.parametrize(
    "sql",
    [
        "create temp view v as from landed.http; select count(*) from v; drop view v",
        "create temp table t (n int); insert into t values (5); from t",
        "use landed; set threads = 1; select count(*) from http",
        "begin; with update as (select 5 as comment) select comment from update; commit",
        "prepare p as select ?::int; execute p(5)",
        "start transaction; select 5; abort",
        "select 5; vacuum",
        "create temp table t (n int); insert into t values (5) returning n",
    ],
)
def test_a_query_can_use_what_comes_before_it(project, sql):
    assert ask(project, sql) == [(5,)]


@pytest.mark.parametrize(
    "sql",
    [
        "with a as (select 5 as n) select max(n) comment from a",
        'with a as (select 5 as n) select max(n) "drop off" from a',
        "select map {#1: 5}[1] from (select 1)",
    ],
)
def test_a_query_is_not_taken_for_something_else(project, sql):
    assert ask(project, sql) == [(5,)]


@pytest.mark.parametrize(
    "sql",
    [
        'attach {} as "my db"; create table "my db".t as select 5 as n',
        "attach {} as o; create table o.t as select 5 as n; create unique index i on o.t (n)",
        "attach {} as o; set search_path = 'o'; create table t as select 5 as n",
        "attach {} as o; create sequence o.s start 5; create table o.t as select nextval('o.s')",
    ],
)
def test_an_attached_database_keeps_changes(project, tmp_path, sql):
    ask(project, sql.format(f"'{tmp_path}/mine.duckdb'"))
    with duckdb.connect(tmp_path / "mine.duckdb") as db:
        assert db.execute("from t").fetchall() == [(5,)]


def test_what_is_written_elsewhere_lasts(project, tmp_path, caplog):
    ask(project, f"create table t as select 7 as n; copy t to '{tmp_path}/a.csv'")
    assert (tmp_path / "a.csv").read_text() == "n\n7\n"
    assert "lasts only until this session ends" in caplog.text
    mine = tmp_path / "mine.duckdb"
    ask(project, f"attach '{mine}'; create table mine.t as from landed.http; detach mine")
    with duckdb.connect(mine) as db:
        assert db.execute("select count(*) from t").fetchall() == [(5,)]


def test_a_cluster_keeps_changes_and_takes_a_block_whole():
    effects = {
        "create view marts.v as select 'a\\';b'": Effect.LASTING_CHANGE,
        "create global temporary view v as select 1": Effect.LASTING_CHANGE,
        "create temporary view v as select 1": Effect.SESSION,
        "set a.b=1": Effect.SESSION,
        "set a.b": Effect.ROWS,
        "dfs -ls /logs/*/web/*": Effect.ROWS,
    }
    statements = split_statements(";\n".join(effects), "spark")
    assert [each.text for each in statements] == list(effects)
    assert list(effects_of(statements, keeps_changes=True)) == list(effects.values())
    block = "begin declare x int default 1; select x; end"
    assert [each.text for each in split_statements(f"{block};", "spark")] == [block]


def test_only_the_names_of_tables_change_for_a_cluster():
    kept = """'marts.t\\' marts.t', "marts.t", `marts.t`, x.marts.t, marts.t2 /* marts.t */"""
    typed = f"EXPLAIN  Select {kept}\r\nfrom Marts.T join `marts` . `t` -- marts.t"
    sent = f"EXPLAIN  Select {kept}\r\nfrom `m`.`t` join `m`.`t` -- marts.t"
    assert with_real_names(typed, {"marts.t": "`m`.`t`"}) == sent


def test_literals_read_back():
    sql = f"select {', '.join(literal(text, 'duckdb') for text in TEXTS)}"
    assert duckdb.connect().execute(sql).fetchall() == [tuple(TEXTS)]


@pytest.mark.parametrize(
    ("engine", "spelled"),
    [
        ("duckdb", ['"a b"', "'张 3'", "decode(unhex('6127'))"]),
        ("spark", ["`a b`", "'张 3'", "decode(unhex('6127'), 'UTF-8')"]),
    ],
)
def test_sql_that_builds_store_keeps_its_spelling(engine, spelled):
    quoting = quoting_for(engine)
    assert [quoting.name("a b"), quoting.text("张 3"), quoting.text("a'")] == spelled


def test_landing_and_status_do_not_import_sqlglot(project):
    script = """if True:
        import sys
        from logpond.cli.main import app
        for command in ("land", "status"):
            app(["-C", sys.argv[1], command], standalone_mode=False)
        print({"sqlglot", "prompt_toolkit", "sqlalchemy"} & sys.modules.keys())
    """
    said = subprocess.check_output([sys.executable, "-c", script, project.root], text=True)
    assert said.splitlines()[-1] == "{'sqlalchemy'}"
