"""The tests of promises 4, 5 and 6 on Hive, but for the killed server, on Spark."""

import pytest

from tests.services.test_cluster_faults import *  # noqa: F403

del test_a_killed_server_fails_the_run_and_the_next_one_ends_right  # noqa: F821


@pytest.fixture(scope="module")
def engine():
    return "spark"
