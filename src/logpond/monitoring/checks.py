"""What the doctor says of the sources' deliveries."""

from collections.abc import Iterator
from datetime import UTC, datetime

from logpond.base.days import describe
from logpond.base.findings import Finding
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import load_days
from logpond.catalog.ledger import source_counts
from logpond.config.project import Source
from logpond.monitoring.freshness import freshness_of_sources, length_of
from logpond.pipeline.missing_days import expected_days
from logpond.pipeline.selection import patience_ends_at

RETIRE = "If it has ended for good, set its 'until' to its last day."


def last_records(project: HasCatalog) -> Iterator[str]:
    for each in freshness_of_sources(project):
        retired = f" It is retired since {each.source.settings.until} ended."
        yield f"{each.source.name}: {each.last_record}.{retired * each.source.is_retired}"


def check_deliveries(project: HasCatalog) -> Iterator[Finding]:
    for each in freshness_of_sources(project):
        if each.state == "silent" and (limit := each.source.settings.expect_every):
            yield Finding(
                f"{each.source.name} is silent: no record has landed for over {length_of(limit)}.",
                f"Check what writes and ships its logs, and that runs still take place. {RETIRE}",
            )
        if each.source.settings.required:
            yield from _check_required(project, each.source)


def _check_required(project: HasCatalog, source: Source) -> Iterator[Finding]:
    now = datetime.now(UTC)
    with project.catalog.read() as db:
        dts = expected_days(db, source, now)
        counts = [each for each in source_counts(db, dts) if each.source == source.name]
        days = [day for day in load_days(db, dts).values() if day.dataset == source.format.dataset]
    delivered = {each.dt for each in counts if each.good_records}
    excused = {
        day.dt for day in days if day.sealed or (day.publication and day.publication.accepted)
    }
    missing = set(dts) - delivered - excused
    if overdue := {dt for dt in missing if now >= patience_ends_at(project, dt)}:
        yield Finding(
            f"{source.name} is required, and has no records for {describe(overdue)}.",
            f"Deliver those logs and run again, or publish the days with --accept. {RETIRE}",
        )
    if awaited := missing - overdue:
        yield Finding(
            f"{source.name} is required, and has no records yet for {describe(awaited)}.",
            "A day fails if they have not come once 'settle' and 'wait_for_required' have passed.",
            "warning",
        )
