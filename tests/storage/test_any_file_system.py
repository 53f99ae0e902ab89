"""An fsspec back end that Logpond knows nothing of, fsspec's `memory`, through the shared code."""

import errno

import pytest
from fsspec.implementations.memory import MemoryFileSystem

from logpond.base.errors import EngineError
from logpond.config import remote
from logpond.config.hive import HiveSettings
from logpond.pipeline.run import land
from logpond.pipeline.selection import awaits_marker
from logpond.storage import session, sources
from logpond.storage.filesystem import FileSystem
from logpond.storage.remote_warehouse import RemoteStorage
from logpond.storage.warehouse_files import LocalStorage, LostMoveError
from tests.support import flow_lines, flow_project, rows

DAY = "2024-03-01"


class Memory(FileSystem, MemoryFileSystem):
    """`faults` has, for a path, the errors that the next looks at it raise."""

    def __init__(self):
        super().__init__()
        self.store, self.pseudo_dirs, self.faults = {}, [""], {}

    def info(self, path, **options):
        self._fail(path)
        return super().info(path, **options)

    def ls(self, path, **options):
        self._fail(path)
        return super().ls(path, **options)

    def _fail(self, path):
        if self.faults.get(path):
            raise self.faults[path].pop()


@pytest.fixture
def memory(monkeypatch):
    """The two changes that a new scheme needs."""
    files = Memory()
    monkeypatch.setattr(remote, "SCHEMES", (*remote.SCHEMES, "memory"))
    monkeypatch.setattr(sources, "_file_system", lambda *_: files)
    monkeypatch.setattr(session, "FIRST_PAUSE_SECONDS", 0)
    return files


def put(memory, path, first, count=1):
    memory.pipe(path, "".join(f"{line}\n" for line in flow_lines(DAY, count, first)).encode())


def project_on(folder, path, **source):
    return flow_project(
        folder, {"path": f"memory://here{path}", "remote": {"quiet": "0s"}, **source}
    )


def problems(project):
    return land(project).landings[0].problems


def phones(project):
    return sorted(int(each[3:]) for (each,) in rows(project, "select subscriber from landed.http"))


def test_a_source_lands_what_its_glob_matches_once_and_sees_its_marker(memory, tmp_path):
    for number, name in enumerate(["a/1.log", "a/2.txt", "b/3.log", "b/4.log.part"]):
        put(memory, f"/logs/{name}", number)
    memory.touch("/logs/20240301/_SUCCESS")
    project = project_on(tmp_path, "/logs/*/*.log*", marker="%Y%m%d/_SUCCESS")
    assert problems(project) == []
    put(memory, "/logs/b/3.log", 2, count=2)
    assert problems(project) == []
    assert phones(project) == [0, 2, 3]
    waits = [awaits_marker(project, project.source("gw"), day) for day in (DAY, "2024-03-02")]
    assert waits == [False, True]


def test_a_source_outlasts_a_dropped_call_and_reports_a_refused_one(memory, tmp_path):
    put(memory, "/logs/flaky/1", 1)
    put(memory, "/logs/locked/2", 2)
    memory.faults = {
        "/logs/flaky": [ConnectionError("reset")] * 3,
        "/logs/locked": [PermissionError("not yours")],
    }
    project = project_on(tmp_path, "/logs")
    (problem,) = problems(project)
    assert "memory://here/logs/locked/ cannot be read: not yours" in problem
    assert phones(project) == [1]

    memory.faults = {"/logs/flaky": [ConnectionError("reset")] * 4}
    assert "cannot be reached: reset" in problems(project)[0]
    assert problems(project) == []
    assert phones(project) == [1, 2]


@pytest.mark.parametrize("ask", ["exists", "isdir", "isfile", "stat", "names", "entries", "walk"])
def test_a_failed_call_is_no_absence(memory, ask):
    put(memory, "/logs/1", 1)
    memory.faults["/logs"] = [OSError(errno.EIO, "Input/output error")]
    with pytest.raises(OSError, match="Input/output"):
        list(getattr(memory, ask)("/logs"))


def in_memory(files, state_dir):
    class MemoryStorage(RemoteStorage):
        _files = files

    settings = HiveSettings(retries=2, retry_delay="0.01s")
    return MemoryStorage(lambda: settings, "memory:///warehouse", state_dir)


@pytest.mark.parametrize("kind", ["disk", "memory"])
def test_a_warehouse_writes_moves_copies_and_deletes(kind, memory, tmp_path):
    storage = LocalStorage(tmp_path / "w") if kind == "disk" else in_memory(memory, tmp_path)
    with storage.writing("_staging/1") as local:
        (local / "day").mkdir()
        (local / "day/a").write_text("A")
        (local / "b").write_text("B")
    for _ in range(2):
        storage.move("_staging/1/day", "_versions/t/1")
        storage.move("_staging/1/b", "_versions/t/1/b")
        storage.delete("_staging/1")
    storage.copy("_versions/t/1/a", "_versions/t/1/c")

    with storage.reading("_versions/t") as local:
        assert {f.name: f.read_text() for f in local.glob("1/*")} == {"a": "A", "b": "B", "c": "A"}
    assert storage.names("_versions/t/1") == ["a", "b", "c"]
    assert (
        storage.names("_staging") == storage.names("no") == storage.names("_versions/t/1/a") == []
    )
    with pytest.raises(LostMoveError):
        storage.move("_staging/1/z", "_versions/t/2/z")
    assert storage.names("_versions/t") == ["1"]


def test_a_warehouse_tries_again_with_longer_pauses_but_not_after_a_refusal(
    memory, tmp_path, caplog
):
    storage = in_memory(memory, tmp_path)
    put(memory, "/warehouse/t/a", 1)
    memory.faults["/warehouse/t"] = [ConnectionError("reset")] * 5
    with pytest.raises(EngineError, match="could not list /warehouse/t: reset"):
        storage.names("t")
    assert [each.rpartition(" in ")[2] for each in caplog.messages] == ["0.01 s.", "0.02 s."]
    assert storage.names("t") == ["a"]

    memory.faults["/warehouse/t/a"] = [PermissionError("not yours")]
    with pytest.raises(EngineError, match="could not move /warehouse/t/a: not yours"):
        storage.move("t/a", "u/a")


def test_a_disk_never_moves_a_folder_into_one_that_is_there(tmp_path):
    storage = LocalStorage(tmp_path / "w")
    for folder in ("_staging/1", "_staging/2"):
        with storage.writing(folder) as local:
            (local / "a").touch()
    storage.move("_staging/1", "_versions/t")
    with pytest.raises(OSError, match="not empty"):
        storage.move("_staging/2", "_versions/t")
    assert storage.names("_versions/t") == storage.names("_staging/2") == ["a"]


def test_a_broken_link_in_a_warehouse_is_not_empty_but_can_be_deleted(tmp_path):
    (tmp_path / "landed").symlink_to("not-mounted")
    storage = LocalStorage(tmp_path)
    with pytest.raises(OSError, match="leads nowhere"):
        storage.names("landed")
    storage.delete("landed")
    assert storage.names("") == []
