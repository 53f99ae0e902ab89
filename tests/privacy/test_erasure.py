import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logpond.base.errors import LogpondError, SettingsError
from logpond.landing.land import land_batch, share_landing
from logpond.pipeline import run as pipeline
from logpond.pipeline.pinning import start_build
from logpond.pipeline.publish import publish
from logpond.pipeline.run import land
from logpond.pipeline.status import day_statuses
from logpond.privacy.erasure import finish_erasures, ids_of, record_erasure
from logpond.privacy.request import look_up
from tests.stream import polls
from tests.support import deliver, flow_line, flow_project, logpond, make_project, resettled, rows

THEM, OTHER = "13700000001", "13700000002"
COUNTS = ("dt", "records_read", "rows_landed", "rejected", "skipped", "erased")


def erase(project, typed=THEM):
    record_erasure(project, ids_of(project, typed))
    finish_erasures(project)


def landed(project):
    return sorted(phone for (phone,) in rows(project, "select subscriber from landed.http"))


def state(project):
    return (
        [[day[name] for name in COUNTS] for day in day_statuses(project)],
        rows(project, "select dt, subscriber, line_no from landed.http order by all"),
        rows(project, "select dt, line, line_no from landed.rejects order by all"),
    )


LINES = [
    *(flow_line(f"2024-03-0{day} 12:00:00", phone) for day in (1, 2) for phone in (THEM, OTHER)),
    *(f"torn {THEM}", f"torn {OTHER}", ""),
]


@settings(max_examples=12)
@given(st.lists(st.sampled_from(LINES), min_size=2, max_size=6), st.floats(0.3, 1))
def test_erasing_while_a_file_grows_equals_erasing_first(tmp_path_factory, lines, share):
    text = "\n".join([LINES[1], *lines]) + "\n"
    first, later = (flow_project(tmp_path_factory.mktemp("project")) for _ in range(2))
    erase(first)
    deliver(later, "logs/2024-03-01/a", text[: round(len(text) * share)])
    land(later)
    erase(later)
    for project in (first, later):
        deliver(project, "logs/2024-03-01/a", text)
        assert land(project).ok
    assert state(later) == state(first)
    assert sum(day[-1] for day in state(first)[0]) == sum(THEM in line for line in lines)


