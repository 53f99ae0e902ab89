"""Commands in a locale whose encoding is ASCII."""

import os
import subprocess

import pytest

from logpond.catalog.rules import Rule
from logpond.knowledge.rule_base import save_rules
from tests.support import command, make_project

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.mark.parametrize("arguments", ["export", "history", "explain a.cn --json"])
def test_output_is_utf_8(tmp_path, arguments):
    save_rules(make_project(tmp_path).catalog, [Rule("a.cn", "新闻")])
    done = subprocess.run(
        command(tmp_path, "kb", *arguments.split()), env=os.environ | ASCII, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert "新闻" in done.stdout.decode()
