"""What an erasure has yet to reach: undeclared tables, the totals of published days, exports."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime

from sqlalchemy import Connection

from logpond.base.days import describe
from logpond.base.findings import OVERDUE, Finding, Severity
from logpond.catalog import erasures
from logpond.catalog.built_with import load_built_with
from logpond.catalog.database import slices
from logpond.catalog.days import Day, is_derived, load_days
from logpond.catalog.derived import load_derived, load_windows, mart_name
from logpond.catalog.erasures import Pending
from logpond.catalog.partitions import load_partitions
from logpond.catalog.schema import replaced_folders
from logpond.config.project import HasSettings
from logpond.pipeline.model_files import dataset_of, is_model
from logpond.pipeline.plugins import Gap, HasPipeline, KeepsCopies
from logpond.pipeline.reports import describe_waits
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import add_partitions


def days_to_rebuild(project: HasSettings, db: Connection, erasure_id: int) -> list[Day]:
    """The days whose published totals still count the person, and can be built again."""
    versions = erasures.load_pending_days(db, erasure_id)
    days = load_days(db, (dt for _, dt in versions), derived=True)
    datasets = project.datasets.keys() | load_derived(db).keys()
    return [
        day
        for key, version in versions.items()
        if (day := days.get(key)) and not day.sealed and day.dataset in datasets
        if day.publication and day.publication.landed_version < version
    ]


def _held_up_marts(project: HasPipeline, db: Connection, erasure_id: int) -> dict[str, set[str]]:
    """Each mart that keeps rows from before the erasure since its model broke, with their days."""
    keys = erasures.load_pending_days(db, erasure_id)
    dts = {dt for _, dt in keys}
    present, days = load_partitions(db, dts), load_days(db, dts).values()
    published = [(d, d.publication) for d in days if d.key in keys and d.publication]
    records = load_built_with(db, (each.built_with for _, each in published if each.built_with))
    # A build knows nothing of a model that is deleted or misplaced, so no day has it as held up.
    owners = dict.fromkeys((erasures.load_pending(db, erasure_id) or Pending()).held_up, "")
    owners |= {f"marts.{p.stem}": dataset_of(p) or "" for p in project.refused_files if is_model(p)}
    owners |= {
        name: table.dataset or "" for name, table in project.tables.items() if name in owners
    }
    found = defaultdict(set)
    for day, publication in published:
        built = records[publication.built_with].models if publication.built_with else {}
        missed = {
            table
            for table, owner in owners.items()
            if owner == day.dataset or not (owner in project.datasets or is_derived(owner))
            if mart_name(table) not in built
        }
        for table in missed.union(f"marts.{name}" for name in publication.held_up):
            if (table, day.dt) in present and not day.sealed:
                found[table].add(day.dt)
    return found


def gaps(project: HasPipeline, erasure_id: int) -> Iterator[Gap]:
    """None of them names the person, since it may end up in a log."""
    with project.catalog.read() as db:
        if (pending := erasures.load_pending(db, erasure_id)) is None:
            return
        days, windows = days_to_rebuild(project, db, erasure_id), load_windows(db)
        held_up = _held_up_marts(project, db, erasure_id)
    for table, dts in sorted(held_up.items()):
        name = mart_name(table)
        yield Gap(
            f"{table} is blocked by a broken model, so its rows of {describe(dts)} may still hold "
            "or count the person.",
            f"Fix the model {name}, then `logpond run --outdated`. Or delete it, then "
            f"`logpond drop-table {name} --yes`.",
        )
    derived = (day for day in days if day.dataset in windows.marts)
    waiting = {day.key: why for day in derived if (why := windows.waits_for(day))}
    days = [day for day in days if day.key not in waiting]
    for wait in describe_waits(waiting):
        yield Gap(
            f"totals still count the person, since {wait}",
            "Have that published with `logpond run`, which then builds these days too.",
            is_stuck=False,
        )
    for table in pending.tables:
        yield Gap(
            f"{table} has the id in a column that is no longer declared or built, where it may be "
            "the person's or some other value.",
            "Declare that dataset, model or column again, or switch it on, then `logpond run`.",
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
            continue
        with project.catalog.write() as db:
            if pending := erasures.load_pending(db, number):
                held_up = tuple(sorted(_held_up_marts(project, db, number)))
                erasures.save_pending(db, number, pending.changed(held_up=held_up))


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
