"""Changed settings, renamed sources and lost files: each has a way back, and nothing doubles."""

import shutil

import polars as pl
import pytest

from logpond.cli.main import main
from logpond.landing.land import land_source
from logpond.landing.sources import drop_source
from logpond.pipeline.run import land
from logpond.pipeline.status import day_statuses
from tests.support import deliver, flow_lines, flow_project, make_project, rows

DAY = "2024-03-01"
FLOW = {"format": "operator_flow", "path": "logs"}


def subscribers(project):
    """Read through the links, so that lost files of other tables do not matter."""
    files = sorted(project.root.glob("warehouse/landed/http/dt=*/*.parquet"))
    found = [int(each[3:]) for file in files for each in pl.read_parquet(file)["subscriber"]]
    assert len(found) == sum(day["rows_landed"] for day in day_statuses(project))
    return sorted(found)


def landed_files(project):
    return [file.resolve() for file in project.root.glob("warehouse/landed/http/dt=*/*.parquet")]


def logpond_land(project, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["-C", str(project.root), "land", *arguments])
    return stopped.value.code


def test_a_redo_lists_what_it_excludes_and_ignores_folders_above_an_earlier_root(tmp_path, caplog):
    project = flow_project(tmp_path, {"path": "logs/old"})
    deliver(project, "logs/old/a", flow_lines(DAY, 1))
    deliver(project, "logs/old/login", flow_lines(DAY, 1, first=1))
    land(project)
    project = flow_project(tmp_path, {"path": "logs/new", "exclude": "log*"})
    (report,) = land(project, redo=True).landings
    assert (report.kept, report.excluded) == (["logs/old/a"], ["logs/old/login"])
    assert "logs/old/login matches 'exclude'" in caplog.text
    assert subscribers(project) == [0]


@pytest.mark.parametrize("loss", ["deleted", "corrupt", "warehouse"])
def test_redos_bring_back_the_files_that_two_sources_lost_on_one_day(tmp_path, loss):
    project = make_project(tmp_path, sources={n: FLOW | {"path": f"logs/{n}"} for n in "ab"})
    deliver(project, "logs/a/x", flow_lines(DAY, 2))
    deliver(project, "logs/b/x", flow_lines(DAY, 2, first=2))
    land(project)
    for file in landed_files(project):
        file.write_bytes(b"not Parquet at all") if loss == "corrupt" else file.unlink()
    if loss == "warehouse":
        shutil.rmtree(tmp_path / "warehouse")
    assert land(project, ["a"], redo=True).ok
    assert land(project, ["b"], redo=True).ok
    assert subscribers(project) == [0, 1, 2, 3]


@pytest.mark.parametrize("loss", ["deleted", "corrupt"])
def test_a_redo_that_needs_a_lost_file_says_what_to_do_and_blocks_nothing(tmp_path, loss):
    project = flow_project(tmp_path)
    deliver(project, "logs/a", flow_lines(DAY, 1))
    gone = deliver(project, "logs/gone", flow_lines(DAY, 1, first=1))
    land(project)
    gone.unlink()
    (file,) = landed_files(project)
    file.write_bytes(b"not Parquet at all") if loss == "corrupt" else file.unlink()

    (problem,) = land_source(project, "gw", redo=True).problems
    assert problem.startswith(f"landed.http cannot be rewritten for {DAY}")
    deliver(project, "logs/b", flow_lines(DAY, 1, first=2))
    assert land(project).ok
    project = flow_project(tmp_path, {"exclude": "gone"})
    assert land(project, redo=True).ok
    assert subscribers(project) == [0, 2]


