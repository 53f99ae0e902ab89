"""Writes down what a project holds, as whichever Logpond this Python imports reads it.

python contents.py PROJECT OUTPUT
"""

import json
import sys
from pathlib import Path

from typer.testing import CliRunner

import logpond
from logpond.cli.main import app

folder, output = sys.argv[1:]


def printed(*arguments):
    done = CliRunner().invoke(app, ["-C", folder, *arguments], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def rows(sql):
    return json.loads(printed("sql", sql, "--format", "json"))


tables = rows(
    "select table_schema || '.' || table_name as name from information_schema.tables "
    "where table_schema in ('landed', 'marts')"
)
crawled = rows("select min(url) as url from marts.http_enriched where label_source = 'instance'")
found = {
    "package": logpond.__file__,
    "tables": {each["name"]: rows(f"select * from {each['name']}") for each in tables},
    "rules": printed("kb", "export"),
    "history": printed("kb", "history", "--limit", "1000", "--format", "csv"),
    "crawled": json.loads(printed("kb", "explain", crawled[0]["url"], "--json")),
    "tree": json.loads(printed("tree", "--json")),
    "status": json.loads(printed("status", "--json")),
}
Path(output).write_text(json.dumps(found))
