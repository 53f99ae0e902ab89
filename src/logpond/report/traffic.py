"""Arranging web traffic for the report's charts and tables."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from logpond.report.figures import CurvePoint, Figures, TopUrl
from logpond.report.palette import COLOURS, OTHER, RULES, UNLABELLED

LABEL_SOURCES = {
    "rule": ("Rules", RULES),
    "instance": ("Recognition", "#5fb7ab"),
    "list": ("Public lists", "#7a63c4"),
    "none": ("Nothing", UNLABELLED),
}
ROWS_SHOWN = 8


@dataclass(frozen=True)
class Bar:
    name: str
    requests: int
    total_bytes: int
    share: float
    colour: str
    # False for a name of the report's own, such as "No label".
    named: bool = True


@dataclass(frozen=True)
class Traffic:
    figures: Figures
    ranked_by: str

    @cached_property
    def requests(self) -> int:
        return sum(row.requests for row in self.figures["regions"])

    @cached_property
    def total_bytes(self) -> int:
        return sum(row.total_bytes for row in self.figures["regions"])

    @property
    def measure(self) -> str:
        """What the charts show. Some logs record no sizes."""
        return "total_bytes" if self.total_bytes and self.ranked_by != "requests" else "requests"

    def daily_mean(self, measure: str, without: Collection[str]) -> float | None:
        """Over the days but those `without`. None unless there are several."""
        sums = _sums((row for row in self.figures["days"] if row.dt not in without), "dt", measure)
        return sums.total() / len(sums) if len(sums) > 1 else None

    @property
    def labelled(self) -> float:
        weights = _sums(self.figures["hours"], "category", self.measure)
        return 1 - weights[""] / weights.total()

    @cached_property
    def colours(self) -> dict[str, str]:
        """The largest categories have a colour each, the same in every chart."""
        weights = _sums(self.figures["hours"], "category", self.measure)
        return dict(zip(filter(None, _largest_first(weights)), COLOURS, strict=False))

    @property
    def categories(self) -> list[Bar]:
        colours = self.colours | {"": UNLABELLED}
        return self._bars(self.figures["hours"], "category", "No label", colours)

    @property
    def regions(self) -> list[Bar]:
        rows = self.figures["regions"]
        colours = {row.region: COLOURS[0] for row in rows} | {"": UNLABELLED}
        return self._bars(rows, "region", "No region", colours)

    @property
    def top_urls(self) -> list[TopUrl]:
        return sorted(self.figures["top_urls"], key=lambda row: (-row.weight, row.url))

    @property
    def curve(self) -> list[CurvePoint]:
        return sorted(set(self.figures["curve"]))

    @property
    def end_of_head(self) -> CurvePoint | None:
        return max((point for point in self.curve if point.in_head), default=None)

    @property
    def coverage(self) -> list[tuple[str, str, int, int]]:
        """Each source of labels: its name and colour, and the requests and bytes that it took."""
        rows = self.figures["coverage"]
        requests, sizes = (_sums(rows, "label_source", m) for m in ("requests", "total_bytes"))
        return [(*look, requests[source], sizes[source]) for source, look in self._sources.items()]

    @property
    def _sources(self) -> dict[str, tuple[str, str]]:
        """Many projects import no list."""
        has_lists = any(row.label_source == "list" for row in self.figures["coverage"])
        return {name: look for name, look in LABEL_SOURCES.items() if has_lists or name != "list"}

    @property
    def coverage_by_day(self) -> list[dict[str, Any]]:
        totals = _sums(self.figures["coverage"], "dt", self.measure)
        days = [dt for dt, total in totals.items() if total]
        series = []
        for source, (name, colour) in self._sources.items():
            rows = (row for row in self.figures["coverage"] if row.label_source == source)
            sums = _sums(rows, "dt", self.measure)
            shares = [round(sums[dt] / totals[dt], 4) for dt in days]
            series.append({"name": name, "colour": colour, "x": days, "y": shares})
        return series

    def stacks(self, part: str, axis: str) -> list[dict[str, Any]]:
        """One series for each coloured category, then the others together, then the unlabelled."""
        groups = [(name, colour, {name}) for name, colour in self.colours.items()]
        others = {row.category for row in self.figures[part]} - {"", *self.colours}
        groups += [("Other", OTHER, others), ("No label", UNLABELLED, {""})]
        series = []
        for name, colour, categories in groups:
            rows = (row for row in self.figures[part] if row.category in categories)
            if sums := _sums(rows, axis, self.measure):
                series.append({"name": name, "colour": colour, "x": [*sums], "y": [*sums.values()]})
        return series

    def _bars(self, rows: list[Any], key: str, unnamed: str, colours: dict[str, str]) -> list[Bar]:
        """The largest, then the rest as one, then those with no name: together, everything."""
        requests, sizes = _sums(rows, key, "requests"), _sums(rows, key, "total_bytes")
        weights = _sums(rows, key, self.measure)

        def bar(label: str, names: list[str], *, named: bool) -> Bar:
            return Bar(
                label,
                sum(requests[name] for name in names),
                sum(sizes[name] for name in names),
                sum(weights[name] for name in names) / weights.total(),
                colours.get(names[0], OTHER) if len(names) == 1 else OTHER,
                named,
            )

        names = [name for name in _largest_first(weights) if name]
        shown = names if len(names) <= ROWS_SHOWN + 1 else names[:ROWS_SHOWN]
        bars = [bar(name, [name], named=True) for name in shown]
        if rest := names[len(shown) :]:
            bars.append(bar(f"{len(rest):,} others", rest, named=False))
        if "" in weights:
            bars.append(bar(unnamed, [""], named=False))
        return bars


def _sums(rows: Iterable[Any], key: str, measure: str) -> Counter[Any]:
    sums: Counter[Any] = Counter()
    for row in rows:
        sums[getattr(row, key)] += getattr(row, measure)
    return sums


def _largest_first(weights: Counter[str]) -> list[str]:
    return sorted(weights, key=lambda name: (-weights[name], name))
