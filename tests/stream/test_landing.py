import pytest

from logpond.catalog.partitions import DataFile, load_partitions
from logpond.landing.kafka import commit
from logpond.landing.kafka.commit import landing
from logpond.landing.kafka.offsets import OffsetsMovedError
from logpond.landing.reports import LandingReport
from logpond.pipeline.status import day_statuses
from logpond.storage.warehouse_files import LocalStorage
from logpond.warehouse.sync import add_partitions
from tests.stream.polls import MARKS, haul_of, land, poll, topic_project
from tests.support import flow_line, flow_lines, rows

DAY = "2024-03-01"
LINES = flow_lines(DAY, 10)


def landed(project):
    return [
        int(phone[3:])
        for (phone,) in rows(project, "select subscriber from landed.http order by 1")
    ]


def test_readers_that_overlap_land_each_record_once(tmp_path):
    project = topic_project(tmp_path)
    for first, end in ((0, 4), (2, 7), (0, 3), (7, 10)):
        land(project, poll(LINES[first:end], first))
    assert landed(project) == list(range(10))
    assert day_statuses(project)[0]["records_read"] == 10
    assert rows(project, "select count(distinct (file_id, line_no)) from landed.http") == [(10,)]


def test_a_landing_never_jumps_over_offsets(tmp_path):
    project = topic_project(tmp_path)
    with pytest.raises(OffsetsMovedError):
        land(project, poll(LINES[1:], 1))
    assert landed(project) == []


def test_an_offset_that_moves_before_the_commit_undoes_all_of_it(tmp_path):
    project = topic_project(tmp_path)
    with pytest.raises(OffsetsMovedError), landing(project, MARKS, LandingReport("gw")) as staging:  # noqa: PT012
        staging.add(haul_of(project, poll(LINES[:5]), poll(LINES[5:], partition=1)))
        with project.catalog.write() as db:
            MARKS.move(db, 1, 0, 2)
    with project.catalog.read() as db:
        assert MARKS.load(db) == {0: 0, 1: 2}
    assert (landed(project), day_statuses(project)) == ([], [])


def test_a_crash_between_the_commit_and_the_moves_loses_nothing(tmp_path, monkeypatch):
    project = topic_project(tmp_path)
    with monkeypatch.context() as crashing:
        crashing.delattr(LocalStorage, "move")
        with pytest.raises(AttributeError):
            land(project, poll(LINES[:5]))
    add_partitions(project)
    land(project, poll(LINES))
    assert landed(project) == list(range(10))
    assert project.storage.names("_staging") == []


def test_a_reject_takes_the_day_of_its_own_partitions_records_or_else_of_its_message(tmp_path):
    project = topic_project(tmp_path)
    other_day = flow_line("2024-03-09 00:00:00")
    land(project, poll([LINES[0], "", "bad 1"]), poll([other_day], partition=1))
    land(project, poll(["bad 2"], first=3))
    assert rows(project, "select line, dt from landed.rejects order by 1") == [
        ("bad 1", DAY),
        ("bad 2", "2024-05-05"),
    ]


def test_small_files_are_merged_as_it_goes(tmp_path, monkeypatch):
    monkeypatch.setattr(commit, "FEWEST_TO_MERGE", 2)
    project, files = topic_project(tmp_path), []

    def count_files():
        with project.catalog.read() as db:
            return len(load_partitions(db)["landed.http", DAY].files)

    for offset, line in enumerate(LINES[:8]):
        land(project, poll([line], offset))
        files.append(count_files())
    assert files == [1, 1, 2, 3, 4, 2, 3, 4]
    # The stream moves on to the next day, and tidies this one.
    land(project, poll([flow_line("2024-03-02 00:00:00", "13700000008")], 8))
    assert count_files() == 3
    assert landed(project) == list(range(9))


def test_a_day_of_landings_needs_few_merges_and_leaves_few_files():
    files, merges, most = [], 0, 0
    for minute in range(24 * 60):
        files.append(DataFile(name=str(minute), layout="x"))
        if small := commit.due_to_merge(files, "x", is_growing=True):
            files = [*files[: -len(small)], DataFile(name="all", layout="x", merged=True)]
            merges += 1
        most = max(most, len(files))
    assert merges == 17
    assert most < 140
