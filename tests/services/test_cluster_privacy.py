"""Erasure and sensitive categories, where Hive or Spark does the looking."""

import pytest

from logpond.api.project import Project
from logpond.interests.audience import profiles
from logpond.interests.window import Window
from logpond.pipeline.run import land
from logpond.warehouse.sync import add_partitions
from tests.export.published import DAY, phones, publish, with_visits
from tests.interests.test_sensitive import HARMLESS, NAMES, with_interests
from tests.privacy.test_erasure import OTHER, THEM, erase, landed
from tests.services.cluster import ENGINES, own_place
from tests.support import deliver, flow_line, flow_project, rows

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
