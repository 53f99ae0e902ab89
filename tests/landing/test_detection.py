"""`detect`, `init --logs`, and the advice that `preview` gives."""

import json

import pytest
import yaml

from logpond.api.detection import detect_format
from logpond.api.project import Project
from logpond.base.errors import SourceError
from logpond.landing.preview import preview_source
from tests.datasets.reading import read
from tests.datasets.test_web_formats import LOGS, format_of
from tests.landing.test_wrappers import ERROR, WRAP
from tests.stream.polls import parsed, topic_project
from tests.support import REPOSITORY, access_line, flow_line, logpond, sample
from tests.web_lines import HEADERS, Request

USUAL = Request()


def detected(folder, encoding="utf-8", **files):
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding)
    return detect_format(".", folder, encoding)


def log_of(name):
    return [*HEADERS.get(name, []), getattr(USUAL, name)()]


@pytest.mark.parametrize("log", LOGS)
def test_each_web_log_is_named(tmp_path, log):
    best = detected(tmp_path, log=log_of(log)).best()
    assert (best.keys, best.share) == ({"format": format_of(log)}, 1)


@pytest.mark.parametrize(
    ("lines", "keys"),
    [
        ([access_line(more=' "-"')], {"format": "combined"}),
        ([flow_line()], {"format": "operator_flow"}),
        (
            ["7 [main] INFO a.Search  02 Mar 2024 09:10:11,045 - FIND_ORDER-OFFICE"],
            {"format": "search_log4j", "logger": "a.Search"},
        ),
        ([WRAP["cri"](USUAL.caddy())], {"format": "caddy", "wrapper": "cri"}),
        (
            [WRAP["docker"](access_line()), WRAP["docker"](ERROR, "stderr")],
            {"format": "combined", "wrapper": "docker", "stream": "stdout"},
        ),
        (
            [WRAP["syslog"](access_line()), WRAP["syslog"]("session 7 opened", "sshd")],
            {"format": "combined", "wrapper": "syslog", "program": "nginx"},
        ),
    ],
)
def test_the_source_has_all_that_the_log_needs(tmp_path, lines, keys):
    block = yaml.safe_load(detected(tmp_path, log=lines).source_block())
    assert list(block.values()) == [{"path": str(tmp_path), **keys}]


@pytest.mark.parametrize("name", ["apache_combined", "operator_http", "zeek_conn", "zeek_http"])
def test_real_logs_are_named(tmp_path, name):
    found = detect_format(str(sample(f"{name}.log")), tmp_path)
    assert [each.format for each in found.candidates] == [name.removeprefix("apache_")]


def test_the_command_lists_shares_best_first_and_none_for_prose(tmp_path):
    detected(tmp_path, mixed=[*[access_line()] * 2, USUAL.alb(), "torn 7", "", "# a note"])
    assert json.loads(logpond(tmp_path, "detect", "mixed", "--json").stdout) == [
        {"format": "combined", "wrapper": None, "share": 0.5},
        {"format": "alb", "wrapper": None, "share": 0.25},
    ]
    prose = logpond(tmp_path, "detect", REPOSITORY / "docs/architecture.md", "--json", status=1)
    assert json.loads(prose.stdout) == []
    assert "No built-in format reads" in prose.stderr


def test_a_path_with_nothing_to_read_is_an_error(tmp_path):
    with pytest.raises(SourceError, match="no lines in"):
        detected(tmp_path, empty=[])
    with pytest.raises(SourceError, match="missing"):
        detect_format("missing", tmp_path)


def test_init_writes_a_source_that_reads_the_log_and_leaves_the_others_out(tmp_path):
    (logs := tmp_path / "nginx: #1").mkdir()
    files = {"access.log": [access_line()], "error.log.1": [ERROR], "ab12": [ERROR]}
    detected(logs, "utf-16", **files)
    logpond(tmp_path, "init", "pond", "--logs", logs.name, "--encoding", "utf-16")
    project = Project(tmp_path / "pond")
    assert project.source("web").settings.exclude == ("error.log*",)
    assert preview_source(project, "web", 1).counts == {"rows_landed": 1, "rejected": 1}


def test_preview_names_a_better_format_only_when_most_lines_are_rejects(tmp_path):
    (advice,) = read(tmp_path, "combined", log_of("w3c")).advice
    assert advice == "With `format: w3c`, 100% of a sample of 'log' is good."
    (advice,) = read(tmp_path, "combined", [access_line()], {"wrapper": "cri"}).advice
    assert "`format: combined` and no 'wrapper'" in advice
    assert read(tmp_path, "combined", [*[access_line()] * 2, USUAL.alb()]).advice == []
    assert read(tmp_path, "combined", ["junk 1"]).advice == []


def test_preview_says_which_fields_are_ignored(tmp_path):
    assert read(tmp_path, "combined", [access_line(more=' "-"')]).advice == []
    (advice,) = read(tmp_path, "combined", [access_line(more=' "::1" 0.5 "a b"')]).advice
    assert 'ignored, such as `0.5 "a b"`' in advice
    assert "'log_format'" in advice

    fields = {"event_time": "at", "url": "to.url"}
    line = '{"at": "2024-03-01", "to": {"url": "a.cn"}, "tenant": 7}'
    table = ["At,Tenant,to.url", "2024-03-01,7,a.cn"]
    for keys, lines in ({"kind": "json"}, [line]), ({"kind": "delimited", "delimiter": ","}, table):
        (advice,) = read(tmp_path, {"dataset": "http", "fields": fields, **keys}, lines).advice
        assert advice.lower().startswith("these fields are ignored: tenant. ")


@pytest.mark.parametrize("log", sorted(LOGS.keys() - {"w3c"}))
def test_a_topic_takes_every_format_that_needs_no_header(tmp_path, log):
    project = topic_project(tmp_path, {"format": format_of(log)})
    lines = parsed(project, [getattr(USUAL, log)()])
    assert lines.select("outcome", "status", "duration_ms").rows() == [("rows_landed", 200, 125)]
