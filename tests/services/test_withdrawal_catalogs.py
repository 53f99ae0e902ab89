"""A delivery that was replaced before the catalog kept withdrawals, on each kind of database."""

import pytest
from sqlalchemy import text

from logpond.api.project import Project
from logpond.landing.deliveries import delivered_files
from logpond.landing.withdrawal import withdraw
from logpond.pipeline.run import land
from tests.services.databases import mariadb_url, postgres_url  # noqa: F401
from tests.support import deliver, flow_lines, flow_project

pytestmark = pytest.mark.xdist_group("databases")

DAY = "2024-03-01"
BACK_TO_0009 = (
    "drop table withdrawals",
    "alter table tallies drop column withdrawn",
    "alter table deliveries drop column superseded",
    "update logpond_revision set version_num = '0009'",
)


@pytest.mark.parametrize("server", [None, "postgres", "mariadb"])
def test_it_is_flagged_after_the_upgrade_and_can_be_withdrawn(request, tmp_path, server):
    settings = {"catalog": request.getfixturevalue(f"{server}_url")} if server else {}
    project = flow_project(tmp_path, **settings)
    for lines in ([*flow_lines(DAY, 4), "torn"], flow_lines(DAY, 2, first=5)):
        deliver(project, "logs/a.log", lines)
        assert land(project).ok
    with project.catalog.write() as db:
        for statement in BACK_TO_0009:
            db.execute(text(statement))
    project.close()

    project = Project(tmp_path)
    assert [file.replaced for file in delivered_files(project, DAY)] == [True, False]
    withdraw(project, "a.log", by="ann")
    assert land(project, redo=True).ok
    counts = [(file.rows_landed, file.lines_withdrawn) for file in delivered_files(project, DAY)]
    assert counts == [(0, 5), (2, 0)]
    project.close()
