"""`logpond dbt` on the real Hive and Spark, with a seed, a package, a macro and a test."""

import json

import pytest

from logpond.pipeline.dbt.development import end_development
from logpond.pipeline.run import land
from tests.models import own_models
from tests.services.cluster import ENGINES, leftovers, own_place
from tests.support import deliver, flow_project, logpond, rows


@pytest.mark.parametrize("engine", ENGINES)
def test_a_model_is_tried_on_landed_rows_and_an_error_names_its_line(engine, ports, tmp_path):
    with own_place(ports[engine]) as hive:
        project = flow_project(tmp_path, engine=engine, hive=hive)
        deliver(project, "logs/a", own_models.log_lines())
        assert land(project).ok
        own_models.write(project)

        def dbt(*words, status=0):
            return logpond(tmp_path, "dbt", *words, "--date", "2024-03-01", status=status)

        built = dbt("build", "-s", "owner_traffic", "mistyped", status=1)
        assert f"{tmp_path / own_models.MISTYPED}" in built.stderr
        assert "PASS=2 WARN=0 ERROR=1" in built.stdout
        query = "select dt, owner, requests, kilobytes from {{ ref('owner_traffic') }}"
        shown = json.loads(dbt("show", "-q", "--output", "json", "--inline", query).stdout)["show"]
        assert sorted(tuple(row.values()) for row in shown) == own_models.owner_traffic()[:2]
        assert rows(project, "select count(*) from marts.host_traffic") == [(0,)]
        end_development(project)
        assert leftovers(project) == []
