"""Making the warehouse follow the catalog again, as after a restore."""

from logpond.catalog import schema
from logpond.catalog.database import put, set_mark
from logpond.catalog.leases import Lease, lease
from logpond.catalog.partitions import PartitionKey, load_moves
from logpond.landing.plans import drop_open_plan
from logpond.maintenance.doctor.rows import is_damaged
from logpond.maintenance.doctor.survey import LostFile, Records, Survey, read_records, survey
from logpond.storage.warehouse_files import SET_ASIDE, move_what_is_there
from logpond.warehouse.change import Change
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import WAREHOUSE_LEASE, add_partitions, show_partitions, stamp_warehouse
from logpond.warehouse.tables import COLLECTED_PAGES, DAY_STATUS, DERIVED_STATUS, LOAD_AUDIT
from logpond.warehouse.unknown_files import KEEP_SET_ASIDE, find_set_aside, set_aside


def plan_repair(project: HasWarehouse, *, adopt: bool = False) -> list[str]:
    """What `repair` would do now. Changes nothing."""
    _require_repairable(project, adopt=adopt)
    records = read_records(project)
    found = survey(project, records)
    kept = find_set_aside(project.storage, [lost.path for lost in found.missing])
    bookkeeping = _lost_bookkeeping(project, records, found)
    return [
        *(["Make this the warehouse's only catalog. Any other is refused."] if adopt else []),
        *(f"Drop the open landing of '{each.plan.source}'." for each in records.landings),
        *(f"Drop the open build {build.number}." for build in records.builds),
        *(f"Bring {path} back from {SET_ASIDE}." for path in kept),
        *(
            f"Move {path} to {SET_ASIDE}, and delete it there after {KEEP_SET_ASIDE.days} days."
            for path in [*found.strays, *_copied_links(found)]
        ),
        *(f"Write {lost.path} again." for lost in bookkeeping if lost.path not in kept),
        *(
            f"Leave {lost.path} missing. Its rows may be only in files that are set aside, so "
            "keep a copy of those until it is replaced."
            for lost in found.missing
            if found.strays and lost.path not in kept and lost not in bookkeeping
        ),
        f"Point all {len(records.partitions):,} partitions at the catalog's folders; "
        f"{len(found.mispointed):,} are wrong now.",
    ]


def repair(project: HasWarehouse, *, adopt: bool = False) -> None:
    """It can be repeated after a crash. What it drops, the next run lands or builds again."""
    _require_repairable(project, adopt=adopt)
    for source in (landing.plan.source for landing in read_records(project).landings):
        with lease(project.catalog, f"source {source}"), project.catalog.write() as db:
            drop_open_plan(db, source)
    # Under the lease, no new file passes for a stray.
    with lease(project.catalog, WAREHOUSE_LEASE) as held:
        _require_repairable(project, adopt=adopt)
        _drop_work_in_progress(project)
        records = read_records(project)
        found = survey(project, records)
        kept = find_set_aside(project.storage, [lost.path for lost in found.missing])
        for path, place in kept.items():
            project.storage.move(place, path)
        set_aside(project.catalog, project.storage, _copied_links(found))
        _point_all(project, {*records.partitions, *found.mispointed})
        # Only now does no partition show a stray version.
        set_aside(project.catalog, project.storage, found.strays)
        # And only now may other commands write again.
        stamp_warehouse(project, held, adopt=adopt)
        lost = _lost_bookkeeping(project, records, found)
        _write_again(project, held, [each for each in lost if each.path not in kept])
    add_partitions(project)


def _require_repairable(project: HasWarehouse, *, adopt: bool) -> None:
    mismatch = project.find_mismatch()
    # With a lost catalog every file would pass for a stray, so not even `adopt` goes on.
    if mismatch and not mismatch.follows_restore and (not adopt or mismatch.kind == "lost catalog"):
        raise mismatch


def _drop_work_in_progress(project: HasWarehouse) -> None:
    """A file that was lost on its way stays in its partition's list, and is missed there."""
    with project.catalog.read() as db:
        moves = load_moves(db)
    move_what_is_there(project.storage, moves)
    with project.catalog.write() as db:
        db.execute(schema.pending_moves.delete())
        db.execute(schema.builds.delete())


def _copied_links(found: Survey) -> dict[str, PartitionKey]:
    """A backup that followed links brings a folder of files back in each link's place."""
    homes = {f"{name.replace('.', '/')}/dt={dt}": (name, dt) for name, dt in found.mispointed}
    return {home: key for home, key in homes.items() if found.mispointed[key] == home}


def _point_all(project: HasWarehouse, keys: set[PartitionKey]) -> None:
    with project.catalog.write() as db:
        set_mark(db, "declared", "")
        put(db, schema.pending_pointers, [{"table_name": name, "dt": dt} for name, dt in keys])
    show_partitions(project)


def _lost_bookkeeping(project: HasWarehouse, records: Records, found: Survey) -> list[LostFile]:
    """The tables that are written from the catalog alone: at once, or by the next run."""
    missing = {lost.path for lost in found.missing}
    shared = (DAY_STATUS.qualified, DERIVED_STATUS.qualified, LOAD_AUDIT, COLLECTED_PAGES.qualified)
    names = [name for name in shared if project.tables[name].dataset is None]
    files = (
        LostFile(partition, file)
        for partition in records.partitions.values()
        if partition.table_name in names
        for file in partition.files
    )
    return [each for each in files if each.path in missing or is_damaged(project, each)]


def _write_again(project: HasWarehouse, held: Lease, lost: list[LostFile]) -> None:
    change = Change(project, held, {each.partition.dt for each in lost})
    for each in lost:
        change.replace(*each.partition.key, [])
    with change.commit():
        pass
