"""Lists show the tables that a project's sources feed, and the others can still be queried."""

import pytest

from logpond.pipeline.run import land
from tests.support import deliver, flow_line, flow_project, make_project, resettled, rows

SOME = {"landed.http", "landed.call", "marts.site_traffic", "marts.call_intimacy", "landed.rejects"}


def listed(project):
    return {f"{schema}.{name}" for _, schema, name, *_ in rows(project, "show all tables")} & SOME


@pytest.mark.parametrize(
    ("format", "fed"),
    [
        ("operator_flow", {"landed.http"}),
        ("combined", {"landed.http", "marts.site_traffic"}),
        ("call_record", {"landed.call", "marts.call_intimacy"}),
    ],
)
def test_only_what_is_fed_is_listed_and_all_can_be_queried(tmp_path, format, fed):
    project = make_project(tmp_path, sources={"s": {"format": format, "path": "logs"}})
    assert listed(project) == {*fed, "landed.rejects"}
    for name in SOME:
        assert rows(project, f"select count(*) from {name.upper()}") == [(0,)]


def test_a_table_with_rows_stays_listed_when_its_source_is_gone(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/a", [flow_line()])
    land(project)
    assert listed(resettled(project, sources={})) == {"landed.http", "landed.rejects"}
