"""Nothing counts twice: a file is known by its content."""

import gzip
import os
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from logpond.api.project import Project
from logpond.landing.land import land_batch, land_source, share_landing
from logpond.pipeline.run import land
from logpond.pipeline.status import day_statuses
from tests.support import deliver, flow_line, flow_lines, flow_project, make_project, rows

DAY = "2024-03-01"
# Few enough lines to be identified at a glance, and too many.
SIZES = pytest.mark.parametrize("size", [3, 200])


def subscribers(project):
    found = rows(project, "select subscriber from landed.http order by 1")
    assert len(found) == sum(day["rows_landed"] for day in day_statuses(project))
    return [int(subscriber[3:]) for (subscriber,) in found]


@SIZES
def test_a_file_delivered_again_adds_nothing_and_is_reported(tmp_path, size):
    project = flow_project(tmp_path)
    first = deliver(project, "logs/a.log", flow_lines(DAY, size))
    deliver(project, "logs/b.log", flow_lines(DAY, size))
    assert [r.delivery.path for r in land_source(project, "gw").repeats] == ["logs/b.log"]

    first.rename(tmp_path / "logs/a.log.1")
    deliver(project, "logs/other/c.gz", flow_lines(DAY, size))
    report = land_source(project, "gw")
    assert [(r.delivery.path, r.original) for r in report.repeats] == [
        ("logs/a.log.1", "logs/a.log"),
        ("logs/other/c.gz", "logs/a.log"),
    ]
    assert not report.days
    assert not land_source(project, "gw").repeats
    assert subscribers(project) == list(range(size))


@SIZES
def test_a_file_that_grew_and_was_rotated_adds_only_its_new_lines(tmp_path, size):
    project = flow_project(tmp_path)
    live = deliver(project, "logs/access.log", flow_lines(DAY, size))
    land(project)
    before = live.read_bytes()
    deliver(project, "logs/access.log.1.gz", flow_lines(DAY, size + 100))
    deliver(project, "logs/access.log", flow_lines(DAY, 5, first=size + 100))
    land(project)
    deliver(project, "logs/from-a-backup", before)
    land(project)
    assert subscribers(project) == list(range(size + 105))
    last = f"select line_no from landed.http where subscriber = '137{size + 99:08d}'"
    assert rows(project, last) == [(size + 100,)]


@SIZES
def test_snapshots_of_one_file_delivered_together_count_once(tmp_path, size):
    project = flow_project(tmp_path)
    for name, length in [("a", 3 * size), ("b", size), ("c.gz", 2 * size), ("d", 3 * size)]:
        deliver(project, f"logs/{name}", flow_lines(DAY, length))
    land(project)
    assert subscribers(project) == list(range(3 * size))


@SIZES
def test_a_shortened_or_edited_copy_is_a_new_file(tmp_path, size):
    project = flow_project(tmp_path)
    lines = flow_lines(DAY, size)
    deliver(project, "logs/a", lines)
    land(project)
    deliver(project, "logs/edited", [*lines[:-2], flow_line(up=9), lines[-1]])
    assert land_source(project, "gw").total("rows_landed") == size
    deliver(project, "logs/shortened", lines[:-1])
    assert land_source(project, "gw").total("rows_landed") == size - 1


def test_two_sources_may_hold_the_same_file(tmp_path):
    source = {"format": "operator_flow", "path": "logs"}
    project = make_project(tmp_path, sources={"a": source, "b": source})
    deliver(project, "logs/x", flow_lines(DAY, 1))
    land(project)
    assert rows(project, "select source from landed.http order by 1") == [("a",), ("b",)]


