import json
from datetime import date, datetime, timedelta
from itertools import pairwise

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from logpond.catalog.rules import Rule
from logpond.knowledge.rule_base import save_rules
from logpond.stream import events
from logpond.stream.labels import Labeller
from logpond.stream.output import Checkpoint
from logpond.stream.thinning import Thinner, Trail
from tests.stream.polls import MARKS, parsed, topic_project
from tests.support import flow_line

WITHIN = timedelta(seconds=2)
START = datetime(2024, 3, 1, 23, 59, 45)


def requests(*arrivals):
    """Each arrival is a second after `START`, and a subscriber."""
    moments = [START + timedelta(seconds=second) for second, _ in arrivals]
    frame = {"event_time": moments, "subscriber": [who for _, who in arrivals]}
    return (
        pl.DataFrame(frame)
        .with_row_index("offset")
        .with_columns(dt=pl.col("event_time").dt.date(), line_hash="offset", source=0, partition=0)
    )


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(0, 30), st.sampled_from("abc")), min_size=2, max_size=30),
    st.data(),
)
def test_thinning_does_not_depend_on_batches_or_on_a_restart(arrivals, data):
    ordered = requests(*sorted(arrivals))
    expected, last = [], {}
    for offset, moment, *key in ordered.select("offset", "event_time", "subscriber", "dt").rows():
        if moment - last.get(tuple(key), datetime.min) > WITHIN:
            expected.append(offset)
        last[tuple(key)] = moment

    cuts = sorted(data.draw(st.sets(st.integers(1, len(arrivals) - 1), min_size=1, max_size=4)))
    thinner, trail, kept = Thinner(WITHIN), Trail(WITHIN), []
    for first, end in pairwise([0, *cuts]):
        kept.extend(thinner.visits(ordered[first:end])["offset"])
        trail.follow(ordered[first:end])
    after_restart = Thinner(WITHIN).visits(ordered[trail.starts[0] :])["offset"]
    assert kept + [offset for offset in after_restart if offset >= cuts[-1]] == expected


def test_a_late_request_far_from_the_last_one_is_a_visit():
    thinner = Thinner(WITHIN)
    assert [len(thinner.visits(requests((s, "a")))) for s in (10, 9, 1)] == [1, 0, 1]


def test_a_checkpoint_of_an_earlier_topic_counts_for_nothing():
    metadata = Checkpoint(9, 4).metadata("old")
    assert Checkpoint.committed(9, metadata, "old") == Checkpoint(9, 4)
    assert Checkpoint.committed(9, metadata, "new") is None
    assert Checkpoint.committed(9, None, "new") == Checkpoint(9, 9)


def published(project, make, values, **place):
    made = make(
        parsed(project, values, **place), project.source("gw"), MARKS.topic_id, Labeller(project)
    )
    return [json.loads(value) | {"key": key} for key, value in made.rows()]


def test_visits_are_labelled_and_never_sensitive_or_of_someone_who_opted_out(tmp_path):
    (tmp_path / "opt_out.csv").write_text("subscriber\n+3\n")
    project = topic_project(tmp_path, reference={"opt_out": "opt_out.csv"})
    save_rules(project.catalog, [Rule("a.cn", "news", site='"A"'), Rule("b.cn", "Health/Clinics")])
    lines = [
        flow_line(phone=phone, host=host)
        for phone, host in (
            ("1", "www.a.cn"),
            ("2", "b.cn"),
            ("3", "a.cn"),
            ("4", "c.cn"),
            ("5", ""),
        )
    ]
    labelled, *others = published(project, events.visit_events, lines)
    assert [(each["key"], each["category"]) for each in others] == [("4", None), ("5", None)]
    assert labelled.pop("event_id").startswith("gw:")
    assert labelled == {
        "kind": "visit",
        "source": "gw",
        "event_time": "2024-03-01T12:00:00.000000Z",
        "dt": str(date(2024, 3, 1)),
        "key": "1",
        "subscriber": "1",
        "region": None,
        "host": "www.a.cn",
        "url": "http://www.a.cn/",
        "total_bytes": 3,
        "category": "news",
        "basis": "observed",
        "site": '"A"',
        "topic": None,
        "author": None,
        "label_source": "rule",
        "knowledge_base_version": 1,
        "interest_tree_version": 0,
    }


def test_identical_actions_share_an_id_only_where_they_count_once(tmp_path):
    action = (
        '{"actionTime":"2024-03-02 09:10:11","param":{"action":"exposure","articleId":"[1, 2]"}}'
    )
    for dedupe, ids in ((True, 1), (False, 2)):
        project = topic_project(tmp_path, {"format": "user_action", "dedupe": dedupe})
        both = published(project, events.action_events, [action] * 2)
        assert len({each["event_id"] for each in both}) == ids
        assert published(project, events.action_events, [action], first=1) == both[1:]
    assert (both[0]["key"], both[0]["action"], both[0]["article_ids"]) == (None, "exposure", "1,2")
