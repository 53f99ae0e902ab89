"""The report: one HTML file that works offline."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from logpond.base.days import parse_day
from logpond.base.errors import InputError
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import is_derived
from logpond.catalog.partitions import load_partitions
from logpond.config.project import HasSettings
from logpond.pipeline.plugins import HasPipeline
from logpond.report import figures, health
from logpond.report.figures import Criterion, Example, Figures, Reason, SearchFunction
from logpond.report.markup import own_script, plotly_script, render
from logpond.report.masking import mask, observation_mask
from logpond.report.own_charts import OwnChart, own_charts
from logpond.report.palette import COLOURS, ON_DARK
from logpond.report.scope import EVERYTHING, Scope
from logpond.report.site_advice import missing
from logpond.report.site_figures import ENOUGH_REQUESTS, Sites, choose_sites
from logpond.report.site_overview import Overview
from logpond.report.traffic import Traffic

DEFAULT_DAYS = 400


@dataclass(frozen=True)
class Report:
    statuses: list[health.Status]
    objections: list[health.FailedCheck]
    figures: Figures
    traffic: Traffic
    scope: Scope = EVERYTHING
    sites: Sites | None = None
    overviews: Sequence[Overview] = ()
    # By the name of their figures.
    own_charts: dict[str, OwnChart] = field(default_factory=dict)

    @property
    def rejects(self) -> list[tuple[Reason, list[Example]]]:
        """The commonest reason first, each with its examples."""
        examples = self.figures["examples"]
        return [
            (each, [e for e in examples if (e.source, e.reason) == (each.source, each.reason)])
            for each in sorted(self.figures["reasons"], key=lambda each: -each.records)
        ]

    @property
    def searches(self) -> list[tuple[SearchFunction, list[Criterion]]]:
        """The busiest function first, each with its criteria from most used to least."""
        criteria = sorted(self.figures["criteria"], key=lambda each: -each.uses)
        return [
            (function, [c for c in criteria if c.function_name == function.function_name])
            for function in sorted(self.figures["searches"], key=lambda each: -each.searches)
        ]


def write_report(
    project: HasPipeline,
    path: Path,
    first: str | None = None,
    last: str | None = None,
    *,
    host: str | None = None,
    source: str | None = None,
    phone_numbers: bool = False,
) -> None:
    page = render_report(
        project, first, last, host=host, source=source, phone_numbers=phone_numbers
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Name another file."
        ) from None


def gather(
    project: HasPipeline,
    first: str | None = None,
    last: str | None = None,
    *,
    host: str | None = None,
    source: str | None = None,
    phone_numbers: bool = False,
) -> Report:
    """Everything that the page says. Numbers are masked here, so no template can forget to."""
    host, source = (host or "").strip().lower(), (source or "").strip()
    scope = Scope(host or None, project.source(source).name if source else None)
    own = {f"own-{n}": chart for n, chart in enumerate(own_charts(project))}
    statuses = health.chosen_statuses(project, first, last, DEFAULT_DAYS)
    clean = str if phone_numbers else mask
    clean_observed = str if phone_numbers else observation_mask(project)
    sites, engine = choose_sites(project, statuses, scope), project.settings.engine
    queries = sites.queries(engine) if sites else {}
    for name, chart in own.items():
        days = health.published_days(statuses, chart.table.dataset or "")
        if is_derived(chart.table.dataset):
            days = [status["dt"] for status in statuses]
        if days:
            queries[name] = chart.query(days, scope, engine)
    fetched = figures.fetch_figures(project, statuses, clean, scope, queries)
    overviews = (
        [
            Overview(place, clean(each.host), sites, fetched)
            for place, each in enumerate(sites.shown)
        ]
        if sites
        else []
    )
    return Report(
        statuses,
        health.failed_checks(statuses, clean, clean_observed),
        fetched,
        Traffic(fetched, project.settings.ranking.by),
        scope,
        sites,
        overviews,
        own,
    )


def render_report(
    project: HasPipeline,
    first: str | None = None,
    last: str | None = None,
    *,
    host: str | None = None,
    source: str | None = None,
    phone_numbers: bool = False,
    served: bool = False,
) -> str:
    """The page as text. One that is `served` has a form for choosing days and a site."""
    first, last = (parse_day(day) if day else None for day in (first, last))
    report = gather(project, first, last, host=host, source=source, phone_numbers=phone_numbers)
    statuses, by_source = report.statuses, health.record_counts(report.statuses)
    if chosen := report.scope.source:
        by_source = {name: counts for name, counts in by_source.items() if name == chosen}
    charts = _charts(project, report)
    hosts = [each.host for each in report.sites.hosts] if report.sites else []
    return render(
        "report.html",
        [f"{plotly_script()}\n{own_script('charts.js')}"] if charts else [],
        **vars(report),
        rejects=report.rejects,
        searches=report.searches,
        charts=charts,
        on_dark=ON_DARK,
        partial=health.partial_days(statuses),
        partial_traffic=health.partial_days(statuses, "http"),
        project=project,
        asked={"first": first, "last": last},
        served=served,
        clean=str if phone_numbers else mask,
        hosts=[each for each in hosts if each and mask(each) == each],
        missing=missing,
        enough_requests=ENOUGH_REQUESTS,
        phone_numbers=phone_numbers,
        written=datetime.now(project.settings.zone),
        months=list(health.months(statuses)),
        shown_state=health.shown_state,
        states=Counter(map(health.shown_state, statuses)),
        by_source=by_source,
        total=sum(by_source.values(), Counter()),
        sealed=health.sealed_days(statuses),
        recent=_ranked_days(project, statuses) if report.traffic.top_urls else [],
    )


def _ranked_days(project: HasCatalog, statuses: list[health.Status]) -> list[str]:
    """The days behind the top URLs. Retention may have dropped the ranking of the older ones."""
    recent = health.published_days(statuses, "http")[-figures.RECENT_DAYS :]
    with project.catalog.read() as db:
        kept = load_partitions(db, recent)
    return [dt for dt in recent if ("marts.url_traffic", dt) in kept] or recent


def _charts(project: HasSettings, report: Report) -> dict[str, Any]:
    """What `charts.js` draws, by the id of the element that it goes in."""
    charts = _traffic_charts(project, report.traffic) if report.traffic.requests else {}
    if calls := report.figures["calls"]:
        series = {"x": [day.dt for day in calls], "y": [day.calls for day in calls]}
        charts["calls"] = {"unit": "", "series": [series | {"name": "Calls", "colour": COLOURS[0]}]}
    counted: dict[str, str | None] = {"days": "http", "calls": "call"}
    for site in report.overviews:
        charts |= site.charts
    for name, own in report.own_charts.items():
        if own.is_by_day and (rows := report.figures.get(name)):
            days = [status["dt"] for status in report.statuses]
            charts[name] = {"kind": own.request.kind, "series": own.series(rows, days)}
            counted[name] = None if is_derived(own.table.dataset) else own.table.dataset
    for name, dataset in counted.items():
        if name in charts and (partial := health.partial_days(report.statuses, dataset)):
            charts[name]["partial"] = partial
    return charts


def _traffic_charts(project: HasSettings, traffic: Traffic) -> dict[str, Any]:
    unit = "B" if traffic.measure == "total_bytes" else ""
    charts: dict[str, Any] = {
        "days": {"unit": unit, "series": traffic.stacks("days", "dt")},
        "hours": {"unit": unit, "series": traffic.stacks("hours", "event_hour")},
    }
    if head := traffic.end_of_head:
        charts["curve"] = {
            "x": [point.traffic_rank for point in traffic.curve],
            "y": [point.cumulative_share for point in traffic.curve],
            "head": head.traffic_rank,
            "line": project.settings.ranking.head_share,
        }
    if any(getattr(row, traffic.measure) for row in traffic.figures["coverage"]):
        charts["coverage"] = {"unit": "%", "series": traffic.coverage_by_day}
    return charts