def test_a_torn_line_that_looked_whole_is_taken_back(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/other", flow_lines(DAY, 1, first=7))
    land(project)
    deliver(project, "logs/a", flow_line()[:-1])
    land(project)
    assert rows(project, "select status from landed.http order by 1") == [(20,), (200,)]
    deliver(project, "logs/a", [flow_line()])
    land(project)
    assert rows(project, "select status from landed.http") == [(200,), (200,)]


def test_a_truncated_gzip_lands_nothing_until_it_is_whole(tmp_path, monkeypatch):
    # Small chunks, so that its first rows are written before the damage is found.
    monkeypatch.setattr("logpond.parsing.chunks.CHUNK_LINES", 50)
    monkeypatch.setattr("logpond.landing.reading.BLOCK_BYTES", 4096)
    project = flow_project(tmp_path)
    random = Random(1)
    lines = [flow_line(phone=f"137{n:08d}", up=random.randrange(10**9)) for n in range(1, 2001)]
    packed = gzip.compress("".join(f"{line}\n" for line in lines).encode())
    deliver(project, "logs/a", flow_lines(DAY, 1))
    deliver(project, "logs/b", packed[: len(packed) // 2])

    (problem,) = land_source(project, "gw").problems
    assert problem.startswith("logs/b, line ")
    assert 800 < int(problem.split()[2].rstrip(":")) < 1100
    assert "Deliver it again" in problem
    assert subscribers(project) == [0]

    deliver(project, "logs/b", packed)
    assert land(project).ok
    assert subscribers(project) == list(range(2001))


def test_bad_sources_and_files_do_not_stop_the_others(tmp_path):
    paths = {"gone": "missing", "gw": "logs"}
    sources = {name: {"format": "operator_flow", "path": path} for name, path in paths.items()}
    project = make_project(tmp_path, sources=sources)
    deliver(project, "logs/good", flow_lines(DAY, 1))
    deliver(project, "logs/packed", b"\xfd7zXZ\x00 and so on")
    (tmp_path / "logs/dangling").symlink_to("nowhere")
    deliver(project, "logs/secret", flow_lines(DAY, 1)).chmod(0)

    gone, gw = land(project).landings
    assert "missing does not exist" in gone.problems[0]
    unreadable = ["logs/dangling", "logs/packed", *(["logs/secret"] if os.geteuid() else [])]
    assert sorted(problem.split()[0] for problem in gw.problems) == unreadable
    assert subscribers(project) == [0]


def test_a_file_replaced_after_planning_is_not_mistaken_for_the_old_one(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/access.log", flow_lines(DAY, 200))
    share_landing(project, "gw")
    (tmp_path / "logs/access.log").rename(tmp_path / "logs/access.log.1")
    deliver(project, "logs/access.log", flow_lines(DAY, 200, first=200))
    assert land(project).ok
    assert subscribers(project) == list(range(400))


def test_workers_share_a_landing_and_none_counts_until_it_commits(tmp_path):
    project = flow_project(tmp_path, landing_batch_size=1)
    for number in range(4):
        deliver(project, f"logs/{number}", flow_lines(DAY, 1, first=number))
    batches = share_landing(project, "gw")
    assert len(batches) == 4
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda batch: land_batch(Project(tmp_path), *batch), batches[:3] * 2))
        assert subscribers(project) == []
        list(pool.map(lambda _: land(Project(tmp_path)), range(3)))
    land_batch(project, *batches[3])
    assert subscribers(project) == [0, 1, 2, 3]


def test_redo_replaces_what_it_can_read_and_lists_the_rest(tmp_path):
    project = flow_project(tmp_path, {"region": "old"})
    for number, name in enumerate(["kept", "gone", "unwanted"]):
        deliver(project, f"logs/{name}", flow_lines(DAY, 1, first=10 * number))
    land(project)
    deliver(project, "logs/kept", flow_lines(DAY, 2))
    land(project)
    (tmp_path / "logs/gone").unlink()

    project = flow_project(tmp_path, {"region": "new", "exclude": "unwanted"})
    assert land_source(project, "gw", redo=True).kept == ["logs/gone"]
    assert subscribers(project) == [0, 1, 10]
    regions = rows(project, "select region from landed.http order by subscriber")
    assert regions == [("new",), ("new",), ("old",)]
    assert not land_source(project, "gw").files


def test_redo_after_a_wrong_format_leaves_no_trace_of_it(tmp_path):
    project = flow_project(tmp_path, {"format": "combined"})
    deliver(project, "logs/a", flow_lines(DAY, 3))
    assert land_source(project, "gw").total("rejected") == 3

    project = flow_project(tmp_path)
    land(project, redo=True)
    assert rows(project, "select dt from marts.day_status") == [(DAY,)]
    assert rows(project, "from landed.rejects") == []
    assert subscribers(project) == [0, 1, 2]
