"""A landing that is cut into many batches, packs and queries equals one made in one go."""

import logging

import pytest
from sqlalchemy import select

from logpond.catalog.ledger import Tally
from logpond.catalog.schema import contents, deliveries, tallies
from logpond.landing import commit
from logpond.landing.land import land_batch, land_source, share_landing
from logpond.landing.packed import PackedList
from logpond.landing.reports import LandingReport, log_landing
from tests.support import deliver, flow_line, flow_lines, flow_project, rows

DAY, NEXT_DAY = "2024-03-01", "2024-03-02"


def cut_small(monkeypatch):
    for name, value in {
        "landing.new_files.FILES_PER_BATCH": 3,
        "landing.land.FILES_PER_BATCH": 3,
        "landing.commit.FILES_PER_INSERT": 2,
        "landing.packed.RECORDS_PER_PACK": 2,
        "catalog.ledger.VALUES_PER_QUERY": 1,
    }.items():
        monkeypatch.setattr(f"logpond.{name}", value)


def lines(first, count, day=DAY):
    return list(flow_lines(day, count, first))


# Related files are far apart in the order of their names, and so in different batches.
FIRST = {
    "a-month.gz": lines(0, 9),
    "b-short": lines(20, 2),
    "c-original": lines(30, 2, NEXT_DAY),
    "d-empty": b"",
    "e-rejects": [*lines(40, 1), "junk"],
    "f-archive.gz": lines(50, 9),
    **{f"m{n}": lines(100 + n, 1) for n in range(4)},
    "w-more-rejects": [*lines(41, 1), "junk", "more junk"],
    "x-day": lines(3, 3),
    "y-longer": lines(20, 4),
    "z-copy": lines(30, 2, NEXT_DAY),
}
SECOND = {
    "c-original": lines(30, 3, NEXT_DAY),
    **{f"m{n}": lines(200 + n, 1) for n in range(4)},
    "z-inside": lines(53, 3),
}


def history(folder, caplog):
    """What there is to see after each of two landings and a redo."""
    project, seen = flow_project(folder), []
    for files, redo in ((FIRST, False), (SECOND, False), ({}, True)):
        for name, content in files.items():
            deliver(project, f"logs/{name}", content)
        for batch in share_landing(project, "gw")[::2]:
            land_batch(project, *batch)
        report = land_source(project, "gw", redo=redo)
        assert not report.problems
        caplog.clear()
        with caplog.at_level(logging.INFO, "logpond"):
            log_landing(report)
        landed = rows(project, "select subscriber, file_id, line_no from landed.http order by 1")
        assert len({row[0] for row in landed}) == len(landed)
        # Stamps hold modification times, which differ between two projects.
        paths = select(deliveries.c.path, deliveries.c.file_id, deliveries.c.superseded)
        with project.catalog.read() as db:
            ledger = [
                sorted(db.execute(query), key=repr)
                for query in (select(contents), select(tallies), paths)
            ]
        reported = [file.changed(stamp=0) for file in report.files]
        assert report.total("rows_landed") == sum(
            t.rows_landed for f in reported for t in f.tallies
        )
        seen.append((landed, ledger, reported, caplog.messages))
    return seen


def test_small_pieces_give_the_same_rows_ledger_and_report(tmp_path, monkeypatch, caplog):
    in_one_go = history(tmp_path / "whole", caplog)
    cut_small(monkeypatch)
    assert history(tmp_path / "cut", caplog) == in_one_go
    assert [len(landed) for landed, *_ in in_one_go] == [30, 35, 35]


@pytest.mark.parametrize("redo", [False, True])
def test_a_commit_that_fails_after_some_files_changes_nothing(tmp_path, monkeypatch, redo):
    cut_small(monkeypatch)
    project, add_to_ledger = flow_project(tmp_path), commit._add_to_ledger
    deliver(project, "logs/0", lines(0, 1))
    land_source(project, "gw")
    for n in range(1, 7):
        deliver(project, f"logs/{n}", lines(n, 1))

    def fail_at_the_last(db, source, files):
        if files[-1].content.path == "logs/6":
            raise OSError("No space left")
        add_to_ledger(db, source, files)

    with monkeypatch.context() as patch:
        patch.setattr(commit, "_add_to_ledger", fail_at_the_last)
        report = land_source(project, "gw", redo=redo)
    assert (report.files, len(report.problems)) == ([], 1)
    with project.catalog.read() as db:
        assert db.scalars(select(contents.c.path)).all() == ["logs/0"]
    assert rows(project, "select count(*) from landed.http") == [(1,)]
    assert not land_source(project, "gw").problems
    assert rows(project, "select count(*) from landed.http") == [(7,)]


def test_a_packed_list_reads_as_a_list(monkeypatch):
    cut_small(monkeypatch)
    plain = [Tally(dt=DAY, rejected=n) for n in range(7)]
    packed = PackedList(Tally, plain[:3])
    packed.append(plain[3])
    packed += PackedList(Tally, plain[4:])
    assert packed == plain
    assert [packed[n] for n in range(-7, 7)] == plain * 2
    assert packed[1:6:2] == plain[1:6:2]
    with pytest.raises(IndexError):
        packed[7]


def test_a_report_can_be_made_from_a_plain_list_of_files(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/a", lines(0, 3))
    files = list(land_source(project, "gw").files)
    assert LandingReport("gw", files=files).total("records_read") == 3


def test_a_report_gives_its_files_as_a_plain_list(tmp_path):
    project = flow_project(tmp_path)
    for up in (1, 2):
        deliver(project, f"logs/{up}", [flow_line(up=up)])
    report = land_source(project, "gw")
    report.files.sort(key=lambda file: file.content.path, reverse=True)
    assert [file.content.path for file in report.files] == ["logs/2", "logs/1"]
    report.files.pop()
    assert report.total("rows_landed") == 1