def test_a_redo_keeps_them_out(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/a", LINES)
    land(project)
    erase(project)
    before = state(project)
    assert land(project, redo=True).ok
    assert (state(project), landed(project)) == (before, [OTHER, OTHER])


def test_kafka_messages_read_before_the_erasure_do_not_land_after_it(tmp_path):
    project = polls.topic_project(tmp_path)
    erase(project)
    polls.land(project, polls.poll(LINES))
    assert landed(project) == [OTHER, OTHER]
    assert rows(project, "select line from landed.rejects") == [(f"torn {OTHER}",)]
    assert sum(day["erased"] for day in day_statuses(project)) == 3


def test_erasing_what_landed_from_kafka_equals_erasing_first_and_names_the_topic(tmp_path):
    first, later = (polls.topic_project(tmp_path / name) for name in ("first", "later"))
    erase(first)
    for project in (first, later):
        polls.land(project, polls.poll(LINES))
    erase(later)
    assert state(later) == state(first)
    assert look_up(later, THEM).files == ["kafka://127.0.0.1:9092/logs"]


def test_a_build_that_began_before_cannot_publish(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/a", LINES)
    land(project)
    number = start_build(project, [("http", "2024-03-01")])
    erase(project)
    with pytest.raises(LogpondError, match="cancelled by an erasure"):
        publish(project, number)
    assert project.storage.names("_builds") == []


def test_batches_staged_before_are_read_again(tmp_path):
    project = flow_project(tmp_path, landing_batch_size=1)
    deliver(project, "logs/a", LINES[:2])
    deliver(project, "logs/b", LINES[2:4])
    for batch in share_landing(project, "gw"):
        land_batch(project, *batch)
    assert project.storage.names("_staging")
    erase(project)
    assert project.storage.names("_staging") == []
    assert land(project).ok
    assert landed(project) == [OTHER, OTHER]


def test_a_landing_under_way_is_refused(tmp_path, monkeypatch):
    from logpond.landing import batch

    project, stage = flow_project(tmp_path), batch.stage_batch
    deliver(project, "logs/a", LINES)
    with monkeypatch.context() as racing:
        racing.setattr(batch, "stage_batch", lambda *args: [stage(*args), erase(project)][0])
        assert "cancelled" in land(project).landings[0].problems[0]
    assert land(project).ok
    assert landed(project) == [OTHER, OTHER]


def test_the_next_run_finishes_an_interrupted_erasure(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/a", LINES)
    land(project)
    record_erasure(project, ids_of(project, THEM))
    assert pipeline.run(project, ["2020-01-01"]).ok
    assert landed(project) == [OTHER, OTHER]


def test_with_a_country_every_spelling_goes_even_from_before_it_was_set(tmp_path):
    project = flow_project(tmp_path)
    spellings = [THEM, f"86{THEM}", f"+86{THEM}", f"0086{THEM}"]
    deliver(project, "logs/a", [flow_line(phone=each) for each in [*spellings, f"+44{THEM}"]])
    land(project)
    project = resettled(project, country="CN")
    erase(project, "+86 137-0000-0001")
    deliver(project, "logs/b", [flow_line(phone=each, up=9) for each in spellings])
    land(project)
    assert landed(project) == [f"+44{THEM}"]


@pytest.mark.parametrize("them", ["7", "o'brien", "a.*"])
def test_an_id_is_text_and_a_short_one_is_a_word_of_its_own(tmp_path, them):
    project = flow_project(tmp_path)
    lines = [flow_line(phone=them), flow_line(phone="77"), f"torn {them}", "torn at 17:07"]
    deliver(project, "logs/a", lines)
    land(project)
    erase(project, them)
    assert landed(project) == ["77"]
    assert rows(project, "select line from landed.rejects") == [("torn at 17:07",)]


def test_an_id_is_read_as_utf_8_in_any_locale_or_refused(tmp_path):
    project = flow_project(tmp_path)
    deliver(project, "logs/a", [flow_line(phone="张三"), flow_line(phone=OTHER)])
    land(project)
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    logpond(tmp_path, "forget", "张三", "--yes", env=env)
    assert landed(project) == [OTHER]
    with pytest.raises(SettingsError, match="not UTF-8"):
        ids_of(project, "M\udcfcller")


ORDERS = {
    "datasets": {"orders": {"columns": {"user_id": "bigint"}}},
    "formats": {
        "shop": {
            "dataset": "orders",
            "delimiter": ",",
            "fields": {"event_time": 0, "user_id": 1},
            "kind": "delimited",
            "time_formats": "%Y%m%d",
        }
    },
    "sources": {"shop": {"format": "shop", "path": "logs"}},
}


def test_an_id_may_be_kept_as_a_number_unless_it_is_to_be_hashed(tmp_path):
    project = make_project(tmp_path, **ORDERS)
    deliver(project, "logs/a", ["20240301,7", "20240301,8"])
    land(project)
    erase(project, "alice")
    erase(project, "7")
    deliver(project, "logs/b", ["20240302,7", "20240302,9"])
    assert land(project).ok
    assert rows(project, "select user_id from landed.orders order by all") == [(8,), (9,)]
    with pytest.raises(SettingsError, match="'user_id' by a hash"):
        resettled(project, privacy={"hash_key": "k" * 16})


def test_a_table_that_is_no_longer_declared_is_not_passed_over_in_silence(tmp_path):
    project = make_project(tmp_path, **ORDERS)
    deliver(project, "logs/a", ["20240301,7"])
    land(project)
    assert look_up(make_project(tmp_path), "7").unsearched == ["landed.orders"]
