import shutil

import pytest

from logpond.api.project import Project
from logpond.pipeline.run import run
from tests.maintenance.phone_calls import (
    call_lines,
    call_project,
)
from tests.support import built_once, deliver


@pytest.fixture
def project(tmp_path_factory, tmp_path):
    """Three published days of five calls, and one reject."""

    def build(folder):
        built = call_project(folder, landing_batch_size=1)
        deliver(built, "logs/1", [*call_lines(1, 5), "torn"])
        assert run(built).ok
        # The last connection to close folds the write-ahead log into the file.
        built.catalog._engine.dispose()

    original = built_once(tmp_path_factory, "three-days-of-calls", build)
    return Project(shutil.copytree(original, tmp_path / "project", symlinks=True))


@pytest.fixture
def messages_stay_with_pytest(monkeypatch):
    monkeypatch.setattr("logpond.cli.main.show_messages", lambda verbose: None)
