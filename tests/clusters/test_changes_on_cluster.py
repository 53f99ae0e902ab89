"""`plan`, `diff`, `rollback` and `drop-table` on the real Hive. Spark shares that code."""

import logpond as api
from tests.models.changing import (
    FIRST,
    SECOND,
    VISITS,
    changed,
    expected_pages,
    first_version,
    pages,
    second_version,
)
from tests.services.cluster import analyst, leftovers, own_place
from tests.support import rows


def test_a_change_is_tried_published_and_taken_back(ports, tmp_path):
    engine = "hive"
    with own_place(ports[engine]) as hive, analyst(ports[engine]) as ask:

        def tables():
            return {
                name for row in ask(f"show tables in {hive['databases']['marts']}") for name in row
            }

        project = first_version(tmp_path, engine=engine, hive=hive, derived={"two_days": False})
        pond = api.open(tmp_path)
        assert pond.run().ok
        project = second_version(project)

        found = pond.diff(FIRST, SECOND)
        assert {m.mart: (m.added, m.removed, m.changed) for m in found.marts} == {
            "marts.new_mart": (2, 0, 0),
            "marts.page_bytes": (0, 1, 1),
            "marts.visitors": (0, 1, 0),
        }
        assert pages(project) == expected_pages(VISITS)
        assert "new_mart" not in tables()
        assert leftovers(project) == []

        assert pond.run(outdated=True).published == [FIRST, SECOND]
        assert pond.rollback(FIRST, "a test").datasets == ["visit"]
        assert pages(project) == expected_pages(VISITS[:4] + changed(VISITS[4:]))
        assert rows(project, "select dt from marts.new_mart") == [(SECOND,)]

        assert "old_mart" in tables()
        pond.drop_table("old_mart", confirm=True)
        assert "old_mart" not in tables()
        assert "old_mart" not in project.storage.names("_versions/marts")
        plan = pond.outdated()
        assert [(each.days, each.rolled_back) for each in plan.outdated] == [([FIRST], True)]
        assert plan.deleted_tables == []
