"""Promise 6: a day is a function of its own lines, however they came and whenever it is built."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from logpond.base.days import shift
from logpond.pipeline.gate import validate
from logpond.pipeline.pinning import attach_inputs, start_build
from logpond.pipeline.publish import publish
from logpond.pipeline.run import land
from logpond.pipeline.status import day_statuses
from logpond.pipeline.transform import transform
from tests.support import deliver, flow_line, flow_project, marts

LINES = 24


def line(day, n):
    return flow_line(f"{day} {n:02d}:00:00", f"1370{n % 5}", f"{'abcd'[n % 4]}.cn", n % 2, n % 3)


def test_any_split_order_and_build_of_the_same_lines_gives_the_same_tables(tmp_path):
    project, days = flow_project(tmp_path), []

    # Each arrangement gets a day of its own, so that a few builds can judge them all.
    @settings(max_examples=15, phases=[Phase.generate])
    @given(
        st.permutations(range(LINES)), st.sets(st.integers(1, LINES - 1), max_size=5), st.booleans()
    )
    def arrange(order, cuts, land_between):
        days.append(day := shift("2024-03-01", len(days)))
        for start, stop in pairwise([0, *sorted(cuts), LINES]):
            deliver(project, f"logs/{len(days)}-{start}", [line(day, n) for n in order[start:stop]])
            if land_between:
                land(project)

    arrange()
    land(project)
    raced, overtaken = days[1], days[0]
    older = start_build(project, {("http", day) for day in [*days[::2], raced]})
    newer = start_build(project, {("http", day) for day in [*days[3::2], overtaken]})
    deliver(project, "logs/during-the-build", [flow_line(raced, up=999)])
    land(project)

    def build(number):
        attach_inputs(project, number)
        transform(project, number)

    with ThreadPoolExecutor() as pool:
        list(pool.map(build, [older, newer]))
    for number in (older, newer):
        validate(project, number)
    assert publish(project, newer).ok
    assert publish(project, older).superseded == [("http", overtaken)]

    assert [day["dt"] for day in day_statuses(project) if day["state"] != "published"] == [raced]
    by_day = defaultdict(list)
    for table, rows in marts(project).items():
        for dt, *values in rows:
            undated = [value.time() if hasattr(value, "hour") else value for value in values]
            by_day[dt].append((table, undated))
    assert sum(table == "marts.http_enriched" for table, _ in by_day[days[0]]) == LINES
    assert [by_day[day] for day in days] == [by_day[days[0]]] * len(days)
