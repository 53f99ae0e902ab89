"""Arranging one site's figures for its overview."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from http.client import responses
from typing import Any

from logpond.report.figures import Figures
from logpond.report.palette import COLOURS, UNLABELLED
from logpond.report.site_figures import Error, Latency, Listed, SiteDay, Sites

PERCENTILES = {"p50_ms": "Median", "p95_ms": "95th percentile", "p99_ms": "99th percentile"}


@dataclass(frozen=True)
class Overview:
    place: int
    # Masked, unless numbers were asked for.
    host: str
    sites: Sites
    figures: Figures

    @cached_property
    def by_day(self) -> dict[str, SiteDay]:
        return {row.dt: row for row in self._rows("site_days")}

    def covered(self, days: Sequence[str]) -> int:
        """On how many of these days the site has published requests."""
        return sum(dt in self.by_day for dt in days)

    def total(self, measure: str, period: str = "days") -> int | None:
        """For the range, or the `later` or `earlier` period. None if retention hides it."""
        days = getattr(self.sites, period)
        rows = [self.by_day[dt] for dt in days if dt in self.by_day]
        if self._is_lost(measure, days):
            return None
        if measure != "visitors" or len(rows) < 2:
            return sum(int(getattr(row, measure)) for row in rows)
        if self.sites.lacks("page_views", days):
            return None
        field = "in_range" if period == "days" else f"in_{period}"
        return sum(int(getattr(row, field)) for row in self._rows("site_visitors"))

    @property
    def most_visitors(self) -> int:
        """On one day."""
        return max(filter(None, self._daily("visitors", self.sites.days)), default=0)

    @property
    def is_comparable(self) -> bool:
        """A period that lacks even part of a day would show a change that did not happen."""
        both = [*self.sites.earlier, *self.sites.later]
        is_whole = self.covered(both) == len(both) and self.sites.partial.isdisjoint(both)
        return bool(self.sites.earlier) and is_whole

    def listed(self, name: str) -> list[Listed]:
        return [row for row in self._rows("site_lists") if row.list_name == name]

    def is_unknown(self, name: str) -> bool:
        """Whether the list has rows, and no name in any."""
        return [row.name for row in self.listed(name)] == [""]

    @property
    def statuses(self) -> list[Listed]:
        return [
            row._replace(detail=responses.get(int(row.name or 0), ""))
            for row in self.listed("statuses")
        ]

    def errors(self, hundreds: int) -> list[Error]:
        return [row for row in self._rows("site_errors") if row.status // 100 == hundreds]

    def latency(self, split_by: str) -> list[Latency]:
        return [row for row in self._rows("site_latency") if row.split_by == split_by]

    @cached_property
    def charts(self) -> dict[str, dict[str, Any]]:
        days = self.sites.days
        charts: dict[str, dict[str, Any]] = {}
        series: list[dict[str, Any]]
        if len(days) > 1:
            measures = {"page_views": "Page views", "visitors": "Visitors"}
            if not self.listed("pages"):
                measures = {"requests": "Requests"}
            series = [
                {"name": name, "colour": colour, "x": days, "y": self._daily(measure, days)}
                for (measure, name), colour in zip(measures.items(), COLOURS, strict=False)
            ]
            later = self.sites.later
            if later[0] == days[0] and self.covered(self.sites.earlier):
                before = self._daily(next(iter(measures)), self.sites.earlier)
                name = f"{series[0]['name']}, previous period"
                series.insert(0, {"name": name, "colour": UNLABELLED, "x": later, "y": before})
            charts["days"] = {"kind": "line", "series": series}
            if self.sites.partial:
                charts["days"]["partial"] = sorted(self.sites.partial)
        if hours := {int(row.name): row.amount for row in self.listed("hours")}:
            views = {"name": "Page views", "colour": COLOURS[0], "x": [*hours]}
            series = [views | {"y": [*hours.values()]}]
            charts["hours"] = {"axis": "hours", "unit": "", "series": series}
        if timed := {row.name: row for row in self.latency("time")}:
            hourly = self.sites.is_hourly
            times = [f"{dt} {h:02}:00" for dt in days for h in range(24)] if hourly else days
            series = [
                {"name": name, "colour": colour, "x": times}
                | {"y": [getattr(timed.get(time), field, None) for time in times]}
                for (field, name), colour in zip(PERCENTILES.items(), COLOURS, strict=False)
            ]
            axis = "dayAndHour" if hourly else "days"
            charts["latency"] = {"kind": "line", "axis": axis, "suffix": " ms"}
            charts["latency"]["series"] = series[::-1]
        return {f"site-{self.place}-{name}": chart for name, chart in charts.items()}

    def _daily(self, measure: str, days: Sequence[str]) -> list[int | None]:
        return [
            getattr(self.by_day.get(dt), measure, 0)
            if dt in self.sites.built and not self._is_lost(measure, [dt])
            else None
            for dt in days
        ]

    def _is_lost(self, measure: str, days: Sequence[str]) -> bool:
        """One source's figures are in no daily mart."""
        marts = dict.fromkeys(("visitors", "page_views"), "page_views")
        marts |= dict.fromkeys(("sessions", "bounces"), "sessions")
        mart = marts.get(measure, "request_traffic")
        return bool(self.sites.scope.source) and self.sites.lacks(mart, days)

    def _rows(self, name: str) -> list[Any]:
        return [row for row in self.figures[name] if row.site == self.place]
