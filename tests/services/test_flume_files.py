"""One real Flume agent writes the same log to HDFS in every way that it can."""

import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import services
from logpond.base.errors import SourceError
from logpond.landing.reading import read_blocks
from logpond.pipeline.run import land
from logpond.storage.source_files import ready_files
from logpond.storage.sources import open_store
from services.java import java_command
from tests.services.hdfs_folders import hdfs_folder
from tests.support import flow_lines, flow_project, rows

pytestmark = pytest.mark.xdist_group("flume files")

# Flume closes a full file only when the next line comes.
*LINES, NEXT_LINE = flow_lines("2024-03-01", 301)
TEXT = "".join(f"{line}\n" for line in LINES).encode()
CODECS = ("gzip", "bzip2", "deflate", "snappy")
SINKS = {
    "text": {"fileType": "DataStream"},
    "sequence": {},
    "sequence-text": {"writeFormat": "Text"},
    **{f"stream-{c}": {"fileType": "CompressedStream", "codeC": c} for c in (*CODECS, "lz4")},
    **{f"blocks-{codec}": {"codeC": codec} for codec in (*CODECS, "lz4")},
}
UNREADABLE = {"stream-lz4": "LZ4", "blocks-lz4": "Lz4Codec"}
RECORDS = [f"records-{codec}" for codec in CODECS]


def agent_settings(log, url):
    """The sink `open` is given no reason to close its file. The others close theirs after LINES."""
    sinks = {name: {"rollCount": len(LINES), **own} for name, own in SINKS.items()}
    sinks["open"] = {"rollCount": 0}
    names = " ".join(sinks)
    yield from (f"sinks = {names}", f"channels = {names}", "sources = log")
    source = {"type": "TAILDIR", "channels": names, "filegroups": "a", "filegroups.a": log}
    for key, value in (source | {"positionFile": log.with_name("positions")}).items():
        yield f"sources.log.{key} = {value}"
    for name, own in sinks.items():
        yield from (f"channels.{name}.type = memory", f"channels.{name}.capacity = 1000")
        yield from (f"sinks.{name}.type = hdfs", f"sinks.{name}.channel = {name}")
        shared = {"path": f"{url}/{name}", "rollInterval": 0, "rollSize": 0, "callTimeout": 120_000}
        for key, value in (shared | own).items():
            yield f"sinks.{name}.hdfs.{key} = {value}"


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "Flume did not deliver"
        time.sleep(0.5)


def text_of(project):
    source = project.source("gw")
    with open_store(project, source) as store:
        (file,) = ready_files(store, source.settings, pytest.fail)
        return b"".join(read_blocks(store, file.path))


@pytest.fixture(scope="module")
def flume(tmp_path_factory):
    local = tmp_path_factory.mktemp("flume")
    (local / "log").write_bytes(TEXT)
    with hdfs_folder() as (client, folder):
        url = f"hdfs://127.0.0.1:8020{folder}"
        settings = "".join(f"logpond.{line}\n" for line in agent_settings(local / "log", url))
        (local / "agent").write_text(settings)
        # Flume compresses a SequenceFile only in blocks, so Hadoop's own writer does the records.
        program = str(Path(__file__).with_name("WriteRecords.java"))
        subprocess.run(java_command("flume", program, str(local / "log"), url, *CODECS), check=True)
        (local / "log").write_bytes(TEXT + f"{NEXT_LINE}\n".encode())

        def files(sink):
            return client.list(sink) if client.status(sink, strict=False) else []

        def holds_the_last_line(sink):
            if not files(sink):
                return False
            with client.read(f"{sink}/{files(sink)[0]}") as file:
                return NEXT_LINE.encode() in file.read()

        with services.flume_agent(local / "agent", instance="files") as agent:
            for sink in SINKS:
                wait_for(lambda sink=sink: any(not n.endswith(".tmp") for n in files(sink)))
            wait_for(lambda: holds_the_last_line("open"))
            agent.kill()
        yield SimpleNamespace(client=client, url=url)


@pytest.mark.parametrize("kind", sorted({*SINKS, *RECORDS} - UNREADABLE.keys()))
def test_each_kind_of_file_gives_back_the_log(flume, tmp_path, kind):
    assert text_of(flow_project(tmp_path, {"path": f"{flume.url}/{kind}"})) == TEXT


@pytest.mark.parametrize("kind", UNREADABLE)
def test_a_codec_that_cannot_be_read_is_named(flume, tmp_path, kind):
    with pytest.raises(SourceError, match=UNREADABLE[kind]):
        text_of(flow_project(tmp_path, {"path": f"{flume.url}/{kind}"}))


def test_all_the_copies_together_land_once(flume, tmp_path):
    project = flow_project(tmp_path, {"path": flume.url, "exclude": ["*-lz4", "open"]})
    (report,) = land(project).landings
    assert report.problems == []
    assert len(report.repeats) == len(SINKS) + len(RECORDS) - len(UNREADABLE) - 1
    assert rows(project, "select count(*), count(distinct subscriber) from landed.http") == [
        (300, 300)
    ]


def test_a_killed_agents_open_file_lands_whole_though_it_is_listed_short(
    flume, tmp_path, monkeypatch
):
    ((name, status),) = flume.client.list("open", status=True)
    assert name.endswith(".tmp")
    assert status["length"] < len(TEXT)
    project = flow_project(tmp_path, {"path": f"{flume.url}/open"})
    assert land(project).landings[0].files == []

    monkeypatch.setattr("logpond.storage.source_files.TMP_WAIT_SECONDS", 0)
    assert land(project).landings[0].problems == []
    assert rows(project, "select count(*) from landed.http") == [(301,)]
