"""Whether what was to be deleted is gone: forgotten people, and days past their retention."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from logpond.catalog.erasures import Pending, load_erasures, load_pending
from logpond.days import describe
from logpond.privacy.pending import gaps
from logpond.project import Project
from logpond.upkeep.doctor.findings import Finding, Severity
from logpond.upkeep.retention import plan_expiry, retention_by_table

# Maintenance is nightly, so by then it has missed a turn.
OVERDUE = timedelta(days=2)


def check_erasures(project: Project) -> Iterator[Finding]:
    """A finding never names the person, since it may end up in a log."""
    if not project.has_catalog:
        return
    with project.catalog.read() as db:
        pending = {
            each: load_pending(db, each.erasure_id) or Pending() for each in load_erasures(db)
        }
    for erasure in pending:
        began = datetime.fromtimestamp(erasure.requested_at, project.settings.zone)
        which = f"The erasure that began on {began:%Y-%m-%d at %H:%M}"
        by_age: Severity = "problem" if datetime.now(UTC) - began > OVERDUE else "warning"
        if not erasure.finished and not pending[erasure].tables:
            yield Finding(
                f"{which} is not finished, so tables may still hold that person.",
                "Unless it is still at work, finish it with `logpond run`.",
                by_age,
            )
            continue
        for gap in gaps(project, erasure.erasure_id):
            severity = "problem" if gap.is_stuck else by_age
            yield Finding(f"{which} is not complete: {gap.what}", gap.remedy, severity)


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
