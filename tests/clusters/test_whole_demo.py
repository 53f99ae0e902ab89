"""Promise 7 on every kind of cluster: the demo and the awkward lines give DuckDB's rows."""

from functools import partial

import pytest

from logpond.api.project import Project
from logpond.base.bundled import SQL
from logpond.maintenance.doctor.cluster import check_cluster
from logpond.report.page import gather
from tests.services.cluster import leftovers
from tests.services.equal_rows import answers, build_again, difference, differences, every_relation
from tests.services.places import place_on
from tests.support import built_once, rows

KINDS = ["hive 2", "secured", "spark on s3"]


@pytest.fixture(scope="module")
def embedded(demo, tmp_path_factory):
    return Project(built_once(tmp_path_factory, "embedded", partial(build_again, demo)))


@pytest.fixture(scope="module", params=KINDS)
def cluster(request, demo, tmp_path_factory):
    with place_on(request.param) as place:
        yield build_again(demo, tmp_path_factory.mktemp("cluster") / "project", **place)


def test_every_mart_and_view_is_equal_row_for_row(embedded, cluster):
    assert differences(embedded, cluster, every_relation(embedded)) == {}
    assert leftovers(cluster) == []


def test_the_analyst_queries_give_the_same_answers(embedded, cluster):
    problems = {
        file.name: difference(*(rows(each, file.read_text()) for each in (embedded, cluster)))
        for file in sorted((SQL / "queries").glob("*.sql"))
    }
    assert problems
    assert {name: why for name, why in problems.items() if why} == {}


def test_the_report_has_the_same_figures(embedded, cluster):
    expected, found = (gather(each).figures for each in (embedded, cluster))
    for figures in (expected, found):
        figures["curve"] = [
            (p.traffic_rank, round(p.cumulative_share, 9)) for p in figures["curve"]
        ]
    assert found == expected


def test_the_commands_that_read_marts_give_the_same_answers(embedded, cluster):
    assert answers(cluster) == answers(embedded)


def test_the_doctor_warns_only_of_daylight_saving_on_the_oldest_server(cluster):
    found = [(each.severity, "daylight saving" in each.what) for each in check_cluster(cluster)]
    assert found == ([("warning", True)] if cluster.engine.version < (3,) else [])
