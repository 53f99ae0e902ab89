"""A project's metrics, in Prometheus' text format.

All are gauges, since a redo, a drop or an erasure can lower any count. None has a day as a label.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files
from operator import attrgetter

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.exposition import generate_latest
from prometheus_client.registry import Collector
from sqlalchemy import Connection, func, select

from logpond.base.days import local_day, shift
from logpond.catalog.attempts import load_attempts
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import BEST_TO_WORST, Day, DayKey, Verdict, load_days
from logpond.catalog.schema import tallies
from logpond.export.pending import export_statuses
from logpond.monitoring.freshness import freshness_of_sources
from logpond.pipeline.status import stream_statuses
from logpond.warehouse.engine import HasWarehouse

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_BY_BUILD = attrgetter("build")
_OUTCOMES = {
    "landed": "rows_landed",
    "rejected": "rejected",
    "skipped": "skipped",
    "erased": "erased",
    "withdrawn": "withdrawn",
}


def alert_rules() -> str:
    return files("logpond.monitoring").joinpath("alerts.yml").read_text(encoding="utf-8")


def render_metrics(project: HasWarehouse) -> str:
    """It reads the catalog and asks the Kafka brokers. No engine or export's target is asked."""
    about = "When these metrics were collected."
    families = [GaugeMetricFamily("logpond_metrics_timestamp_seconds", about, int(time.time()))]
    if project.has_catalog:
        with project.catalog.read() as db:
            days = load_days(db, derived=True)
            families += [*_lines(project, db), *_days(project, db, days), *_builds(days.values())]
        families += [*_freshness(project), *_exports(project, days.values())]
    families += _streams(project)
    return generate_latest(_Collected([each for each in families if each.samples])).decode()


