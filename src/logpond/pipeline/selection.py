"""Which days to build."""

import logging
from collections.abc import Collection, Iterable
from datetime import UTC, datetime

from logpond.base.days import describe, end_of, local_day
from logpond.base.errors import LogpondError
from logpond.base.fingerprints import fingerprint
from logpond.catalog.attempts import load_attempts
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import Day, DayKey, Origin, is_derived, load_days
from logpond.catalog.derived import Windows
from logpond.catalog.ledger import source_counts
from logpond.config.project import HasSettings, Source
from logpond.pipeline.missing_days import missing_days, needless_days
from logpond.pipeline.missing_days import required_sources as required_sources
from logpond.pipeline.plugins import HasPipeline
from logpond.pipeline.suites import suite_files
from logpond.pipeline.transform import model_files
from logpond.storage.sources import open_store

log = logging.getLogger(__name__)


def build_settings(project: HasPipeline, *, derived: bool = False) -> str:
    """Changes with anything that could give a failed day another verdict."""
    settings = project.settings.model_dump(exclude={"airflow", "catalog", "dbt"})
    models = project.model_files if derived else model_files(project, project.datasets)
    files = [*suite_files(project), *models.values()]
    sites = [source.name for source in project.sources.values() if source.is_site]
    ends = {name: s.until for name, s in project.settings.sources.items() if s.until}
    settings |= {"until": ends} if ends else {}
    return fingerprint(settings, sites, [file.read_bytes() for file in files])


def due_days(
    project: HasPipeline, *, all_failed: bool = False, now: datetime | None = None
) -> list[Day]:
    """The stale days, the partial ones that have ended, and the failed ones with new settings.

    A day that has no line at all is due once its required sources have had their time.
    """
    now = now or datetime.now(UTC)
    missing = [Day(dataset=dataset, dt=dt) for dataset, dt in sorted(missing_days(project, now))]
    with project.catalog.read() as db:
        known = load_days(db).values()
        needless = needless_days(project, db)
    days = [
        day
        for day in (*known, *missing)
        if day.key not in needless
        if not day.is_empty or day.verdict or now >= patience_ends_at(project, day.dt)
    ]
    zone = project.settings.zone
    ended = {day.key for day in days if is_published_in_part(day) and now >= end_of(day.dt, zone)}
    due = ended | {day.key for day in _due(project, days, all_failed=all_failed)}
    return [day for day in days if day.key in due]


def is_published_in_part(day: Day) -> bool:
    """It is built again once it has ended, unless a person has put that version back.

    A derived day follows what it reads.
    """
    is_rolled_back = day.publication and day.publication.rollback
    is_left = day.sealed or is_rolled_back or is_derived(day.dataset)
    return day.is_partial and day.state == "published" and not is_left


def chosen_derived(
    project: HasPipeline, windows: Windows, dts: Collection[str] | None, *, all_failed: bool = False
) -> list[Day]:
    """The derived days that are due. With `dts`, those days and the due ones that read them."""
    due = _due(project, windows.derived_days(), all_failed=all_failed)
    if dts is None:
        return due
    named, reached = set(dts), windows.reach(dts) & {day.key for day in due}
    days = windows.derived_days()
    return [day for day in days if day.key in reached or (day.dt in named and not day.sealed)]


def _due(project: HasPipeline, days: Iterable[Day], *, all_failed: bool) -> list[Day]:
    waiting = [
        day
        for day in days
        if not day.sealed and (day.state != "published" or _lacks_mended_mart(project, day))
    ]
    settings = build_settings(project, derived=is_derived(waiting[0].dataset)) if waiting else ""
    return [
        day
        for day in waiting
        if day.state == "stale" or all_failed or (day.verdict and day.verdict.settings != settings)
    ]


def _lacks_mended_mart(project: HasPipeline, day: Day) -> bool:
    """Like a failed day, it is tried again once a file has changed."""
    held_up = day.publication.held_up if day.publication else ()
    return any(name in project.models and name not in project.graph.broken for name in held_up)


def named_days(
    project: HasCatalog, dts: Collection[str], *, unless_current: bool = False
) -> set[DayKey]:
    """The datasets to build on these days: those that have logs, or a source that must."""
    with project.catalog.read() as db:
        days = load_days(db, dts)
    today = local_day(datetime.now(UTC), project.settings.zone)
    begun = (dt for dt in dts if dt <= today)
    required = {(each.format.dataset, dt) for dt in begun for each in required_sources(project, dt)}
    current = {
        key
        for key, day in days.items()
        if unless_current and day.state == "published" and not is_published_in_part(day)
    }
    if sealed := {key for key, day in days.items() if day.sealed}:
        log.warning(
            "Not rebuilt, because their landed rows have expired: %s.",
            describe(dt for _, dt in sealed),
        )
    return (days.keys() | required) - current - sealed


def ready_days(project: HasPipeline, now: datetime) -> set[DayKey]:
    """The due days that a scheduled run may build now."""
    rested = (now - project.settings.settle).timestamp()
    due = [
        day
        for day in due_days(project, now=now)
        if now >= settled_at(project, day.dt) and (day.started_at or 0) <= rested
    ]
    awaited = awaited_sources(project, {day.dt for day in due}, now)
    return {day.key for day in due} - {(source.format.dataset, dt) for source, dt in awaited}


def days_to_try_again(project: HasCatalog, run: Origin, *, derived: bool = False) -> set[DayKey]:
    """The days that this DAG run left failed or unfinished.

    A later run may have taken them over. So if it has none, it gets all such days.
    """
    with project.catalog.read() as db:
        days = load_days(db, derived=derived)
        attempts = load_attempts(db, days)
    origins = {
        day.key: day.verdict.origin
        for day in days.values()
        if day.verdict and not day.sealed and day.state != "published"
        if not (day.publication and day.publication.build == day.verdict.build)
    }
    origins |= {key: attempt.origin for key, attempt in attempts.items() if attempt.failed}
    origins = {key: origin for key, origin in origins.items() if is_derived(key[0]) == derived}
    return {key for key, origin in origins.items() if origin == run} or set(origins)


def settled_at(project: HasSettings, dt: str) -> datetime:
    return end_of(dt, project.settings.zone) + project.settings.settle


def patience_ends_at(project: HasSettings, dt: str) -> datetime:
    return settled_at(project, dt) + project.settings.wait_for_required


def awaited_sources(
    project: HasCatalog, dts: Iterable[str], now: datetime
) -> list[tuple[Source, str]]:
    """The sources that are still worth waiting for on these days.

    Those are the required ones that have not delivered, and those whose marker is not there.
    When the wait is over the day is built all the same, so that it fails where people can see it.
    """
    recent = [dt for dt in dts if now < patience_ends_at(project, dt)]
    with project.catalog.read() as db:
        present = {(each.source, each.dt) for each in source_counts(db, recent) if each.rows_landed}
    return [
        (source, dt)
        for dt in recent
        for source in project.sources.values()
        if (source in required_sources(project, dt) and (source.name, dt) not in present)
        or awaits_marker(project, source, dt)
    ]


def awaited_marker(source: Source, dt: str) -> str | None:
    return source.settings.marker_for(dt) if source.settings.is_expected_on(dt) else None


def awaits_marker(project: HasSettings, source: Source, dt: str) -> bool:
    """A marker that cannot be looked for is not there yet. Landing reports the fault."""
    if (marker := awaited_marker(source, dt)) is None:
        return False
    try:
        with open_store(project, source) as store:
            return not store.exists(marker)
    except (LogpondError, OSError) as error:
        log.warning("Could not look for the marker %s of '%s': %s", marker, source.name, error)
        return True
