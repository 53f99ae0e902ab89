"""Running commands on a project in this process, as the doctor's findings advise."""

import re
import sqlite3
from contextlib import closing

import yaml
from typer.testing import CliRunner

from logpond.api.doctor import examine
from logpond.api.project import Project
from logpond.catalog.partitions import load_partitions
from logpond.cli.main import app
from tests.maintenance.phone_calls import (
    DAYS,
)


def cli(project, *arguments):
    return CliRunner().invoke(app, ["-C", str(project.root), *arguments], catch_exceptions=False)


def follow(project, found):
    """Run the commands in the findings' remedies, in order."""
    for remedy in dict.fromkeys(finding.remedy for finding in found):
        commands = re.findall("`logpond (.*?)`", remedy)
        assert commands, remedy
        for command in commands:
            assert cli(project, *command.split()).exit_code == 0, command


def file_of(project, table, dt=DAYS[0]):
    with project.catalog.read() as db:
        partition = load_partitions(db)[table, dt]
    return project.root / "warehouse" / partition.path_of(partition.files[0])


def with_settings(project, **more):
    path = project.root / "logpond.yml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | more))
    return project


def states(project):
    return {each.check: each.state for each in examine(project.root) if each.check != "disk"}


def everything_in(project):
    """The catalog's rows, and the name, size and time of every other file."""
    with closing(sqlite3.connect(project.state_dir / "catalog.db")) as db:
        catalog = list(db.iterdump())
    files = files_in(project.root)
    return catalog, {path: files[path] for path in files if ".logpond" not in path.parts}


def files_in(folder):
    return {path: (path.lstat().st_size, path.lstat().st_mtime_ns) for path in folder.rglob("*")}


def saved_catalog(project):
    """A function that puts the catalog back as it is now."""
    project.catalog._engine.dispose()
    content = (file := project.state_dir / "catalog.db").read_bytes()

    def restore():
        for each in project.state_dir.glob("catalog.db*"):
            each.unlink()
        file.write_bytes(content)
        return Project(project.root)

    return restore
