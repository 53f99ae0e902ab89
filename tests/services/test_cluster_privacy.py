"""Erasure and sensitive categories, where Hive or Spark does the looking."""

import pytest

from logpond.api.project import Project
from logpond.interests.audience import profiles
from logpond.interests.window import Window
from logpond.pipeline.run import land
from logpond.privacy.request import look_up
from logpond.warehouse.sync import add_partitions
from tests.export.published import DAY, phones, publish, with_visits
from tests.interests.test_sensitive import HARMLESS, NAMES, with_interests
from tests.privacy.test_erasure import OTHER, THEM, erase, landed
from tests.services.cluster import ENGINES, own_place
from tests.support import access_line, deliver, flow_line, flow_project, resettled, rows

pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module", params=ENGINES)
def project(request, ports, tmp_path_factory):
    with own_place(ports[request.param]) as place:
        settings = {"engine": request.param, "hive": place, "interests": {"sensitive": NAMES}}
        project = with_visits(flow_project(tmp_path_factory.mktemp("privacy"), **settings))
        publish(with_interests(project), DAY, phones(THEM, OTHER))
        add_partitions(project)
        yield project


def test_a_profile_has_no_level_that_is_sensitive(project):
    with profiles(project, Window(DAY, DAY)) as result:
        assert sorted(row[1] for row in result.rows) == sorted(HARMLESS)


def test_rejects_and_a_deleted_model_lose_the_person_and_keep_the_others(project):
    lines = [flow_line(phone=THEM), flow_line(phone=OTHER), "１３７-0000%200001", f"torn {OTHER}"]
    deliver(project, "logs/a", lines)
    land(project)
    erase(Project(project.root))
    assert landed(project) == [OTHER]
    assert rows(project, "select line from landed.rejects") == [(f"torn {OTHER}",)]
    assert rows(project, "select phone from marts.visits") == [(OTHER,)]


def test_tables_gain_columns_before_a_look_up_and_lose_a_forwarded_address(project):
    """The metastore's `landed.http` lacks `noted`, as it lacks our new columns after an upgrade."""
    sources = {"gw": {"format": "operator_flow", "path": "logs"}}
    sources["web"] = {"format": "combined", "path": str(project.root / "web")}
    lists = ["198.51.100.7, 10.0.0.1", "198.51.100.77, 10.0.0.1"]
    deliver(project, "web/a", [access_line(more=f' "{each}"') for each in lists])
    land(resettled(project, sources=sources))
    noted = {"http": {"columns": {"noted": {"has_ids": "json"}}}}
    wider = resettled(project, datasets=noted)
    assert look_up(wider, "198.51.100.7").tables == [("landed.http", 1, "2024-03-01")]
    erase(wider, "198.51.100.7")
    left = rows(wider, "select forwarded_for from landed.http where source = 'web'")
    assert left == [(lists[1],)]
