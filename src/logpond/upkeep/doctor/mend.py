"""Making the warehouse follow the catalog again, as after a restore."""

from sqlalchemy import select

from logpond.catalog import schema
from logpond.catalog.database import put, set_mark
from logpond.catalog.leases import Lease, lease
from logpond.landing.plans import Plan, drop_plan
from logpond.project import Project
from logpond.upkeep.doctor.records import Records, read_records
from logpond.upkeep.doctor.rows import opens
from logpond.upkeep.doctor.survey import LostFile, Survey, refuse_empty_catalog, survey
from logpond.warehouse.change import Change
from logpond.warehouse.follow import add_partitions, hold_warehouse
from logpond.warehouse.tables import DAY_STATUS, LOAD_AUDIT


def plan_mending(project: Project) -> list[str]:
    """What `mend` would do now. Changes nothing."""
    records, found = _look(project)
    return [
        *(f"Drop the open landing of '{each.plan.source}'." for each in records.landings),
        *(f"Drop the open build {build.number}." for build in records.builds),
        *(f"Delete {path}." for path in found.strays),
        *(f"Write {lost.path} again." for lost in _lost_bookkeeping(project, records, found)),
        f"Point all {len(records.partitions):,} partitions at the catalog's folders; "
        f"{len(found.mispointed):,} are wrong now.",
    ]


def mend(project: Project) -> None:
    """It can be repeated after a crash. What it drops, the next run lands or builds again."""
    records, found = _look(project)
    for landing in records.landings:
        _drop_landing(project, landing.plan.source)
    with hold_warehouse(project), project.catalog.write() as db:
        db.execute(schema.builds.delete())
        set_mark(db, "declared", "")
        keys = {*records.partitions, *found.mispointed}
        put(db, schema.pending_pointers, [{"table_name": name, "dt": dt} for name, dt in keys])
    add_partitions(project)

    # Only now does no partition show a stray version. Under the lease, no new file passes for one.
    with hold_warehouse(project) as held:
        records, found = _look(project)
        for path in found.strays:
            project.storage.delete(path)
        _write_again(project, held, _lost_bookkeeping(project, records, found))
    add_partitions(project)


def _look(project: Project) -> tuple[Records, Survey]:
    records = read_records(project)
    found = survey(project, records)
    refuse_empty_catalog(records, found)
    return records, found


def _drop_landing(project: Project, source: str) -> None:
    with lease(project.catalog, f"source {source}"), project.catalog.write() as db:
        if stored := db.scalar(select(schema.landings.c.plan).filter_by(source=source)):
            drop_plan(db, Plan(**stored))


def _lost_bookkeeping(project: Project, records: Records, found: Survey) -> list[LostFile]:
    """The two tables that are written from the catalog alone. Their files are tiny."""
    missing = {lost.path for lost in found.missing}
    files = (
        LostFile(partition, file)
        for partition in records.partitions.values()
        if partition.table_name in (DAY_STATUS.qualified, LOAD_AUDIT)
        for file in partition.files
    )
    return [each for each in files if each.path in missing or not opens(project, each.path)]


def _write_again(project: Project, held: Lease, lost: list[LostFile]) -> None:
    change = Change(project, held, {each.partition.dt for each in lost})
    for each in lost:
        change.replace(*each.partition.key, [])
    with change.commit():
        pass
