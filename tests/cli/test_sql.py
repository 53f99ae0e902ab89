"""`logpond sql` and `logpond connect`, as they are typed."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
from contextlib import contextmanager

import pytest
from prompt_toolkit.document import Document

from logpond.cli.shell import Names
from logpond.pipeline.run import land
from tests.support import command, deliver, flow_lines, flow_project

SAVED = """-- How many; and where?
create temporary view v as select * from landed.http;

/* It's two lines. */
select count(*) as n, '张
三' as name from v;
-- The end
"""
ANSWER = 'n,name\n2,"张\n三"\n'


@pytest.fixture
def project(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/a", flow_lines("2024-03-01", 2))
    land(project)
    return project


def sql(project, *arguments, given=b"", status=0):
    done = subprocess.run(
        command(project.root, "sql", *arguments), input=given, capture_output=True
    )
    assert done.returncode == status, done.stderr.decode()
    return (done.stderr if status else done.stdout).decode()


def test_a_query_comes_from_a_file_or_a_pipe(project):
    windows = SAVED.replace("\n", "\r\n").encode("utf-8-sig")
    file = deliver(project, "query.sql", windows)
    assert sql(project, "-f", file, "--format", "csv") == ANSWER
    assert sql(project, "--format", "csv", given=windows) == ANSWER
    wide = SAVED.encode("utf-16")
    assert sql(project, "-", "--format", "csv", "--encoding", "utf-16", given=wide) == ANSWER


def test_a_pipe_shows_each_result_and_an_argument_the_last(project):
    text = "-- a=b\nselect 11 as a; set threads = 1; select 22 as b"
    assert re.findall(r"\w+", sql(project, given=text.encode())) == ["a", "11", "b", "22"]
    assert re.findall(r"\w+", sql(project, "--format", "table", text)) == ["b", "22"]


@pytest.mark.parametrize(
    ("arguments", "given", "message"),
    [
        (["--json"], b"", "No such option: --json"),
        (["-f", "missing.sql"], b"", "missing.sql cannot be read"),
        (["select 1", "-f", "-"], b"", "not both"),
        (["-"], "select 1".encode("utf-16"), "--encoding"),
        (["create view marts.v as select 1"], b"", "would not last"),
    ],
)
def test_mistakes_are_explained(tmp_path, arguments, given, message):
    assert message in sql(flow_project(tmp_path), *arguments, given=given, status=2)


@contextmanager
def shell(project):
    """A function that types keys on a real terminal, and waits for a text to be shown."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 200))
    # The terminal becomes the command's own, so that Ctrl-C is a signal.
    script = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
    process = subprocess.Popen(
        [sys.executable, "-c", script, *command(project.root, "sql")],
        stdin=theirs,
        env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"},
    )

    def press(keys, *expected):
        os.write(ours, keys.encode())
        shown = b""
        for text in map(str.encode, expected):
            while text not in shown:
                assert select.select([ours], [], [], 60)[0], f"no {text} in {shown}"
                shown += os.read(ours, 4096)
            shown = shown.partition(text)[2]

    try:
        press("", "duckdb>")
        yield press
        assert process.wait(60) == 0
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def test_the_shell_keeps_its_session_completes_names_and_remembers(project):
    with shell(project) as press:
        press("create temp view v as\rfrom landed.ht\t", "tp")
        press(";\r", "Count", "duckdb>")
        press("select nope;\r", "The query failed", "duckdb>")
        press("create view marts.v as select 1;\r", "would not last", "duckdb>")
        press("dropped\x03", "duckdb>")
        deliver(project, "logs/b", flow_lines("2024-03-02", 3))
        land(project)
        press("select 1111 * sum(up_by\t", "tes")
        press(") from v;\r", "5555", "duckdb>")
        press("select 6 * 7; select sum(hash(range)) from range(1e14::bigint);\r", " 42")
        press("\x03", "Cancelled", "duckdb>")
        press("select 1111 * 7;\r", "7777", "duckdb>")
        press("\x04")
    assert (project.root / ".logpond/sql_history").stat().st_mode & 0o777 == 0o600
    with shell(project) as press:
        press("\x1b[A", "1111")
        press("\r", "7777", "duckdb>")
        press("exit\r")


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("from marts.url_traffic_m|", ["marts.url_traffic_monthly"]),
        ("from rejects|", ["landed.rejects"]),
        ("select r.rea| from landed.rejects r", ["reason"]),
        ("select traffic_| from marts.url_traffic_monthly", ["traffic_month", "traffic_rank"]),
        ("select 1 from landed.dns GROUP|", ["group by", "grouping sets"]),
    ],
)
def test_what_the_shell_offers(tmp_path, text, offered):
    document = Document(text.replace("|", ""), text.index("|"))
    found = Names(flow_project(tmp_path)).get_completions(document, None)
    assert [each.text for each in found] == offered
