"""The interest marts, against the same figures worked out request by request."""

from collections import Counter

import pytest

from tests.interests import town
from tests.support import query, rows


def test_each_step_reports_the_requests_that_it_removed(built):
    expected = Counter((request.dt, request.source, fate) for request, fate in town.fates())
    steps = {fate for *_, fate in expected}
    assert len(steps) == 7
    found = query(built, "select * from marts.behaviour_steps")
    counts = Counter({(r["dt"], r["source"], step): r[step] for r in found for step in steps})
    assert counts == expected


def test_thinning_leaves_the_traffic_totals_alone(built):
    totals = rows(built, "select sum(requests), sum(total_bytes) from marts.subscriber_traffic")
    assert totals == [(len(town.REQUESTS), sum(request.size for request in town.REQUESTS))]


def test_thinning_starts_afresh_each_day(built):
    owl = "select dt, category, score from marts.subscriber_interest where subscriber = 'owl'"
    assert sorted(rows(built, owl)) == [("2024-03-02", "video", 1), ("2024-03-03", "news", 1)]


def test_subscriber_interest(built, visits):
    keyed = [((r.dt, r.subscriber, c, b, town.REGIONS[r.source]), r) for r, c, b in visits]
    expected = town.scored(keyed, whole=2)
    found = rows(
        built,
        "select dt, subscriber, category, basis, region, visits, total_bytes, score "
        "from marts.subscriber_interest",
    )
    assert sorted(found) == sorted(
        (*key, n, b, pytest.approx(s)) for key, (n, b, s) in expected.items()
    )
    assert {c for _, c, basis in visits if basis == "predicted"} == {"video", "news", town.QUOTED}


def test_the_examples_are_a_sample_by_hash_and_context_neither_drops_nor_multiplies_them(built):
    per_day = Counter(request.dt for request in town.REQUESTS)
    assert min(per_day.values()) > town.SAMPLE_PER_DAY
    expected = Counter(
        (r.dt, r.subscriber, town.LABELS[r.host], *town.context(r).values())
        for r, fate in town.fates()
        if fate == "labelled_visits"
        and int(town.line_hash(r), 16) / 2**128 < town.SAMPLE_PER_DAY / per_day[r.dt]
    )
    context = ", ".join(town.context(town.REQUESTS[0]))
    found = Counter()
    sql = f"select dt, subscriber, category, {context}, visits from marts.interest_examples"
    for *key, visits in rows(built, sql):
        found[tuple(key)] += visits
    assert found == expected


def test_no_mart_of_interests_holds_an_opt_out_or_a_sensitive_category(built):
    for table in ("subscriber_interest", "interest_examples"):
        people, categories = zip(
            *rows(built, f"select subscriber, category from marts.{table}"), strict=True
        )
        assert set(town.PEOPLE) - set(people) == {town.OPTED_OUT}
        assert set(categories) == {"video", "news", town.QUOTED}


def test_a_day_records_the_tree_that_scored_it(built, cli):
    days = cli(built.root, "status", "--json")["days"]
    versions = [day["datasets"][0]["reference_versions"]["interest_tree"] for day in days]
    assert versions == [0, 1, 1, 1]
    scored = "select distinct dt from marts.subscriber_interest where basis = 'predicted'"
    assert sorted(dt for (dt,) in rows(built, scored)) == town.DAYS[1:]