@pytest.mark.parametrize("redo", [False, True])
def test_one_day_of_a_source_never_lands_in_two_datasets(tmp_path, redo):
    project = flow_project(tmp_path, {"format": "user_action"})
    misread = deliver(project, f"logs/{DAY}/a", flow_lines(DAY, 1))
    land(project)
    misread.unlink()
    project = flow_project(tmp_path)
    deliver(project, "logs/b", flow_lines(DAY, 1, first=1))

    (problem,) = land_source(project, "gw", redo=redo).problems
    assert "`logpond land --drop gw`" in problem
    assert subscribers(project) == []
    drop_source(project, "gw")
    assert land(project).ok
    assert subscribers(project) == [1]
    assert rows(project, "select dataset from marts.day_status") == [("http",)]


def test_a_redo_moves_a_source_to_another_dataset(tmp_path):
    project = flow_project(tmp_path, {"format": "user_action"})
    deliver(project, f"logs/{DAY}/a", flow_lines(DAY, 1))
    land(project)
    project = flow_project(tmp_path)
    assert land(project, redo=True).ok
    assert rows(project, "select dataset from marts.day_status") == [("http",)]


@pytest.mark.parametrize("size", [3, 200])
def test_redos_remember_the_earlier_versions_of_a_grown_file(tmp_path, size):
    project = flow_project(tmp_path)
    for length, redo in [(size, False), (2 * size, False), (2 * size, True), (3 * size, True)]:
        deliver(project, "logs/a", flow_lines(DAY, length))
        land(project, redo=redo)
    deliver(project, "logs/first.bak", flow_lines(DAY, size))
    deliver(project, "logs/second.bak", flow_lines(DAY, 2 * size))
    deliver(project, "logs/fork", flow_lines(DAY, size) + flow_lines(DAY, 1, first=3 * size))
    assert len(land(project).landings[0].repeats) == 2
    assert subscribers(project) == list(range(3 * size + 1))


def test_an_earlier_version_is_new_again_once_its_lines_are_taken_out(tmp_path):
    project = flow_project(tmp_path)
    for length, redo in [(1, False), (2, True)]:
        deliver(project, "logs/a", flow_lines(DAY, length))
        land(project, redo=redo)
    project = flow_project(tmp_path, {"exclude": "a"})
    deliver(project, "logs/b", flow_lines(DAY, 1))
    land(project, redo=True)
    assert subscribers(project) == [0]


def test_a_removed_source_can_be_dropped_and_its_files_then_land_afresh(tmp_path, caplog, capsys):
    project = flow_project(tmp_path)
    deliver(project, "logs/a", [*flow_lines(DAY, 2), "torn"])
    land(project)
    project = make_project(tmp_path, sources={"gateway": FLOW})
    land(project)
    assert "`logpond land --drop gw`" in caplog.text

    assert logpond_land(project, "--drop", "gw") == 0
    assert f"gw has 2 landed row(s) and 1 reject(s), on {DAY}." in capsys.readouterr().out
    assert subscribers(project) == [0, 1]
    assert logpond_land(project, "--drop", "gw", "--yes") == 0
    assert land(project).ok
    assert subscribers(project) == [0, 1]
    assert rows(project, "select source from landed.rejects") == [("gateway",)]
    assert logpond_land(project, "--drop", "gw", "--yes") == 2


@pytest.mark.parametrize(
    "change", [{"encoding": "gb18030"}, {"timezone": "Asia/Tokyo"}, {"format": "combined"}]
)
def test_changed_settings_are_mentioned_until_a_redo(tmp_path, caplog, change):
    deliver(flow_project(tmp_path), "logs/a", flow_lines(DAY, 1))
    land(flow_project(tmp_path))
    unrelated = flow_project(tmp_path, {"required": True, "dedupe": False, "exclude": "x"})
    assert not land_source(unrelated, "gw").read_otherwise

    project = flow_project(tmp_path, change)
    land(project)
    assert "other settings" in caplog.text
    deliver(project, "logs/b", flow_lines(DAY, 1, first=1))
    assert land_source(project, "gw").read_otherwise
    assert not land_source(project, "gw", redo=True).read_otherwise
