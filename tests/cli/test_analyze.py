"""The project that `logpond analyze` makes. tests/services/test_analyze.py runs it to the end."""

import gzip

import pytest

from logpond.api.analysis import sources_for
from logpond.base.errors import SourceError
from tests.support import access_line, logpond
from tests.web_lines import Request


@pytest.fixture
def logs(tmp_path):
    (folder := tmp_path / "logs").mkdir()
    (folder / "access.log").write_text(access_line("/new"))
    (folder / "access.log.1.gz").write_bytes(gzip.compress(access_line().encode()))
    (folder / "march.txt").write_text(access_line("/old"))
    (folder / "edge.log").write_text(Request().alb())
    (folder / "error.log").write_text("open() failed 7 times")
    return folder


def test_files_of_one_format_are_one_source_and_others_are_named(logs, tmp_path, caplog):
    root, names = tmp_path / "pond", sorted(file.name for file in logs.iterdir())
    assert sources_for(names, logs, {"host": "a.example"}, root, tmp_path / "report.html") == {
        "web": {"format": "combined", "path": "logs/web", "host": "a.example"},
        "web_2": {"format": "alb", "path": "logs/web_2", "host": "a.example"},
    }
    linked = sorted(link.resolve().name for link in (root / "logs/web").iterdir())
    assert linked == ["access.log", "access.log.1.gz", "march.txt"]
    assert f"No built-in format reads {logs / 'error.log'}" in caplog.text


def test_a_report_or_a_project_among_the_logs_is_left_out_of_them(logs):
    (source,) = sources_for(["."], logs, {}, logs / "pond", logs / "report.html").values()
    assert source["exclude"] == ["edge.log*", "error.log*", "pond", "report.html"]


def test_nothing_to_read_is_an_error(logs, tmp_path):
    for path, said in ("error.log", "No built-in format"), ("missing.log", "missing.log"):
        with pytest.raises(SourceError, match=said):
            sources_for([path], logs, {}, tmp_path / "pond", tmp_path / "report.html")


@pytest.mark.parametrize(
    ("options", "said"),
    [(["-o", "access.log"], "is one of the logs"), (["--timezone", "Mars"], "not a time zone")],
)
def test_wrong_options_leave_nothing_behind(logs, options, said):
    before = {file: file.read_bytes() for file in logs.iterdir()}
    done = logpond(logs, "analyze", "access.log", "--keep", "pond", *options, status=2)
    assert said in done.stderr
    assert {file: file.read_bytes() for file in logs.iterdir()} == before
