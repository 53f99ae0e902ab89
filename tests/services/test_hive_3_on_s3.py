"""Hive 3.1.3, in a zone with daylight saving, over a warehouse on S3."""

from datetime import datetime

import pyarrow.parquet as pq
import pytest

from logpond.catalog.partitions import load_partitions
from logpond.privacy.erasure import finish_erasures, ids_of, record_erasure
from tests.services.cluster import analyst, leftovers
from tests.services.equal_rows import MOMENTS, TEXTS, build_small, differences, tables_with_rows
from tests.services.places import S3_LOGIN, changed, place_on
from tests.support import deliver, flow_lines, logpond, resettled, rows, write_files

pytestmark = pytest.mark.xdist_group("cluster")

ONE_SUBSCRIBER = f"""
select dt, host from {{{{ ref('stg_http') }}}} where coalesce(subscriber = '{TEXTS[0]}', false)
"""


@pytest.fixture(scope="module")
def place():
    with place_on("hive 3 on s3") as settings:
        yield settings


@pytest.fixture(scope="module")
def project(place, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hive3")
    write_files(folder, {"models/marts/http/one_subscriber.sql": ONE_SUBSCRIBER})
    return build_small(folder, **place)


def times_seen(project):
    hive = project.settings.hive
    with analyst(hive.port) as ask:
        columns = "cast(event_time as string), cast(local_time as string), subscriber"
        return sorted(ask(f"select {columns} from {hive.databases.marts}.http_enriched"))


def test_every_table_is_equal_to_duckdbs(small, project):
    assert differences(small, project, tables_with_rows(small)) == {}
    assert leftovers(project) == []


def test_a_model_may_filter_with_coalesce(project):
    assert rows(project, "select host from marts.one_subscriber") == [("张.例子.cn",)] * len(
        MOMENTS
    )


def test_an_analyst_sees_even_the_hour_that_the_servers_clock_skipped(project):
    assert times_seen(project) == sorted((*times, text) for times in MOMENTS for text in TEXTS)


def test_the_files_hold_the_same_times_for_any_other_reader(project):
    with project.catalog.read() as db:
        partition = load_partitions(db)["marts.http_enriched", "2023-03-12"]
    with project.storage.reading(partition.path_of(partition.files[0])) as file:
        assert pq.read_metadata(file).schema.column(0).physical_type == "INT96"
        assert set(pq.read_table(file)["event_time"].to_pylist()) == {datetime(2023, 3, 12, 2, 30)}


def test_a_denied_bucket_is_named_and_nothing_is_lost(project, place):
    deliver(project, "logs/late", flow_lines("2024-02-10", 2))
    try:
        resettled(project, **changed(place, s3=S3_LOGIN | {"user": "reader"}))
        said = logpond(project.root, "land", status=1).stderr
        assert "s3:PutObject" in said
        assert "Ask the administrator" in said
    finally:
        resettled(project, **place)
    logpond(project.root, "land")
    assert len(rows(project, "select dt from landed.http")) == len(MOMENTS) * len(TEXTS) + 2


def test_an_erasure_moves_nobody_elses_times(project):
    before = times_seen(project)
    record_erasure(project, ids_of(project, TEXTS[0]))
    finish_erasures(project)
    assert times_seen(project) == [row for row in before if row[2] != TEXTS[0]] != before
