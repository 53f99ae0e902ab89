"""A writer may set room aside at the end of its file, which reads as NULs until it is filled."""

import pytest

from logpond.catalog.schema import marks
from logpond.landing import reading
from logpond.pipeline.run import land
from tests.landing.test_joined_files import landed, text
from tests.support import deliver, flow_project, rows


def padded(data, size=32768):
    return data.ljust(size, b"\0")


@pytest.mark.parametrize("size", [2, 70])
def test_a_file_that_fills_its_room_adds_only_its_new_lines(tmp_path, monkeypatch, size):
    monkeypatch.setattr(reading, "BLOCK_BYTES", 1000)
    project = flow_project(tmp_path)
    deliver(project, "logs/a", padded(b""))
    assert landed(project) == []
    for data, count in [
        (padded(text(0, size)), size),
        (padded(text(0, size + 1)[:-40]), size),
        (padded(text(0, 2 * size), 65536), 2 * size),
        (text(0, 3 * size), 3 * size),
    ]:
        deliver(project, "logs/a", data)
        assert landed(project) == list(range(count))
    assert rows(project, "from landed.rejects") == []


def test_nuls_with_text_after_them_are_part_of_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_BYTES", 1000)
    project = flow_project(tmp_path)
    for count in (0, 2, 4):
        deliver(project, "logs/a", padded(text(0, 2), 5000) + text(2, count))
        assert landed(project) == list(range(2 + count))


@pytest.mark.parametrize(
    ("first", "name", "then", "redo"),
    [
        (text(0, 2), "a", 4, False),
        (text(0, 2), "a.1.gz", 2, False),
        (text(0, 70), "a.1", 80, True),
        (text(0, 3)[:-40], "a", 4, False),
    ],
    ids=["grown", "rotated", "redone", "torn"],
)
def test_a_file_that_the_ledger_knows_with_its_nuls_is_not_new(
    tmp_path, monkeypatch, first, name, then, redo
):
    project = flow_project(tmp_path)
    live = deliver(project, "logs/a", padded(first))
    with monkeypatch.context() as earlier:
        earlier.setattr(reading, "_without_last_nuls", iter, raising=False)
        land(project)
    with project.catalog.write() as db:
        db.execute(marks.delete().where(marks.c.name.contains("padded")))
    live.unlink()
    deliver(project, f"logs/{name}", padded(text(0, then)))
    assert landed(project, redo=redo) == list(range(then))
    assert rows(project, "from landed.rejects") == []
