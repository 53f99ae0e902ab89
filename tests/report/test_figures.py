"""The demo's report, against the same figures worked out from its log files."""

import gzip
import json
from collections import Counter
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

import pytest
from lxml import html

from logpond.report.page import gather
from tests.support import logpond, rows

FIRST, LAST = "2024-03-02", "2024-03-05"


class Request(NamedTuple):
    dt: str
    hour: int
    region: str
    url: str
    size: int


@pytest.fixture(scope="module")
def report(demo):
    return gather(demo, FIRST, LAST)


@pytest.fixture(scope="module")
def requests(demo):
    found = []
    files = (demo.root / "logs/gateway").glob("*/*")
    for line in {line for file in files for line in file.read_text().splitlines()}:
        if len(f := line.split("\t")) == 49:
            at = datetime.fromtimestamp(float(f[0]), demo.settings.zone)
            found.append(Request(str(at.date()), at.hour, "henan", f[28], int(f[33]) + int(f[34])))
    sites = {"web": "http://blog.example.com", "shop": "https://shop.example.com"}
    for file in (file for name in sites for file in (demo.root / "logs" / name).iterdir()):
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        for f in map(str.split, data.decode().splitlines()):
            at = datetime.strptime(f[3], "[%d/%b/%Y:%H:%M:%S")
            url = sites[file.parent.name] + f[6].partition("?")[0]
            found.append(Request(str(at.date()), at.hour, "No region", url, int(f[9])))
    return [request for request in found if FIRST <= request.dt <= LAST]


def added(pairs):
    sums = Counter()
    for key, value in pairs:
        sums[key] += value
    return sums


def lines(demo, source):
    files = (demo.root / "logs" / source).iterdir()
    chosen = [file for file in files if FIRST <= file.stem <= LAST]
    return [line for file in chosen for line in file.read_text().splitlines()]


def test_traffic_by_day_hour_and_region(report, requests):
    def stacked(part, axis):
        series = report.traffic.stacks(part, axis)
        return added(pair for each in series for pair in zip(each["x"], each["y"], strict=True))

    assert report.traffic.requests == len(requests)
    assert stacked("days", "dt") == added((r.dt, r.size) for r in requests)
    assert stacked("hours", "event_hour") == added((r.hour, r.size) for r in requests)
    regions = {bar.name: bar.total_bytes for bar in report.traffic.regions}
    assert regions == added((r.region, r.size) for r in requests)


def test_categories_and_coverage_add_up_from_single_requests(demo, report):
    labelled = rows(
        demo,
        "select category, label_source, up_bytes + down_bytes from marts.http_enriched "
        f"where dt between '{FIRST}' and '{LAST}'",
    )
    sizes = added((category, size) for category, _, size in labelled)
    bars = report.traffic.categories
    largest = [pair for pair in sizes.most_common() if pair[0]]
    assert [(bar.name, bar.total_bytes) for bar in bars[:8]] == largest[:8]
    assert (bars[-1].name, bars[-1].total_bytes) == ("No label", sizes[None])
    assert sum(bar.total_bytes for bar in bars) == sizes.total()
    assert report.traffic.labelled == pytest.approx(1 - sizes[None] / sizes.total())

    by_source = added((source, size) for _, source, size in labelled)
    shown = [size for *_, size in report.traffic.coverage]
    assert shown == [by_source["rule"], by_source["instance"], by_source[None]]


def test_top_urls_and_the_last_days_curve(report, requests):
    top = added((r.url, r.size) for r in requests).most_common(10)
    assert [(row.url, row.total_bytes) for row in report.traffic.top_urls] == top

    sizes = sorted(added((r.url, r.size) for r in requests if r.dt == LAST).values(), reverse=True)
    shares = [so_far / sum(sizes) for so_far in accumulate(sizes)]
    curve = report.traffic.curve
    assert (curve[0].traffic_rank, curve[-1].traffic_rank) == (1, len(sizes))
    assert [point.cumulative_share for point in curve] == pytest.approx(
        [shares[point.traffic_rank - 1] for point in curve]
    )
    assert report.traffic.end_of_head.traffic_rank == 1 + sum(share < 0.8 for share in shares)


def test_clicks(demo, report):
    exposures, clicks = Counter(), Counter()
    for record in map(json.loads, set(lines(demo, "app"))):
        param = record["param"]
        for key in ("algorithm", param["algorithmCombine"]), ("channel", str(record["channelId"])):
            clicks[key] += param["action"] == "click"
            if param["action"] == "exposure":
                exposures[key] += len(json.loads(param["articleId"]))
    assert len(exposures) > 2
    assert report.figures["clicks"] == sorted((*k, exposures[k], clicks[k]) for k in exposures)


def test_searches(demo, report):
    logged = [line.split()[-1].split("-") for line in lines(demo, "search") if "SearchLog" in line]
    uses = Counter((function, field) for function, *fields in logged for field in fields)
    uses["FIND_ORDER", "FAX"] += 0
    assert dict(each for each, _ in report.searches) == Counter(name for name, *_ in logged)
    assert {(f, field): n for _, some in report.searches for f, field, n in some} == uses != {}


def test_calls(demo, report):
    calls = [line.split("\t") for line in lines(demo, "calls")]
    days = report.figures["calls"]
    assert {day.dt.replace("-", ""): day.calls for day in days} == Counter(f[2][:8] for f in calls)
    mean = sum(day.side_seconds for day in days) / sum(day.sides for day in days)
    assert mean == pytest.approx(sum(int(f[3]) for f in calls) / len(calls))


def test_the_command_writes_every_section_and_no_phone_number(demo, requests, tmp_path):
    path = tmp_path / "new" / "report.html"
    done = logpond(demo.root, "report", "-o", path, "--from", FIRST, "--to", LAST)
    assert done.stdout == f"{path}\n"
    page = html.parse(path).getroot()
    assert page.findtext(".//h1") == "2 – 5 March 2024"
    assert page.xpath("//dt[.='Requests']/following-sibling::dd[1]/text()") == [
        f"{len(requests):,}"
    ]
    sections = "calendar categories regions curve top-urls coverage searches calls rejects checks"
    assert {*sections.split(), "clicks-by-algorithm"} <= set(page.xpath("//@id"))
    assert page.xpath("//@src | //link/@href") == ["data:,"]
    # Every number in the demo's logs starts like this.
    assert "861000000" not in path.read_text()
    assert "861000000" in "".join(
        example.excerpt for example in gather(demo, phone_numbers=True).figures["examples"]
    )
