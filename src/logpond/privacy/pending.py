"""What an erasure has yet to reach: undeclared tables, the totals of published days, exports."""

from collections.abc import Iterator
from datetime import UTC, datetime

from sqlalchemy import Connection

from logpond.base.days import describe
from logpond.base.findings import OVERDUE, Finding, Severity
from logpond.catalog import erasures
from logpond.catalog.database import slices
from logpond.catalog.days import Day, load_days
from logpond.catalog.erasures import Pending
from logpond.catalog.schema import replaced_folders
from logpond.config.project import HasSettings
from logpond.pipeline.plugins import Gap, HasPipeline, KeepsCopies
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import add_partitions


def days_to_rebuild(project: HasSettings, db: Connection, erasure_id: int) -> list[Day]:
    """The days whose published totals still count the person, and can be built again."""
    versions = erasures.load_pending_days(db, erasure_id)
    days = load_days(db, (dt for _, dt in versions))
    return [
        day
        for key, version in versions.items()
        if (day := days.get(key)) and not day.sealed and day.dataset in project.datasets
        if day.publication and day.publication.landed_version < version
    ]


def gaps(project: HasPipeline, erasure_id: int) -> Iterator[Gap]:
    """None of them names the person, since it may end up in a log."""
    with project.catalog.read() as db:
        if (pending := erasures.load_pending(db, erasure_id)) is None:
            return
        days = days_to_rebuild(project, db, erasure_id)
    for table in pending.tables:
        yield Gap(
            f"{table} has the id in a column that is no longer declared, where it may be the "
            "person's or some other value.",
            "Declare that dataset, model or column again, then `logpond run`.",
        )
    if failed := [day.dt for day in days if day.state == "failed"]:
        yield Gap(
            f"the totals of {describe(failed)} still count the person, since the checks failed.",
            "See `logpond status`. Fix the cause and `logpond run`, or add `--accept REASON`.",
        )
    if stale := [day.dt for day in days if day.state != "failed"]:
        yield Gap(
            f"the totals of {describe(stale)} still count the person.",
            "Build those days with `logpond run`.",
            is_stuck=False,
        )
    for feature in project.features:
        if isinstance(feature, KeepsCopies):
            yield from feature.outdated_copies(project)


def close_erasures(project: HasPipeline) -> None:
    """Note which are complete, so that an export that falls behind later does not reopen them."""
    with project.catalog.read() as db:
        finished = [each.erasure_id for each in erasures.load_erasures(db) if each.finished]
        waiting = [number for number in finished if erasures.load_pending(db, number)]
    for number in waiting:
        if not any(gaps(project, number)):
            _close(project, number)


def _close(project: HasWarehouse, erasure_id: int) -> None:
    """The versions that the rebuilt days replaced go too, since they list the person's URLs."""
    with project.catalog.write() as db:
        dts = sorted({dt for _, dt in erasures.load_pending_days(db, erasure_id)})
        for some in slices(dts):
            of_days = replaced_folders.c.dt.in_(some)
            db.execute(replaced_folders.update().where(of_days).values(replaced_at=0))
        erasures.drop_pending(db, erasure_id)
    if dts:
        add_partitions(project)


def check_erasures(project: HasPipeline) -> Iterator[Finding]:
    """A finding never names the person, since it may end up in a log."""
    if not project.has_catalog:
        return
    with project.catalog.read() as db:
        pending = {
            each: erasures.load_pending(db, each.erasure_id) or Pending()
            for each in erasures.load_erasures(db)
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
