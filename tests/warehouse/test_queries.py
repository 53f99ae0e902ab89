"""The analyst queries on the demo, each against the same answer worked out in plain Python."""

from collections import Counter, defaultdict

import pytest

from logpond.base.bundled import SQL
from tests.support import query, rows

LATEST, DAY_BEFORE = "2024-03-07", "2024-03-06"


def sums(table, value, *keys):
    """`value` may be None, to count rows."""
    totals = Counter()
    for row in table:
        totals[tuple(row[key] for key in keys)] += row[value] if value else 1
    return totals


def largest(totals, count=None):
    return sorted(((*key, n) for key, n in totals.items()), key=lambda r: (-r[-1], r))[:count]


def top_urls(read):
    columns = ("traffic_rank", "url", "requests", "total_bytes")
    return sorted(sums(read("url_traffic", dt=LATEST), None, *columns))[:20]


def head_size(read):
    urls, head = read("url_traffic"), read("url_traffic", is_head=True)
    whole, carried = sums(urls, "total_bytes", "dt"), sums(head, "total_bytes", "dt")
    return [
        (*day, count, sums(head, None, "dt")[day], carried[day] / whole[day])
        for day, count in sorted(sums(urls, None, "dt").items())
    ]


def new_in_the_head(read):
    before = {row["url"] for row in read("url_traffic", dt=DAY_BEFORE, is_head=True)}
    head = sorted(sums(read("url_traffic", dt=LATEST, is_head=True), None, "traffic_rank", "url"))
    return [(url, rank) for rank, url in head if url not in before][:20]


def rising_hosts(read):
    week = sums(read("host_traffic"), "total_bytes", "host")
    latest = sums(read("host_traffic", dt=LATEST), "total_bytes", "host")
    usual = {host: (week[host] - latest[host]) / 6 for host in week if host != (None,)}
    gains = largest({host: latest[host] - usual[host] for host in usual}, 10)
    return [(host, latest[host,], usual[host,], gain) for host, gain in gains]


def busiest_hours(read):
    regions = defaultdict(Counter)
    for row in read("category_traffic"):
        regions[row["region"] or "(none)"][row["event_hour"],] += row["total_bytes"]
    return [
        (region, place, *hour)
        for region, hours in sorted(regions.items())
        for place, hour in enumerate(largest(hours, 3), 1)
    ]


def category_shares(read):
    totals = sums(read("category_traffic"), "total_bytes", "category")
    totals["(no label)",] = totals.pop((None,))
    return [(category, size, size / totals.total()) for category, size in largest(totals)]


def heavy_subscribers(read):
    known = [row for row in read("subscriber_traffic") if row["subscriber"]]
    days = sums(known, None, "subscriber")
    return [
        (who, n, days[who,]) for who, n in largest(sums(known, "total_bytes", "subscriber"), 10)
    ]


def unlabelled_hosts(read):
    unlabelled = [r for r in read("http_enriched", dt=LATEST) if r["host"] and not r["category"]]
    up, down = (sums(unlabelled, value, "host") for value in ("up_bytes", "down_bytes"))
    return largest(up + down, 20)


def reject_reasons(read):
    days = defaultdict(list)
    for row in read("rejects"):
        days[row["source"], row["reason"]].append(row["dt"])
    counts = largest({key: len(dts) for key, dts in days.items()}, 20)
    return [(*row, min(days[row[:2]]), max(days[row[:2]])) for row in counts]


def closest_contacts(read):
    legs = [leg for leg in read("call_legs") if leg["phone"] != leg["other_phone"]]
    calls, seconds = (sums(legs, value, "phone", "other_phone") for value in (None, "duration_s"))
    closest = {}
    for phone, other, _ in largest({pair: 60 * calls[pair] + seconds[pair] for pair in calls}):
        closest.setdefault(phone, (phone, other, calls[phone, other], seconds[phone, other]))
    return sorted(closest.values())[:100]


def click_rate_by_algorithm(read):
    days = [row for row in read("algorithm_engagement") if row["algorithm"]]
    shown, clicked = (sums(days, value, "algorithm") for value in ("exposures", "clicks"))
    rates = largest({name: clicked[name] / shown[name] for name in +shown})
    return [(name, shown[name,], clicked[name,], rate) for name, rate in rates]


def main_interests(read):
    visits = sums(read("subscriber_interest", dt=LATEST), "visits", "subscriber", "category")
    strongest = {}
    for subscriber, category, _ in largest(visits):
        strongest.setdefault(subscriber, (category,))
    return largest(Counter(strongest.values()))


@pytest.mark.parametrize("file", sorted((SQL / "queries").glob("*.sql")), ids=lambda f: f.stem)
def test_an_analyst_query_gives_the_right_answer(demo, file):
    def read(table, **equal):
        where = " and ".join(f"{name} = '{value}'" for name, value in equal.items()) or "true"
        schema = "landed" if table == "rejects" else "marts"
        return query(demo, f"select * from {schema}.{table} where {where}")

    expected = globals()[file.stem](read)
    assert expected
    assert rows(demo, file.read_text()) == [
        tuple(pytest.approx(value) if isinstance(value, float) else value for value in row)
        for row in expected
    ]
