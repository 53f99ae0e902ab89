"""Files that are joined into an archive count once, whichever of them comes first."""

import gzip
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from logpond.catalog.schema import contents
from logpond.landing.land import land_batch, share_landing
from logpond.pipeline.run import land
from logpond.pipeline.status import day_statuses
from tests.support import deliver, flow_lines, flow_project, make_project, rows

DAY = "2024-03-01"


def text(first, count, day=DAY):
    return "".join(f"{line}\n" for line in flow_lines(day, count, first)).encode()


def landed(project, **options):
    """The subscribers in the warehouse after a landing, which the ledger must agree with."""
    assert land(project, **options).ok
    found = sorted(int(each[3:]) for (each,) in rows(project, "select subscriber from landed.http"))
    statuses = day_statuses(project)
    assert len(found) == sum(day["rows_landed"] for day in statuses)
    assert sum(day["rejected"] for day in statuses) == len(rows(project, "from landed.rejects"))
    return found


def forget_first_records(project):
    """Make the ledger what it was before it kept them."""
    with project.catalog.write() as db:
        for file_id, ending in db.execute(select(contents.c.file_id, contents.c.ending)).all():
            old = {key: ending[key] for key in ("unsettled_from", "unsettled", "anchor")}
            db.execute(contents.update().filter_by(file_id=file_id).values(ending=old))


@pytest.mark.parametrize(
    ("order", "size"), list(zip(permutations(range(3)), [2, 100] * 3, strict=True))
)
def test_an_archive_adds_only_the_part_that_is_new(tmp_path, order, size):
    project, parts = flow_project(tmp_path), [text(n * size, size) for n in range(3)]
    days = [deliver(project, f"logs/{n}", parts[n]) for n in range(2)]
    land(project)
    if order[0] % 2 == 0:
        forget_first_records(project)
    for day in days:
        day.unlink()
    deliver(project, "logs/month", b"".join(gzip.compress(parts[n]) for n in order))
    assert landed(project) == list(range(3 * size))
    line_no = f"select line_no from landed.http where subscriber = '137{2 * size:08d}'"
    assert rows(project, line_no) == [(order.index(2) * size + 1,)]

    project = flow_project(tmp_path, {"region": "new"})
    assert landed(project, redo=True) == list(range(3 * size))
    assert rows(project, "select distinct region from landed.http") == [("new",)]
    deliver(project, "logs/back", parts[1])
    assert landed(project) == list(range(3 * size))


@pytest.mark.parametrize("size", [1, 100])
def test_an_archive_that_gains_each_day_adds_nothing(tmp_path, size):
    project, archive = flow_project(tmp_path), b""
    for n in range(4):
        day = text(n * size, size, f"2024-03-0{n + 1}")
        deliver(project, f"logs/{n}", day)
        if n % 2:
            land(project)
        deliver(project, "logs/month", archive := archive + day)
        assert landed(project) == list(range((n + 1) * size))
    (tmp_path / "logs/month").unlink()
    project = flow_project(tmp_path, {"region": "new"})
    assert land(project, redo=True).landings[0].kept == []
    assert rows(project, "select region from landed.http") == [("new",)] * 4 * size


@pytest.mark.parametrize("name", ["month.gz", "month"])
def test_days_that_come_after_their_archive_add_nothing(tmp_path, name):
    project = flow_project(tmp_path)
    days = [text(n * 50, 50, DAY if name.endswith("gz") else f"2024-03-0{n + 1}") for n in range(3)]
    archive = deliver(project, f"logs/{name}", b"".join(days))
    land(project)
    for n in (0, 2, 1):
        deliver(project, f"logs/{n}", days[n])
        assert landed(project) == list(range(150))
    archive.unlink()
    assert landed(project, redo=True) == list(range(150))


@pytest.mark.parametrize("between", [b"", b"\n", b"\r\n\n"])
def test_files_with_no_last_newline_are_found_however_they_are_joined(tmp_path, between):
    project, parts = flow_project(tmp_path), [text(2 * n, 2).rstrip() for n in range(3)]
    for n, part in enumerate(parts):
        deliver(project, f"logs/{n}", part)
    land(project)
    for count in (2, 3):
        deliver(project, "logs/month", between.join(parts[:count]))
        assert landed(project) == list(range(6))
    assert [(day["dt"], day["rejected"]) for day in day_statuses(project)] == [(DAY, 0)]


