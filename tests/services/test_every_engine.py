"""Promise 7: the demo, a real Apache log and some awkward lines give the same rows everywhere."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import date, datetime

import duckdb
import pyarrow as pa
import pytest
from sqlalchemy import NullPool, create_engine

from logpond.api.project import Project
from logpond.base.bundled import SQL
from logpond.base.errors import InputError
from logpond.report.figures import fetch_all
from logpond.report.own_charts import OwnChart, Request
from logpond.report.page import gather
from logpond.report.scope import Scope
from logpond.warehouse.queries import query_table
from logpond.warehouse.quoting import literal
from logpond.warehouse.sync import add_partitions
from tests.apache_sample import RANKING, expected_ranking
from tests.services.cluster import ENGINES, analyst, leftovers, own_place
from tests.services.equal_rows import (
    MOMENTS,
    TEXTS,
    answers,
    build_again,
    difference,
    differences,
    every_relation,
)
from tests.support import logpond, query, rows, write_files
from tests.warehouse import values

pytestmark = pytest.mark.xdist_group("cluster")
on_each_engine = pytest.mark.parametrize("engine", ENGINES)


@pytest.fixture(scope="module")
def built(demo, ports, tmp_path_factory):
    """A function from an engine to its project. One that cannot build fails only its own tests."""
    base = tmp_path_factory.mktemp("engines")
    with ExitStack() as stack:
        places = {"duckdb": {}} | {e: stack.enter_context(own_place(ports[e])) for e in ENGINES}
        pool = stack.enter_context(ThreadPoolExecutor())
        builds = {
            engine: pool.submit(build_again, demo, base / engine, engine=engine, hive=place)
            for engine, place in places.items()
        }
        yield lambda engine: builds[engine].result()


@on_each_engine
def test_every_mart_and_view_is_equal_row_for_row(built, engine):
    embedded = built("duckdb")
    assert differences(embedded, built(engine), every_relation(embedded)) == {}


@on_each_engine
def test_the_apache_log_has_the_right_ranking(built, engine):
    expected = expected_ranking("Asia/Shanghai")
    assert sorted(rows(built(engine), f"{RANKING} where dt < '2016'")) == expected


@on_each_engine
def test_any_client_sees_text_and_times_intact(built, ports, engine):
    marts = built(engine).settings.hive.databases.marts
    with analyst(ports[engine]) as ask:
        found = ask(
            "select dt, cast(event_time as string), cast(local_time as string), subscriber "
            f"from {marts}.http_enriched where dt between '2023' and '2024-02-10'"
        )
    assert sorted(found) == sorted(
        (local[:10], utc, local, text) for utc, local in MOMENTS for text in TEXTS
    )


@on_each_engine
def test_text_in_a_query_stays_text(built, engine):
    text = "${env:HOME} marts.url_traffic 100%s"
    sql = f"select '{text}' as t, min(local_time) as earliest from marts.http_enriched"
    found = query(built(engine), f"{sql} where dt = '2024-02-10';")
    assert found == [{"t": text, "earliest": datetime(2024, 2, 10)}]


@on_each_engine
def test_parameters_and_literals_come_back_as_they_went(built, engine):
    cluster = built(engine).engine
    # Some sites have the server fill in ${...}.
    fill_in = "set hive.variable.substitute=true; set spark.sql.variable.substitute=true"
    table = query_table(cluster, f"{fill_in}; -- why?\n{values.SELECT_VALUES};", values.VALUES)
    assert table.schema == values.SCHEMA
    assert [column[0].as_py() for column in table.columns] == values.VALUES
    texts = [*values.TEXTS, "a\0b"]
    literals = ", ".join(f"{literal(text, engine)} as c{n}" for n, text in enumerate(texts))
    [found] = query_table(cluster, f"select {literals}, 1-? as n", [-1]).to_pylist()
    assert list(found.values()) == [*texts, 2]


@on_each_engine
def test_an_arrow_table_has_the_same_rows_and_types_even_when_empty(built, engine):
    sql = (
        "select dt, local_time, subscriber, sum(up_bytes) as up from marts.http_enriched "
        "where dt between ? and ? and subscriber = ? group by dt, local_time, subscriber "
        "order by local_time"
    )
    for who, count in ((TEXTS[3], 4), ("nobody", 0)):
        given = [date(2024, 2, 9), "2024-02-10", who]
        embedded, cluster = (query_table(built(e).engine, sql, given) for e in ("duckdb", engine))
        assert cluster.num_rows == count
        assert cluster.schema.types == [pa.string(), pa.timestamp("us"), pa.string(), pa.int64()]
        assert cluster == embedded


@on_each_engine
def test_a_view_lasts_and_a_setting_alone_is_refused(built, engine):
    project = built(engine)
    view = f"{project.settings.hive.databases.marts}.mine"
    logpond(project.root, "sql", f"create view {view} as select 7 as n")
    found = query_table(project.engine, f"select n from {view}; drop view {view}")
    assert found.to_pylist() == [{"n": 7}]
    for alone in ("set a.b=1", "use default", "create temporary table t (n int)"):
        with pytest.raises(InputError, match="would not last"):
            query_table(project.engine, alone)


@on_each_engine
def test_the_url_that_connect_prints_reaches_the_marts(built, engine):
    details = json.loads(logpond(built(engine).root, "connect", "--json").stdout)
    with create_engine(details["Superset"], poolclass=NullPool).connect() as db:
        found = db.exec_driver_sql("select subscriber from http_enriched where dt = '2023-03-12'")
        assert sorted(found.scalars()) == sorted(TEXTS)


@on_each_engine
def test_a_projects_view_is_there_at_once_and_goes_with_its_file(built, ports, engine):
    root, marts = built(engine).root, built(engine).settings.hive.databases.marts
    views = {
        "models/views/counted.sql": "-- It's counted; once.\n"
        "select count(*) as n, '{{ target.type }}' as engine from {{ ref('call_intimacy') }};",
        "models/views/wrong.sql": "select nothing from {{ ref('host_traffic') }}",
    }
    expected = [(len(rows(built("duckdb"), "from marts.call_intimacy")), engine)]
    with analyst(ports[engine]) as ask:
        try:
            write_files(root, views)
            assert rows(Project(root), "select * from marts.counted") == expected
            with pytest.raises(InputError, match=r"(?s)views/wrong\.sql: .*nothing"):
                rows(Project(root), "select * from marts.wrong")
            ask(f"create view {marts}.theirs as select 7 as n")
        finally:
            shutil.rmtree(root / "models/views")
        add_partitions(Project(root))
        left = {name for row in ask(f"show views in {marts}") for name in row}
    assert left & {"counted", "theirs", "call_intimacy"} == {"theirs", "call_intimacy"}


def test_the_file_that_connect_wrote_before_the_run_shows_every_table_and_view(built):
    project = built("duckdb")
    views = [f"marts.{view}" for view in project.views.files]
    with duckdb.connect(project.root / "warehouse/logpond.duckdb", read_only=True) as db:
        for name in (*project.tables, *views):
            sql = f"select * from {name} order by all"
            assert db.execute(sql).fetchall() == rows(project, sql) != [], name


@on_each_engine
def test_the_analyst_queries_give_the_same_answers(built, engine):
    problems = {
        file.name: difference(*(rows(built(each), file.read_text()) for each in ("duckdb", engine)))
        for file in sorted((SQL / "queries").glob("*.sql"))
    }
    assert len(problems) >= 12
    assert {name: why for name, why in problems.items() if why} == {}


@on_each_engine
def test_the_report_has_the_same_figures(built, engine):
    embedded, cluster = (gather(built(each)).figures for each in ("duckdb", engine))
    for figures in (embedded, cluster):
        figures["curve"] = [
            (p.traffic_rank, round(p.cumulative_share, 9), p.in_head) for p in figures["curve"]
        ]
    assert cluster == embedded
    assert all(rows for name, rows in embedded.items() if name.startswith("site_"))


@on_each_engine
def test_a_narrowed_report_and_own_charts_have_the_same_figures(built, engine):
    def figures(project):
        table, scope = project.tables["marts.request_traffic"], Scope("shop.example.com", "shop")
        charts = [
            OwnChart(table, Request(kind="line", values="requests", by="status")),
            OwnChart(table, Request(kind="table", values="total_bytes", by=["dt", "robot"])),
        ]
        queries = dict(each.query(days, scope, project.settings.engine) for each in charts)
        own = [sorted(found) for found in fetch_all(project.engine, queries, str).values()]
        return own, gather(project, *days, source="shop").figures

    days = ["2024-03-05", "2024-03-07"]
    own, narrowed = figures(built("duckdb"))
    assert all([*own, narrowed["site_days"]])
    assert figures(built(engine)) == (own, narrowed)


@on_each_engine
def test_the_commands_that_read_marts_give_the_same_answers(built, engine):
    assert answers(built(engine)) == answers(built("duckdb"))


@on_each_engine
def test_columns_have_comments_and_a_build_leaves_nothing_behind(built, engine):
    described = rows(built(engine), "describe marts.url_traffic")
    assert ("total_bytes", "bigint", "Both together.") in described
    assert leftovers(built(engine)) == []
