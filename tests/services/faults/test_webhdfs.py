"""Whichever request to real HDFS fails, the next clean run leaves the tables right."""

from functools import partial
from unittest.mock import patch

import pytest

from logpond.config.hive import HiveSettings
from logpond.landing.land import land_source
from logpond.pipeline.run import land
from tests.maintenance.phone_calls import call_lines, call_project
from tests.services.cluster import hdfs, leftovers, own_place
from tests.services.faults.embedded import EmbeddedOnServer
from tests.services.faults.injection import Injector, noted, ways_to_try
from tests.services.faults.proxy import ANSWERS, TORN, webhdfs_proxy
from tests.services.faults.steps import (
    DAY,
    EACH_STEP,
    STEPS,
    assert_right,
    copy_of,
    ready_projects,
)
from tests.services.hdfs_folders import hdfs_folder
from tests.services.needs import need_module
from tests.support import deliver, rows

TRIED_AGAIN = ("502", "503", "504", TORN)
REFUSALS = [way for way in ANSWERS if way not in TRIED_AGAIN]


@pytest.fixture
def location():
    with hdfs_folder() as (_, folder):
        yield folder


@pytest.mark.parametrize("name", EACH_STEP)
def test_a_failed_request_loses_nothing(name, tmp_path_factory, tmp_path, location):
    step, injector = STEPS[name], Injector(depth=8)
    project = copy_of(ready_projects(tmp_path_factory) / name, tmp_path)
    work = partial(step.carry_out, project)
    with webhdfs_proxy(injector.way_to_fail) as address:
        settings = HiveSettings(webhdfs=address, retries=20, retry_delay="0s")
        module = need_module("logpond.storage.hdfs_warehouse")
        storage = module.HdfsStorage(lambda: settings, location, project.state_dir)
        project.engine = engine = EmbeddedOnServer(project, storage, hdfs(), location)
        for way in (*TRIED_AGAIN, None):
            with noted("each", "every call", way):
                engine.rewind()
                assert injector.attempt(work, way=way)
                assert_right(project, step, engine.fetch(), engine.shown)
        turns = injector.turns()
        assert {"GETFILESTATUS", "RENAME", "CREATE", "DELETE"} <= {call[0] for _, call in turns}

        faults = ((turn, call, way) for turn, call in turns for way in ways_to_try(REFUSALS, turn))
        for turn, call, way in faults:
            with noted(turn, call, way):
                engine.rewind()
                injector.attempt(work, turn, way)
                work()
                assert_right(project, step, engine.fetch(), engine.shown)


@pytest.mark.xdist_group("cluster")
def test_hive_shows_every_row_after_a_move_was_refused(ports, tmp_path):
    refusals = []

    def refuse(operation):
        is_due = operation == "GETFILESTATUS" and refusals
        return refusals.pop() if is_due else None

    with own_place(ports["hive"]) as place, webhdfs_proxy(refuse) as address:
        project = call_project(tmp_path, engine="hive", hive=place | {"webhdfs": address})
        deliver(project, "logs/1", call_lines(1, 3, [DAY]))
        assert land(project).ok
        move = project.storage.move

        def refused_move(path, target):
            refusals.extend(["403"] if "/landed/call/" in target else [])
            move(path, target)

        deliver(project, "logs/2", call_lines(2, 4, [DAY]))
        with patch.object(project.storage, "move", refused_move):
            assert "Not allowed" in land_source(project, "switch").problems[0]
        assert land(project).ok
        assert (
            sorted(rows(project, "select duration_s from landed.call")) == [(1,)] * 3 + [(2,)] * 4
        )
        assert leftovers(project) == []
