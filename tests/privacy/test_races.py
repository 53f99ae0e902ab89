"""Work that was under way when an erasure or retention took rows out."""

from logpond.landing.land import share_landing
from logpond.pipeline.run import land
from logpond.privacy.erasure import finish_erasures, ids_of, record_erasure
from tests.privacy.test_erasure import OTHER, THEM, state
from tests.support import deliver, flow_line, flow_project


def test_a_landing_planned_in_mid_erasure_does_not_uncount_a_line_twice(tmp_path):
    project = flow_project(tmp_path)
    unfinished = f"{flow_line(phone=OTHER)}\n{flow_line(phone=THEM)}"
    deliver(project, "logs/a", unfinished)
    land(project)
    record_erasure(project, ids_of(project, THEM))
    deliver(project, "logs/a", [unfinished, flow_line(phone=OTHER, up=9)])
    share_landing(project, "gw")
    finish_erasures(project)
    assert land(project).ok
    assert state(project)[0] == [["2024-03-01", 3, 2, 0, 0, 1]]
