"""The doctor's trial of Hive 3.1.3 over a warehouse on S3."""

import json

from tests.services.cluster import leftovers
from tests.services.places import place_on
from tests.support import deliver, flow_lines, flow_project, logpond


def test_the_doctor_finds_nothing_before_the_first_run_and_leaves_nothing(tmp_path):
    with place_on("hive 3 on s3") as place:
        project = flow_project(tmp_path, **place)
        deliver(project, "logs/a", flow_lines("2024-03-01", 1))
        checks = json.loads(logpond(tmp_path, "doctor", "--json").stdout)["checks"]
        assert {check["check"]: check["state"] for check in checks}["cluster"] == "ok"
        assert not project.has_catalog
        assert leftovers(project) == []
