"""Whether what was to be deleted is gone: forgotten people, and days past their retention."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from logpond.catalog.erasures import unfinished_erasures
from logpond.days import describe
from logpond.project import Project
from logpond.upkeep.doctor.findings import Finding
from logpond.upkeep.retention import plan_expiry, retention_by_table

# Maintenance is nightly, so by then it has missed a turn.
OVERDUE = timedelta(days=2)


def check_erasures(project: Project) -> Iterator[Finding]:
    """A finding never names the person, since it may end up in a log."""
    if not project.has_catalog:
        return
    with project.catalog.read() as db:
        unfinished = unfinished_erasures(db)
    for erasure in unfinished:
        began = datetime.fromtimestamp(erasure.requested_at, project.settings.zone)
        yield Finding(
            f"The erasure that began on {began:%Y-%m-%d at %H:%M} is not finished, so tables may "
            "still hold that person.",
            "Unless it is still at work, finish it with `logpond run`.",
            "problem" if datetime.now(UTC) - began > OVERDUE else "warning",
        )


def check_retention(project: Project) -> Iterator[Finding]:
    if not (retention_by_table(project) and project.has_catalog):
        return
    overdue = plan_expiry(project, datetime.now(UTC) - OVERDUE)
    by_table = defaultdict(list)
    for table, dt in overdue.partitions:
        by_table[table].append(dt)
    for table, dts in by_table.items():
        yield Finding(
            f"{table} is past its retention on {describe(dts)}.",
            "See what `logpond maintain` would do, then run `logpond maintain --yes`. "
            "In Airflow, see that the maintenance DAG runs.",
            "warning",
        )
    if overdue.postponed:
        yield Finding(
            f"Past their retention, but kept until they are built: {describe(overdue.postponed)}.",
            "Build them with `logpond run`.",
            "warning",
        )
