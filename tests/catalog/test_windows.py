"""Which days a derived mart has, and when they go stale, wait or are sealed."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logpond.base.days import day_range, shift
from logpond.catalog.days import Audit, Day
from logpond.catalog.derived import DerivedMart, Windows, built_from, made_stale
from logpond.warehouse.expiry import with_expired

TRAFFIC = "marts.host_traffic"
WEEKLY = DerivedMart(dataset="marts.weekly", lookback=6, reads={TRAFFIC: "http"})
ON_WEEKLY = DerivedMart(dataset="marts.change", lookback=1, reads={"marts.weekly": "marts.weekly"})
NOTHING = Windows({mart.dataset: mart for mart in (ON_WEEKLY, WEEKLY)}, {})


def day(n):
    return shift("2024-03-01", n)


def settled(numbers):
    windows = NOTHING.as_if_published({("http", day(n)) for n in numbers})
    for mart in (WEEKLY, ON_WEEKLY):
        windows = windows.as_if_published({key for key in windows.days if key[0] == mart.dataset})
    return windows


def changed(windows, key, change):
    return Windows(windows.marts, windows.days | {key: change(windows.days[key])}).follow((), ())


def days_of(windows, mart, test=lambda day: True):
    return [
        each.dt for each in windows.derived_days() if each.dataset == mart.dataset and test(each)
    ]


def is_stale(each):
    return each.state == "stale"


@given(st.lists(st.integers(0, 40), min_size=1, unique=True))
def test_the_days_do_not_depend_on_the_order_of_arrival(arrivals):
    windows = NOTHING
    for n in arrivals:
        windows = windows.as_if_published({("http", day(n))})
    held = [n for n in range(max(arrivals) + 1) if any(0 <= n - each <= 6 for each in arrivals)]
    assert days_of(windows, WEEKLY) == [day(n) for n in held]


def test_a_stray_day_adds_one_window_and_goes_with_its_lines():
    stray = Day(dataset="http", dt=str(date.max))
    windows = Windows(NOTHING.marts, settled([0]).days | {stray.key: stray}).follow((), ())
    assert days_of(windows, WEEKLY) == [*day_range(day(0), day(6)), stray.dt]
    del windows.days[stray.key]
    assert days_of(windows.follow((), ()), WEEKLY) == [day(0)]


def test_only_a_mart_that_is_read_makes_days_stale_and_those_pass_it_on():
    windows = settled(range(20))
    assert days_of(windows.follow((), {("marts.other", day(3))}), WEEKLY, is_stale) == []
    after = windows.follow((), {(TRAFFIC, day(3))})
    assert days_of(after, WEEKLY, is_stale) == day_range(day(3), day(9))
    assert days_of(after, ON_WEEKLY, is_stale) == day_range(day(3), day(10))
    assert after.waits_for(after.days[WEEKLY.dataset, day(9)]) is None
    assert (
        after.waits_for(after.days[ON_WEEKLY.dataset, day(10)])
        == f"marts.weekly is stale on {day(9)}"
    )


def test_a_day_waits_for_a_mart_that_it_reads_and_that_is_held_up():
    def waits(mart):
        def hold_up(each):
            return each.changed(publication=each.publication.changed(held_up=(mart,)))

        windows = changed(settled(range(9)), ("http", day(1)), hold_up)
        return [windows.waits_for(windows.days[WEEKLY.dataset, day(n)]) for n in (0, 1, 7, 8)]

    why = f"{TRAFFIC} is blocked on {day(1)}"
    assert waits("host_traffic") == [None, why, why, None]
    assert waits("other") == [None] * 4


def built_days():
    windows = settled(range(20))
    return [
        each.changed(publication=each.publication.changed(lookback=mart.lookback, reads=mart.reads))
        for each in windows.derived_days()
        for mart in [windows.marts[each.dataset]]
    ]


def test_what_a_day_was_built_from_is_followed_through_other_derived_marts():
    days = built_days()
    expected = {(WEEKLY.dataset, day(n)) for n in range(3, 10)}
    expected |= {(ON_WEEKLY.dataset, day(n)) for n in range(3, 11)}
    for changes in ([("http", day(3))], []), ([], [(TRAFFIC, day(3))]):
        assert {each.key for each in built_from(days, *changes)} == expected
    assert built_from(days, [("dns", day(3))], [("marts.other", day(3))]) == []


@pytest.mark.parametrize("now", [{"lookback": 0}, {"reads": {"marts.other": "dns"}}])
def test_a_waiting_day_may_rest_on_a_window_that_its_input_no_longer_has(now):
    waiting = {(ON_WEEKLY.dataset, day(n)) for n in (2, 8)}

    def as_it_is_now(each):
        if each.dataset == WEEKLY.dataset:
            return each.changed(publication=each.publication.changed(**now))
        return made_stale(each) if each.key in waiting else each

    found = built_from(map(as_it_is_now, built_days()), [("http", day(3))], [])
    assert {each.key for each in found} & waiting == {(ON_WEEKLY.dataset, day(8))}


def built_with(*marts, source="gw", sealed=False):
    def change(each):
        publication = each.publication.changed(marts=marts, audit=(Audit(source=source),))
        return each.changed(publication=publication, sealed=sealed)

    return change


def test_a_day_waits_for_days_that_were_published_without_a_mart_that_it_reads():
    def waits(change, mart=WEEKLY):
        windows = Windows(NOTHING.marts | {mart.dataset: mart}, settled(range(9)).days)
        windows = changed(windows, ("http", day(1)), change)
        return [windows.waits_for(windows.days[mart.dataset, day(n)]) for n in (0, 1, 7, 8)]

    why = f"{TRAFFIC} was not built on {day(1)}; "
    why += "`logpond run --outdated` builds the days that a mart lacks"
    assert waits(built_with("marts.other")) == [None, why, why, None]
    assert waits(built_with(TRAFFIC)) == [None] * 4
    of_sites = WEEKLY.changed(sites={TRAFFIC: ("web",)})
    assert waits(built_with(source="gw"), of_sites) == [None] * 4
    assert waits(built_with(source="web"), of_sites) == [None, why, why, None]
    assert waits(built_with(), WEEKLY.changed(reads={"marts.load_audit": None})) == [None] * 4


def test_a_sealed_day_that_lacks_the_mart_seals_the_days_that_would_wait_for_it():
    def sealed(*marts):
        windows = changed(settled(range(9)), ("http", day(1)), built_with(*marts, sealed=True))
        return days_of(windows, WEEKLY, lambda each: each.sealed)

    assert sealed("marts.other") == day_range(day(1), day(7))
    assert sealed(TRAFFIC) == []


def test_a_day_is_sealed_until_its_window_is_whole_again():
    lost = changed(settled(range(12)), ("http", day(1)), lambda each: with_expired(each, TRAFFIC))
    assert days_of(lost, WEEKLY, lambda each: each.sealed) == day_range(day(1), day(7))
    late = lost.as_if_published({("http", day(4))})
    assert days_of(late, WEEKLY, is_stale) == day_range(day(8), day(10))
    whole = late.as_if_published({("http", day(1))})
    assert days_of(whole, WEEKLY, lambda each: each.sealed) == []
    assert days_of(whole, WEEKLY, is_stale) == day_range(day(1), day(10))
