"""Each day's state, counts and checks, as plain data."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from itertools import groupby
from typing import Any

from logpond.base.days import iso_moment
from logpond.catalog.attempts import Attempt, load_attempts
from logpond.catalog.checks import CheckResult, load_results
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import BEST_TO_WORST, Day, Rollback, load_days
from logpond.catalog.derived import load_windows, mart_name
from logpond.catalog.ledger import COUNTS, SourceCounts, source_counts

# What has landed so far, then what the published version holds.
TOTALS = ("records_read", *COUNTS, "duplicates", "rows_published")
_OF_LANDED_DAYS = ("dataset", "sources", "reference_versions", "held_up")


def day_statuses(project: HasCatalog, dts: Collection[str] | None = None) -> list[dict[str, Any]]:
    """One entry a day, oldest first. Its state is the worst of its datasets'."""
    if not project.has_catalog:
        return []
    with project.catalog.read() as db:
        days = list(load_days(db, dts).values())
        attempts = load_attempts(db, {day.key: day for day in days})
        counts = source_counts(db, (day.dt for day in days))
        results = load_results(db, (day.verdict.build for day in days if day.verdict))
    counts_of, results_of = defaultdict(list), defaultdict(list)
    for each in counts:
        counts_of[each.dataset, each.dt].append(each)
    for result in results:
        results_of[result.dataset, result.dt, result.build].append(result)

    def dataset_status(day: Day) -> dict[str, Any]:
        latest = results_of[*day.key, day.verdict.build] if day.verdict else []
        return _dataset(day, counts_of[day.key], latest, attempts.get(day.key))

    return [
        _day(dt, [dataset_status(day) for day in datasets])
        for dt, datasets in groupby(days, key=lambda day: day.dt)
    ]


def derived_statuses(
    project: HasCatalog, dts: Collection[str] | None = None
) -> list[dict[str, Any]]:
    """One entry for each day of each derived mart, oldest first."""
    if not project.has_catalog:
        return []
    with project.catalog.read() as db:
        windows = load_windows(db)
        days = [day for day in windows.derived_days() if dts is None or day.dt in dts]
        attempts = load_attempts(db, {day.key: day for day in days})
        results = load_results(db, (day.verdict.build for day in days if day.verdict))
    results_of = defaultdict(list)
    for result in results:
        results_of[result.dataset, result.dt, result.build].append(result)

    def status(day: Day) -> dict[str, Any]:
        latest = results_of[*day.key, day.verdict.build] if day.verdict else []
        about = _dataset(day, [], latest, attempts.get(day.key))
        return {
            "dt": day.dt,
            "mart": mart_name(day.dataset),
            **{k: v for k, v in about.items() if k not in _OF_LANDED_DAYS},
            "failed_checks": list(day.verdict.failed_checks if day.verdict else ()),
            "waits_for": None if day.state == "published" else windows.waits_for(day),
        }

    return list(map(status, days))


def stream_statuses(project: HasCatalog) -> list[dict[str, Any]]:
    """One entry for each Kafka source. All the brokers are asked at once."""
    sources = [source for source in project.sources.values() if source.settings.topic]
    if not sources:
        return []
    from logpond.landing.kafka.status import topic_status

    with ThreadPoolExecutor(len(sources)) as pool:
        return [asdict(each) for each in pool.map(partial(topic_status, project), sources)]


def _day(dt: str, datasets: Sequence[dict[str, Any]]) -> dict[str, Any]:
    sources = [source for dataset in datasets for source in dataset["sources"]]
    checks = [check for dataset in datasets for check in dataset["checks"]]
    return {
        "dt": dt,
        "state": max((dataset["state"] for dataset in datasets), key=BEST_TO_WORST.index),
        "partial": any(dataset["partial"] for dataset in datasets),
        **{name: sum(source[name] for source in sources) for name in TOTALS},
        "failed_checks": [check["name"] for check in checks if check["outcome"] == "failed"],
        "warnings": [check["name"] for check in checks if check["outcome"] == "warned"],
        "datasets": datasets,
    }


def _rollback(rollback: Rollback) -> dict[str, Any]:
    return rollback.stored() | {"at": iso_moment(rollback.at)}


def _attempt(attempt: Attempt) -> dict[str, Any]:
    return {
        "state": "crashed" if attempt.failed else "running",
        "started_at": iso_moment(attempt.started_at),
        "run": attempt.origin and attempt.origin.stored(),
    }


def _dataset(
    day: Day,
    counts: Sequence[SourceCounts],
    results: Sequence[CheckResult],
    attempt: Attempt | None,
) -> dict[str, Any]:
    published = day.publication
    audits = {audit.source: audit for audit in published.audit} if published else {}
    return {
        "dataset": day.dataset,
        "state": day.state,
        "sealed": day.sealed,
        "published_at": published and iso_moment(published.published_at),
        "partial": day.is_partial,
        "published_by": published and published.origin and published.origin.stored(),
        "checked_by": day.verdict and day.verdict.origin and day.verdict.origin.stored(),
        "rebuild": attempt and _attempt(attempt),
        "build": published and published.build,
        "reference_versions": published and published.reference_versions,
        "accepted": published and published.accepted,
        "held_up": list(published.held_up) if published else [],
        "rollback": published and published.rollback and _rollback(published.rollback),
        "sources": [
            {
                "source": each.source,
                **{name: getattr(each, name) for name in ("records_read", *COUNTS)},
                **{name: getattr(audits.get(each.source), name, 0) for name in TOTALS[-2:]},
            }
            for each in counts
        ],
        "checks": [
            r.model_dump(include={"name", "outcome", "expected", "observed"}) for r in results
        ],
    }
