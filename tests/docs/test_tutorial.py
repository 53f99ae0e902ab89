"""The tutorial, followed as a reader follows it: its files are saved and its commands are run.

A code block that opens with a file's name in a comment is that file. A `sh` block is run, and a
`text` block is the output of the block before it, in which `...` stands for any lines.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path

import pytest

from tests.support import REPOSITORY

PAGE = (REPOSITORY / "docs/tutorial.md").read_text(encoding="utf-8")
IN_A_SHELL, IN_AIRFLOW = re.split(r"(?m)^## \d+\. Schedule it in Airflow$", PAGE)
BLOCK = re.compile(r"(?ms)^```(\w+)\n(.*?)^```$")
FILE_NAME = re.compile(r"(?:#|--) (\S+\.\w+)\n")
# These need a package index, or a web server's own logs.
NOT_RUN = ("pip install", "/var/log/nginx")
REQUEST = re.compile(r'\[(\S+?):.*\] "GET (\S+) \S+" (\d+) (\d+)')

pytestmark = pytest.mark.xdist_group("tutorial")


class Reader:
    def __init__(self, folder):
        self.folder, self._last_folder = folder, folder / "pwd"
        self.printed = []

    def run(self, script):
        """Returns the exit status. The next script starts in the folder where this one ends."""
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["bash", "-ec", f"trap 'pwd > \"$0\"' EXIT\n{script}", self._last_folder],
            cwd=self.folder,
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.folder = Path(self._last_folder.read_text().strip())
        self.printed.append(done.stdout)
        return done.returncode

    def rows(self, *header):
        """The rows of the last table that was printed under these column names."""
        for output in reversed(self.printed):
            lines = [tuple(line.split()) for line in output.splitlines()]
            if header in lines:
                return lines[lines.index(header) + 2 :]
        raise AssertionError(f"no table has the columns {header}")

    def requests(self, files):
        """Day, page, status and bytes, read from the logs without Logpond."""
        text = "".join(file.read_text() for file in self.folder.glob(f"logs/web/{files}"))
        return [
            (f"{datetime.strptime(day, '%d/%b/%Y'):%Y-%m-%d}", page, int(status), int(size))
            for day, page, status, size in REQUEST.findall(text)
        ]


def shows(shown, printed):
    """Apart from the width of columns, and spaces at the ends of lines."""

    def lines(text):
        return [re.sub("─+", "─", " ".join(line.split())) for line in text.strip().splitlines()]

    parts = (r"(?:.*\n)*?" if line == "..." else re.escape(line) + r"\n" for line in lines(shown))
    return re.fullmatch("".join(parts), "\n".join(lines(printed)) + "\n")


def error_rates(requests):
    totals = Counter(day for day, *_ in requests)
    errors = Counter(day for day, _, status, _ in requests if status >= 500)
    return [
        (day, str(total), str(errors[day]), f"{100 * errors[day] / total:.1f}")
        for day, total in sorted(totals.items())
    ]


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    """One who has come as far as Airflow, and has seen each output that the page shows."""
    reader = Reader(tmp_path_factory.mktemp("tutorial"))
    for language, text in BLOCK.findall(IN_A_SHELL):
        if language == "text":
            assert shows(text, reader.printed[-1]), f"{text}\nbut it printed\n{reader.printed[-1]}"
        elif language != "sh":
            (reader.folder / FILE_NAME.match(text)[1]).write_text(text, encoding="utf-8")
        elif not any(words in text for words in NOT_RUN):
            assert reader.run(text) == int("staging.log" in text), text + reader.printed[-1]
    return reader


def test_the_ranking_is_that_of_the_sample(reader):
    hits, sizes = Counter(), Counter()
    for day, page, _, size in reader.requests("access-[12].log"):
        hits[day, page] += 1
        sizes[day, page] += size
    expected = [
        (day, f"http://example.com{page}", str(hits[day, page]), str(sizes[day, page]))
        for dt in ("2024-03-01", "2024-03-02")
        for day, page in [key for key, _ in sizes.most_common() if key[0] == dt][:2]
    ]
    assert reader.rows("dt", "url", "requests", "total_bytes") == expected


def test_the_mart_has_the_error_rates_of_the_sample(reader):
    expected = error_rates(reader.requests("access-[12].log"))
    assert reader.rows("dt", "requests", "errors", "error_percent") == expected


def test_the_check_sees_the_staging_log_and_analysts_do_not(reader):
    _, requests, errors, _ = error_rates(reader.requests("*"))[1]
    assert f"requests {requests}, errors {errors}." in "".join(reader.printed)
    good = error_rates(reader.requests("access-[123].log"))
    states = ("published", "failed", "published")
    expected = [(*row[:3], state) for row, state in zip(good, states, strict=True)]
    assert reader.rows("dt", "requests", "errors", "state") == expected


def test_the_rows_shown_after_airflow_are_those_of_the_sample(reader):
    blocks = BLOCK.findall(IN_AIRFLOW)
    (delivery,) = (text for _, text in blocks if "sample.py" in text)
    (shown,) = (text for language, text in blocks if language == "text")
    assert reader.run(delivery) == 0
    rows = [tuple(line.split()) for line in shown.splitlines()[2:]]
    assert rows == error_rates(reader.requests("access-*.log"))


def test_the_steps_in_airflow_are_those_that_the_service_tests_take():
    """Those start a real `logpond airflow standalone`, and press its buttons in a browser."""
    files = ("airflow_server.py", "airflow_ui.py", "test_airflow.py")
    tested = "".join((REPOSITORY / "tests/services" / name).read_text() for name in files)

    (command,) = re.findall(r"(?m)^logpond (airflow .*)$", IN_AIRFLOW)
    assert ", ".join(f'"{word}"' for word in command.split()) in tested
    (passwords,) = re.findall(r"(?m)^cat \.logpond/(\S+)$", IN_AIRFLOW)
    assert f'state_dir / "{passwords}"' in tested

    dags = set(re.findall(r"`(logpond_\w+)`", IN_AIRFLOW))
    assert dags == {"logpond_catch_up", "logpond_daily"}
    buttons = {" ".join(name.split()) for name in re.findall(r"\*\*([^*]+)\*\*", IN_AIRFLOW)}
    assert {"Sign in", "Trigger", "Withdraw the file"} <= buttons
    # A button that stands beside a file has the file's name in its own.
    assert [name for name in dags | buttons if not re.search(f'"{name}("| {{)', tested)] == []
