from datetime import datetime

from logpond.pipeline.pinning import batches, start_build
from logpond.pipeline.run import land
from logpond.pipeline.selection import named_days, ready_days
from tests.support import deliver, flow_lines, flow_project, make_project

DAY = "2024-03-01"


def at(local_time):
    return datetime.fromisoformat(f"2024-03-02 {local_time}+08:00")


def test_a_day_is_ready_once_it_has_ended_and_settled_in_its_own_zone(tmp_path):
    project = flow_project(tmp_path, timezone="Asia/Shanghai")
    deliver(project, "logs/a", flow_lines(DAY, 1))
    land(project)
    assert ready_days(project, at("01:29")) == set()
    assert ready_days(project, at("01:30")) == {("http", DAY)}


def test_a_day_is_rebuilt_at_most_once_per_settle(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/a", flow_lines(DAY, 1))
    land(project)
    start_build(project, {("http", DAY)})
    now = datetime.now().astimezone()
    assert ready_days(project, now) == set()
    assert ready_days(project, now + project.settings.settle) == {("http", DAY)}


def test_a_required_source_is_waited_for_but_not_for_ever(tmp_path):
    sources = {
        "a": {"format": "operator_flow", "path": "logs/a"},
        "b": {"format": "operator_flow", "path": "logs/b", "required": True},
    }
    project = make_project(tmp_path, timezone="Asia/Shanghai", sources=sources)
    deliver(project, "logs/a/x", flow_lines(DAY, 1))
    land(project)
    assert ready_days(project, at("07:29")) == set()
    assert ready_days(project, at("07:30")) == {("http", DAY)}
    deliver(project, "logs/b/x", flow_lines(DAY, 1))
    land(project)
    assert ready_days(project, at("02:00")) == {("http", DAY)}
    assert named_days(project, ["2020-01-01"]) == {("http", "2020-01-01")}


def test_a_backlog_goes_in_bounded_batches_newest_first(tmp_path):
    project = flow_project(tmp_path, days_per_build=2, rows_per_build=10)
    sizes = {f"2024-03-0{n + 1}": size for n, size in enumerate([1, 1, 1, 20, 1])}
    for day, size in sizes.items():
        deliver(project, f"logs/{day}", flow_lines(day, size))
    land(project)
    found = batches(project, named_days(project, [*sizes, "2024-03-09"]))
    assert [sorted(dt[-1] for _, dt in batch) for batch in found] == [
        ["5"],
        ["4"],
        ["2", "3"],
        ["1"],
    ]
