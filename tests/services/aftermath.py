"""What must hold during a fault, and once it is over."""

import psutil

from logpond.pipeline.run import run
from tests.maintenance.phone_calls import SWITCH, call_project, findings, linked_rows, tables
from tests.support import rows

COUNTS = """
    select dt, legs, sides, audited
    from (select dt, count(*) as legs from marts.call_legs group by dt)
    full join (select dt, sum(calls) as sides from marts.call_stats_daily group by dt) using (dt)
    full join (select dt, rows_published as audited from marts.load_audit) using (dt)
"""


def published_calls(project):
    """The calls of each day, in one query, about which three marts must agree."""
    found = rows(project, COUNTS)
    assert all(legs == sides == 2 * audited for _, legs, sides, audited in found), found
    return {dt: audited for dt, _, _, audited in found}


def assert_as_after_one_clean_run(project, clean_folder):
    clean = call_project(
        clean_folder, sources={"switch": SWITCH | {"path": str(project.root / "logs")}}
    )
    assert run(clean).ok
    wanted = tables(clean)
    assert tables(project) == wanted
    for name in ("landed.call", "marts.call_legs"):
        assert linked_rows(project, name) == len(wanted[name]) > 0
    assert rows(project, "select distinct state from marts.day_status") == [("published",)]


def assert_no_litter(project, temporary):
    assert (found := findings(project)) == [], found
    assert project.storage.names("_staging") == project.storage.names("_builds") == []
    assert (left := list(temporary.iterdir())) == [], left
    here = psutil.Process()
    folders = (each.info["cwd"] for each in psutil.process_iter(["cwd"]) if each != here)
    assert not any(folder and folder.startswith(str(project.root)) for folder in folders)
