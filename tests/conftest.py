import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from logpond.api.project import Project
from tests.support import built_once, logpond

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")
# Airflow, dbt and Great Expectations leave millions of objects for each collection to go through.
gc.set_threshold(50_000, 20, 100)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share fixtures, so they go to one worker unless they name another group."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}-{item.path.stem}"))


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo project, run once for all tests. Only read from it."""

    def run_demo(folder):
        done = logpond(folder.parent, "demo", folder, env=os.environ)
        folder.with_suffix(".out").write_text(done.stdout)

    return Project(built_once(tmp_path_factory, "demo", run_demo))


@pytest.fixture
def demo_copy(demo, tmp_path):
    """A copy of the demo project to change."""
    return Project(shutil.copytree(demo.root, tmp_path / "demo", symlinks=True))


@pytest.fixture
def temporary(tmp_path):
    (tmp_path / "temporary").mkdir()
    return tmp_path / "temporary"
