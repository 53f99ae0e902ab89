"""What an erasure has yet to reach: undeclared tables, the totals of published days, exports."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection

from logpond.catalog.database import slices
from logpond.catalog.days import Day, load_days
from logpond.catalog.erasures import drop_pending, load_erasures, load_pending, load_pending_days
from logpond.catalog.schema import replaced_folders
from logpond.days import describe
from logpond.export.status import export_statuses
from logpond.project import Project
from logpond.warehouse.follow import add_partitions


@dataclass(frozen=True)
class Gap:
    what: str
    remedy: str
    # Whether it takes more than the next run to close it.
    is_stuck: bool = True


def days_to_rebuild(project: Project, db: Connection, erasure_id: int) -> list[Day]:
    """The days whose published totals still count the person, and can be built again."""
    versions = load_pending_days(db, erasure_id)
    days = load_days(db, (dt for _, dt in versions))
    return [
        day
        for key, version in versions.items()
        if (day := days.get(key)) and not day.sealed and day.dataset in project.datasets
        if day.publication and day.publication.landed_version < version
    ]


def gaps(project: Project, erasure_id: int) -> Iterator[Gap]:
    """None of them names the person, since it may end up in a log."""
    with project.catalog.read() as db:
        if (pending := load_pending(db, erasure_id)) is None:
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
    for export in export_statuses(project):
        if export.problems or not all(table.up_to_date for table in export.tables):
            yield Gap(
                f"the export '{export.name}' is behind, and may still hold the person.",
                "See `logpond exports`, then `logpond exports --send`.",
                is_stuck=bool(export.problems),
            )


def close_erasures(project: Project) -> None:
    """Note which are complete, so that an export that falls behind later does not reopen them."""
    with project.catalog.read() as db:
        finished = [each.erasure_id for each in load_erasures(db) if each.finished]
        waiting = [number for number in finished if load_pending(db, number)]
    for number in waiting:
        if not any(gaps(project, number)):
            _close(project, number)


def _close(project: Project, erasure_id: int) -> None:
    """The versions that the rebuilt days replaced go too, since they list the person's URLs."""
    with project.catalog.write() as db:
        dts = sorted({dt for _, dt in load_pending_days(db, erasure_id)})
        for some in slices(dts):
            of_days = replaced_folders.c.dt.in_(some)
            db.execute(replaced_folders.update().where(of_days).values(replaced_at=0))
        drop_pending(db, erasure_id)
    if dts:
        add_partitions(project)