@dataclass
class _Collected(Collector):
    families: Sequence[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


def _gauge(
    name: str, about: str, label: str, values: Mapping[str, float | None]
) -> GaugeMetricFamily:
    """A value that is None has no sample."""
    family = GaugeMetricFamily(f"logpond_{name}", about, labels=[label])
    for key, value in values.items():
        if value is not None:
            family.add_metric([key], value)
    return family


def _freshness(project: HasCatalog) -> Iterator[GaugeMetricFamily]:
    sources = {each.source.name: each for each in freshness_of_sources(project)}
    limits = {name: each.source.settings.expect_every for name, each in sources.items()}
    yield _gauge(
        "source_last_record_timestamp_seconds",
        "When a new record of the source last landed.",
        "source",
        {name: each.arrival.arrived_at for name, each in sources.items()},
    )
    yield _gauge(
        "source_newest_event_timestamp_seconds",
        "The newest logged time among the source's records.",
        "source",
        {name: each.arrival.newest_event for name, each in sources.items()},
    )
    yield _gauge(
        "source_expect_every_seconds",
        "How long the source may go without a new record.",
        "source",
        {name: limit.total_seconds() for name, limit in limits.items() if limit},
    )
    meanings = {"silent": "has gone longer than expect_every", "retired": "is past its last day"}
    for state, meaning in meanings.items():
        flags = {name: each.state == state for name, each in sources.items()}
        yield _gauge(f"source_{state}", f"1 if the source {meaning}.", "source", flags)


def _lines(project: HasCatalog, db: Connection) -> Iterator[GaugeMetricFamily]:
    yesterday = shift(local_day(datetime.now(UTC), project.settings.zone), -1)
    sums = (func.sum(tallies.c[column]).label(outcome) for outcome, column in _OUTCOMES.items())
    ever = select(tallies.c.source, *sums).group_by(tallies.c.source)
    for name, about, query in (
        ("lines", "on all days", ever),
        ("recent_lines", "since yesterday began", ever.where(tallies.c.dt >= yesterday)),
    ):
        family = GaugeMetricFamily(
            f"logpond_source_{name}",
            f"The source's lines {about}, by what became of them.",
            labels=["source", "outcome"],
        )
        counted = {row["source"]: row for row in db.execute(query).mappings()}
        for source in (name for name, each in project.sources.items() if each.settings.land):
            for outcome in _OUTCOMES:
                count = counted[source][outcome] if source in counted else 0
                family.add_metric([source, outcome], int(count))
        yield family


def _days(
    project: HasCatalog, db: Connection, days: Mapping[DayKey, Day]
) -> Iterator[GaugeMetricFamily]:
    landing = (each.format.dataset for each in project.sources.values() if each.settings.land)
    datasets = sorted({*landing, *(dataset for dataset, _ in days)})
    # A sealed day can never be built again, so it must not keep an alert firing.
    counts = Counter((day.dataset, "sealed" if day.sealed else day.state) for day in days.values())
    # Prometheus takes "days" in a name for a unit of time.
    family = GaugeMetricFamily(
        "logpond_dataset_partitions",
        "The dataset's days in each state.",
        labels=["dataset", "state"],
    )
    for dataset in datasets:
        for state in (*BEST_TO_WORST, "sealed"):
            family.add_metric([dataset, state], counts[dataset, state])
    yield family
    crashed = Counter(each.dataset for each in load_attempts(db, days).values() if each.failed)
    yield _gauge(
        "dataset_crashed_rebuilds",
        "The dataset's days whose latest build stopped before it had judged them.",
        "dataset",
        {dataset: crashed[dataset] for dataset in datasets},
    )


def _builds(days: Iterable[Day]) -> Iterator[GaugeMetricFamily]:
    latest: dict[str, Verdict] = {}
    published: dict[str, float] = defaultdict(float)
    for day in days:
        if (verdict := day.verdict) and verdict.seconds is not None:
            latest[day.dataset] = max(verdict, latest.get(day.dataset, verdict), key=_BY_BUILD)
        if day.publication:
            published[day.dataset] = max(published[day.dataset], day.publication.published_at)
    yield _gauge(
        "last_build_duration_seconds",
        "How long the dataset's latest build took, for all of its days.",
        "dataset",
        {dataset: verdict.seconds for dataset, verdict in latest.items()},
    )
    yield _gauge(
        "last_build_timestamp_seconds",
        "When the dataset's latest build ended.",
        "dataset",
        {dataset: verdict.ended_at for dataset, verdict in latest.items()},
    )
    about = "When a day of the dataset was last published."
    yield _gauge("last_publish_timestamp_seconds", about, "dataset", published)


def _exports(project: HasWarehouse, days: Iterable[Day]) -> Iterator[GaugeMetricFamily]:
    now, published = time.time(), defaultdict[str, float](float)
    for day in days:
        if day.publication:
            published[day.dt] = max(published[day.dt], day.publication.published_at)
    up, pending, lag = {}, {}, {}
    for status in export_statuses(project):
        dts = {dt for each in status.tables for dt in (*each.days_to_send, *each.days_to_drop)}
        oldest = min((published[dt] for dt in dts if dt in published), default=now)
        # An export whose settings are wrong has no tables, and so no known lag.
        up[status.name] = not status.problems
        pending[status.name] = len(dts) if status.tables else math.nan
        lag[status.name] = max(now - oldest, 0) if status.tables else math.nan
    yield _gauge("export_up", "0 if the export is behind and its latest try failed.", "export", up)
    about = "The days that the export has yet to send or drop."
    yield _gauge("export_pending_partitions", about, "export", pending)
    about = "How long ago the day that has waited longest for the export was published."
    yield _gauge("export_lag_seconds", about, "export", lag)


def _streams(project: HasCatalog) -> Iterator[GaugeMetricFamily]:
    streams = {each["source"]: each for each in stream_statuses(project)}
    up = {name: not each["problem"] for name, each in streams.items()}
    yield _gauge("stream_up", "1 if the source's Kafka brokers answered.", "source", up)
    for name, key, about in (
        ("consumers", "consumers", "The running `logpond stream` processes that read the topic."),
        ("live_lag_messages", "live_lag", "Messages that no consumer has read. NaN if unknown."),
        ("landing_lag_messages", "landing_lag", "Messages that have not landed. NaN if unknown."),
        ("lost_messages", "lost", "Messages that Kafka deleted before they had landed."),
    ):
        values = {
            source: math.nan if each[key] is None else each[key]
            for source, each in streams.items()
            if key != "landing_lag" or project.source(source).settings.land
        }
        yield _gauge(f"stream_{name}", about, "source", values)