def test_a_file_that_was_landed_half_written_is_completed_by_its_archive(tmp_path):
    project = flow_project(tmp_path)
    live = deliver(project, "logs/live", text(2, 4)[:-100])
    land(project)
    live.unlink()
    deliver(project, "logs/month.gz", text(0, 8))
    assert landed(project) == list(range(8))
    assert rows(project, "from landed.rejects") == []


def test_a_day_that_was_landed_in_part_adds_nothing_after_its_archive(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/live", text(4, 4))
    land(project)
    deliver(project, "logs/month.gz", text(0, 12))
    land(project)
    deliver(project, "logs/live", text(4, 8))
    assert landed(project) == list(range(12))
    deliver(project, "logs/live", text(4, 9))
    assert landed(project) == list(range(13))


@pytest.mark.parametrize("padding", [300, 20_000])
def test_files_that_end_in_nuls_are_found_in_their_archive(tmp_path, monkeypatch, padding):
    monkeypatch.setattr("logpond.landing.reading.BLOCK_BYTES", 5000)
    project, parts = flow_project(tmp_path), [text(2 * n, 2) + bytes(padding) for n in range(3)]
    for n in range(2):
        deliver(project, f"logs/{n}", parts[n])
    land(project)
    deliver(project, "logs/month.gz", b"".join(parts))
    assert landed(project) == list(range(6))


def test_lines_that_merely_repeat_still_count(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/one", text(0, 1))
    deliver(project, "logs/live", text(5, 2))
    land(project)
    deliver(project, "logs/other", text(1, 1) + text(0, 1) + text(2, 1))
    deliver(project, "logs/live", text(5, 2) * 2)
    deliver(project, "logs/another", text(6, 1))
    assert landed(project) == [0, 0, 1, 2, 5, 5, 6, 6, 6]


def test_lines_with_no_time_count_on_each_day_that_has_them(tmp_path):
    words = {"dataset": "word", "kind": "delimited", "delimiter": ",", "dated_by": "folder"}
    project = make_project(
        tmp_path,
        datasets={"word": {"columns": {"name": "string", "uses": "int"}}},
        formats={"words": words | {"field_count": 2, "fields": {"name": 0, "uses": 1}}},
        sources={"list": {"format": "words", "path": "logs"}},
    )
    deliver(project, "logs/2024-03-01/a", ["a,1", "b,2"])
    deliver(project, "logs/2024-03-02/a", ["c,3", "a,1", "b,2"])
    for redo in (False, True):
        land(project, redo=redo)
        assert rows(project, "select count(*) from landed.word") == [(5,)]


def test_a_new_part_is_read_under_the_header_of_a_landed_one(tmp_path):
    project = make_project(tmp_path, sources={"switch": {"format": "call_record", "path": "logs"}})
    calls = [f"{n},{DAY} 12:00:00,13700000001,13800000002" for n in range(5)]
    days = [["seconds,start,caller,callee", *calls[n : n + 2]] for n in (0, 2)]
    for n, day in enumerate(days):
        deliver(project, f"logs/{n}", day)
    land(project)
    deliver(project, "logs/month", [*days[1], *days[0], calls[4]])
    land(project)
    assert rows(project, "select duration_s from landed.call order by 1") == [
        (n,) for n in range(5)
    ]


def test_an_archive_is_noticed_when_workers_share_the_landing(tmp_path):
    project = flow_project(tmp_path, landing_batch_size=1)
    deliver(project, "logs/day", text(100, 100))
    deliver(project, "logs/month.gz", text(0, 300))
    for batch in share_landing(project, "gw"):
        land_batch(project, *batch)
    assert landed(project) == list(range(300))


@settings(max_examples=8)
@given(st.lists(st.sampled_from([2, 3, 70]), min_size=2, max_size=4), st.data())
def test_days_and_their_archive_in_any_order_count_once(tmp_path_factory, sizes, data):
    project = flow_project(tmp_path_factory.mktemp("joined"))
    days = [text(sum(sizes[:n]), size) for n, size in enumerate(sizes)]
    files = {f"{n}": day for n, day in enumerate(days) if data.draw(st.booleans())}
    files["month.gz"] = b"".join(data.draw(st.permutations(days)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("logpond.landing.reading.BLOCK_BYTES", data.draw(st.integers(50, 5000)))
        for name in data.draw(st.permutations(list(files))):
            deliver(project, f"logs/{name}", files[name])
            if data.draw(st.booleans()):
                land(project, redo=data.draw(st.booleans()))
        assert landed(project) == list(range(sum(sizes)))
        assert landed(project, redo=True) == list(range(sum(sizes)))
