"""The demo's other marts, against the same figures worked out from its log files."""

import json
from collections import Counter, defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from tests.support import rows

ACTIONS = ("exposure", "click", "read", "collect", "share")
COUNTS = "exposures, clicks, reads, collects, shares, read_ms"


def logged(demo, folder):
    files = sorted((demo.root / "logs" / folder).iterdir())
    lines = [line for file in files for line in file.read_text().splitlines() if line[0] != "#"]
    assert lines
    return lines


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def check(demo, sql, wanted):
    assert Counter(rows(demo, f"select {sql}")) == Counter(wanted)


def day_of(epoch):
    return str(datetime.fromtimestamp(float(epoch), ZoneInfo("Asia/Shanghai")).date())


@pytest.fixture(scope="module")
def actions(demo):
    found = []
    for record in map(json.loads, set(logged(demo, "app"))):
        param, articles = record["param"], json.loads(record["param"]["articleId"])
        found += [
            {
                "dt": record["actionTime"][:10],
                "user_id": param["userId"],
                "article_id": str(article),
                "channel_id": str(record["channelId"]),
                "algorithm": param["algorithmCombine"],
                "action": param["action"],
                "read_ms": int(record["readTime"] or 0),
            }
            for article in (articles if isinstance(articles, list) else [articles])
        ]
    return found


def tallies(group):
    counts = Counter(each["action"] for each in group)
    return *(counts[action] for action in ACTIONS), sum(each["read_ms"] for each in group)


@pytest.mark.parametrize("key", ["article_id", "algorithm", "channel_id"])
def test_engagement(demo, actions, key):
    wanted = [
        (*by, *counts, counts[1] / counts[0], len({each["user_id"] for each in group}))
        for by, group in grouped(((each["dt"], each[key]), each) for each in actions).items()
        for counts in [tallies(group)]
    ]
    mart = f"marts.{key.removesuffix('_id')}_engagement"
    check(demo, f"dt, {key}, {COUNTS}, click_rate, users from {mart}", wanted)


def test_user_article_actions(demo, actions):
    groups = grouped(((a["dt"], a["user_id"], a["article_id"]), a) for a in actions)
    wanted = [(*key, *tallies(group)) for key, group in groups.items()]
    check(demo, f"dt, user_id, article_id, {COUNTS} from marts.user_article_actions", wanted)


def test_searches(demo):
    searches = []
    for line in logged(demo, "search"):
        if rest := line.partition("SearchLog  ")[2]:
            function, *criteria = rest.split(" - ")[1].split("-")
            day = str(datetime.strptime(rest[:11], "%d %b %Y").date())
            searches.append(((day, function), tuple(sorted(criteria))))
    totals = Counter(key for key, _ in searches)
    uses = Counter((key, criterion) for key, criteria in searches for criterion in criteria)
    for day, function in totals:
        for field in demo.settings.search_forms.get(function, ()):
            uses.setdefault(((day, function), field), 0)
    assert {n for (_, field), n in uses.items() if field == "FAX"} == {0}
    check(
        demo,
        "dt, function_name, criterion, uses, search_share from marts.search_criteria",
        [(*key, name, n, n / totals[key]) for (key, name), n in uses.items()],
    )
    check(
        demo,
        "* from marts.search_combinations",
        [
            (*key, ",".join(names) or None, len(names), n, n / totals[key])
            for (key, names), n in Counter(searches).items()
        ],
    )


@pytest.fixture(scope="module")
def legs(demo):
    found = []
    for caller, callee, start, seconds in map(str.split, logged(demo, "calls")):
        at = datetime.strptime(start, "%Y%m%d%H%M%S")
        found += [
            (caller, callee, "out", at, int(seconds)),
            (callee, caller, "in", at, int(seconds)),
        ]
    return found


def test_call_legs(demo, legs):
    columns = "phone, other_phone, direction, local_time, duration_s"
    check(demo, f"{columns} from marts.call_legs", legs)


def test_call_legs_are_stored_in_order_of_number(demo):
    files = list((demo.root / "warehouse/marts/call_legs").glob("*/*.parquet"))
    assert len(files) == 7
    assert all(pl.read_parquet(file)["phone"].is_sorted() for file in files)


@pytest.mark.parametrize(
    ("table", "period", "spelling"),
    [
        ("daily", "dt", "%Y-%m-%d"),
        ("monthly", "call_month", "%Y-%m"),
        ("yearly", "call_year", "%Y"),
    ],
)
def test_call_stats(demo, legs, table, period, spelling):
    names = dict(map(str.split, (demo.root / "contacts.tsv").read_text().splitlines()))
    groups = grouped(((at.strftime(spelling), who), (way, s)) for who, _, way, at, s in legs)
    wanted = [
        (when, who, names.get(who), ways["out"], ways["in"], len(group), sum(s for _, s in group))
        for (when, who), group in groups.items()
        for ways in [Counter(way for way, _ in group)]
    ]
    columns = f"{period}, phone, name, calls_made, calls_received, calls, duration_s"
    check(demo, f"{columns} from marts.call_stats_{table}", wanted)


def test_intimacy(demo, legs):
    pairs = grouped(((who, other), seconds) for who, other, _, _, seconds in legs)
    wanted = [(*pair, len(s), sum(s), len(s) + sum(s) / 60) for pair, s in pairs.items()]
    check(demo, "phone, other_phone, calls, duration_s, score from marts.call_intimacy", wanted)


def test_connections(demo):
    groups = grouped(((day_of(f[0]), f[1]), f) for f in map(str.split, logged(demo, "conn")))
    wanted = []
    for key, group in groups.items():
        up, down, micros = (sum(int(f[n].replace(".", "")) for f in group) for n in (6, 7, 5))
        wanted.append(
            (*key, len(group), len({f[2] for f in group}), up, down, up + down, micros / 1e6)
        )
    check(demo, "* from marts.subscriber_conn", wanted)


def test_lookups(demo):
    groups = grouped(((day_of(f[0]), f[1]), f) for f in map(str.split, logged(demo, "dns")))
    wanted = [
        (*key, len(group), len({f[2] for f in group}), codes["NXDOMAIN"], codes["-"])
        for key, group in groups.items()
        for codes in [Counter(f[4] for f in group)]
    ]
    check(demo, "* from marts.subscriber_dns", wanted)


def test_messages(demo):
    records = (line.split("|") for line in logged(demo, "mms"))
    wanted = [
        (*key, len(group), len({f[2] for f in group}), sum(int(f[5]) for f in group))
        for key, group in grouped(((f[0][:10], f[1]), f) for f in records).items()
    ]
    check(demo, "* from marts.subscriber_mms", wanted)
