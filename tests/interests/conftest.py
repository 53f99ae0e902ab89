import json
import logging
import shutil

import polars as pl
import pytest

from logpond.api.project import Project
from logpond.cli.main import main
from logpond.interests.training import train_tree
from logpond.interests.tree import from_json, predict
from logpond.interests.versions import load_tree
from logpond.pipeline.run import run
from tests.interests import town
from tests.support import built_once


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The town's days, all but the first built again once there was a tree. Only read from it."""

    def build(folder):
        project = town.write_project(folder)
        assert run(project).ok
        train_tree(project)
        assert run(project, town.DAYS[1:]).ok

    return Project(built_once(tmp_path_factory, "town", build))


@pytest.fixture(scope="session")
def visits(built):
    """Each profiled request, with its category and basis. NumPy predicts, not SQL."""
    fates = list(town.fates())
    labelled = [request for request, fate in fates if fate == "labelled_visits"]
    unlabelled = [r for r, fate in fates if fate == "unlabelled_visits" and r.dt != town.DAYS[0]]
    contexts = pl.DataFrame([town.context(request) for request in unlabelled])
    with built.catalog.read() as db:
        tree = from_json(load_tree(db, 1).document)
    guesses = predict(tree, contexts.fill_null("unknown").with_columns(pl.col("age").fill_null(-1)))
    return [
        *((request, town.LABELS[request.host], "observed") for request in labelled),
        *((r, guess, "predicted") for r, guess in zip(unlabelled, guesses, strict=True)),
    ]


@pytest.fixture
def changed(built, tmp_path):
    """Makes a copy of that project, with other `interests` settings."""

    def copy(**interests):
        shutil.copytree(built.root, tmp_path / "town", symlinks=True, dirs_exist_ok=True)
        return town.write_settings(tmp_path / "town", **interests)

    return copy


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process, and gives its output: parsed, if JSON was asked for."""
    # The command takes the logger over, and later tests need it back.
    logger = logging.getLogger("logpond")
    for name in ("handlers", "propagate"):
        monkeypatch.setattr(logger, name, getattr(logger, name))

    def call(folder, *arguments, status=0):
        with pytest.raises(SystemExit) as stopped:
            main(["-C", str(folder), *map(str, arguments)])
        out, err = capsys.readouterr()
        assert stopped.value.code == status, out + err
        if status:
            return " ".join(err.split())
        return json.loads(out) if {"--json", "json"} & set(arguments) else out

    level = logger.level
    yield call
    logger.setLevel(level)
