"""A renamed source lands nothing twice, and can keep its history."""

import pytest

from logpond.cli.main import main
from logpond.pipeline.run import land, run
from tests.landing.sealing import seal
from tests.maintenance.phone_calls import DAYS, SWITCH, call_lines, call_project, findings
from tests.support import deliver, flow_lines, flow_project, make_project, rows

DAY = "2024-03-01"
FLOW = {"format": "operator_flow", "path": "logs"}
LINES = flow_lines(DAY, 6)


def rename(project, old, new):
    with pytest.raises(SystemExit) as stopped:
        main(["-C", str(project.root), "rename-source", old, new])
    return stopped.value.code


def by_source(project, table="landed.http"):
    return dict(rows(project, f"select source, count(*) from {table} group by source"))


@pytest.mark.parametrize(
    ("name", "lines"),
    [("a", LINES[2:4]), ("moved/a.1.gz", LINES[2:4]), ("a", LINES[2:]), ("all.gz", LINES)],
)
def test_a_renamed_source_stops_until_it_is_given_its_history(tmp_path, name, lines):
    project = flow_project(tmp_path)
    first = deliver(project, "logs/a", LINES[2:4])
    land(project)
    first.unlink()
    deliver(project, f"logs/{name}", lines)
    project = make_project(tmp_path, sources={"gateway": FLOW})
    problems = land(project).landings[0].problems
    assert by_source(project) == {"gw": 2}
    assert "`logpond rename-source gw gateway`" in problems[0]

    assert rename(project, "gw", "gateway") == 0
    assert land(project).ok
    assert by_source(project) == {"gateway": len(lines)}
    assert land(project, redo=True).ok
    assert by_source(project) == {"gateway": len(lines)}


def test_a_source_that_is_really_new_lands_beside_a_removed_one(tmp_path):
    project = flow_project(tmp_path)
    for name, lines in [("a", LINES[:2]), ("notes", ["# no records"]), ("empty", [])]:
        deliver(project, f"logs/{name}", lines)
    land(project)
    deliver(project, "logs/a", LINES[2:])
    project = make_project(tmp_path, sources={"other": FLOW})
    assert land(project).ok
    assert by_source(project) == {"gw": 2, "other": 4}


def test_a_rename_that_would_mix_two_histories_is_refused(tmp_path, capsys):
    project = make_project(tmp_path, sources={"a": FLOW, "b": FLOW})
    deliver(project, "logs/x", LINES)
    land(project)
    project = make_project(tmp_path, sources={"b": FLOW, "c": FLOW})
    for old, new, why in [
        ("a", "b", "'b' has landed lines of its own"),
        ("b", "c", "'b' is still in logpond.yml"),
        ("a", "unknown", "There is no source 'unknown'"),
        ("unknown", "c", "No source 'unknown' has landed"),
    ]:
        assert rename(project, old, new) == 2
        assert why in capsys.readouterr().err
    assert by_source(project) == {"a": 6, "b": 6}


def test_renamed_days_are_published_again_and_add_up(tmp_path):
    other = SWITCH | {"path": "logs2"}
    project = call_project(tmp_path, sources={"switch": SWITCH, "other": other})
    deliver(project, "logs/a", [*call_lines(1, 200), "13700000001\ttorn"])
    deliver(project, "logs2/a", call_lines(2, 3))
    land(project)
    seal(project, DAYS[0])
    project = call_project(tmp_path, sources={"exchange": SWITCH, "other": other})
    assert rename(project, "switch", "exchange") == 0

    assert run(project).ok
    assert by_source(project, "landed.rejects") == {"exchange": 1}
    audit = "select source, sum(rows_published) from marts.load_audit group by source"
    assert dict(rows(project, audit)) == {"exchange": 400, "other": 6}
    assert findings(project) == []
