import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import polars as pl
import pytest

from logpond.landing.forgotten import Forgotten
from logpond.privacy.erasure import ids_of, record_erasure
from logpond.stream import publisher
from tests.stream.polls import MARKS, parsed, topic_project
from tests.support import flow_line

THEM, OTHER = "13700000001", "13700000002"


def visit(person, second):
    return flow_line(f"2024-03-01 12:00:{second}", person)


def action(person, second):
    param = {"action": "click", "userId": person, "articleId": "1"}
    return json.dumps({"actionTime": f"2024-03-01 12:00:{second}", "param": param})


@pytest.mark.parametrize("key", [None, "k" * 16])
@pytest.mark.parametrize(("kind", "line"), [("operator_flow", visit), ("user_action", action)])
def test_a_running_consumer_stops_publishing_a_forgotten_person(
    tmp_path, monkeypatch, kind, line, key
):
    monkeypatch.setattr(publisher, "REFRESH_SECONDS", 0)
    project = topic_project(tmp_path, {"format": kind}, privacy={"hash_key": key})
    them, other = map(project.numbering.pseudonyms.of, (THEM, OTHER))
    keys = []
    output = SimpleNamespace(publish=lambda events: keys.extend(events["key"]))

    with ThreadPoolExecutor(1) as pool:
        live = publisher.Publisher(project, output, pool)

        def send(*lines):
            live.start(
                project.source("gw"), MARKS.topic_id, parsed(project, lines), {0: 0}
            ).result()

        send(line(THEM, 10), line(OTHER, 10))
        record_erasure(project, ids_of(project, THEM))
        for _ in ("load", "take"):
            assert live.refresh(pool, is_patient=False)
            pool.submit(lambda: None).result()
        send(line(THEM, 30))
        send(line(THEM, 50), line(OTHER, 50))

    assert keys == [them, other, other]


def test_a_table_with_no_person_in_it_loses_no_rows(tmp_path):
    theirs = Forgotten(frozenset([THEM])).in_row(topic_project(tmp_path).tables["landed.search"])
    for criteria in ([], [THEM, OTHER]):
        assert pl.DataFrame({"criteria": criteria}).remove(theirs)["criteria"].to_list() == criteria
