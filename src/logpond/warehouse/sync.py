"""Making files and partitions follow the catalog. Each step can be repeated after a crash."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from sqlalchemy import RowMapping, select

from logpond.base.errors import EngineError, LogpondError
from logpond.base.fingerprints import fingerprint
from logpond.catalog import schema
from logpond.catalog.builds import close_build, open_builds
from logpond.catalog.database import mark, remove, set_mark
from logpond.catalog.leases import Lease, lease
from logpond.catalog.partitions import load_moves, load_partitions
from logpond.catalog.previous_versions import expire_previous
from logpond.catalog.timestamps import INT64, INT96, set_timestamps, stored_timestamps
from logpond.config.hive import PLACE, WAY_IN
from logpond.storage.warehouse_files import BUILDS as BUILDS
from logpond.storage.warehouse_files import SET_ASIDE, move_all
from logpond.storage.warehouse_files import STAGING as STAGING
from logpond.warehouse.earlier_marts import note_earlier_marts
from logpond.warehouse.engine import HasViewsFile, HasWarehouse, ShowsRawFiles, StoresViews
from logpond.warehouse.identity import Pair
from logpond.warehouse.unknown_files import KEEP_SET_ASIDE
from logpond.warehouse.views import left_out, lists_tables, words_of

log = logging.getLogger(__name__)

WAREHOUSE_LEASE = "the warehouse"
# Raise it when existing tables must be declared again, though their columns are the same.
DDL_VERSION = 2
_VIEWS = "views"


@contextmanager
def hold_warehouse(project: HasWarehouse) -> Iterator[Lease]:
    """The lease for changing partitions, with every committed file in its place."""
    with lease(project.catalog, WAREHOUSE_LEASE) as held:
        is_current = project.require_own_warehouse().is_current
        finish_moves(project)
        if not is_current:
            stamp_warehouse(project, held)
        yield held


def stamp_warehouse(project: HasWarehouse, held: Lease, *, adopt: bool = False) -> None:
    """Record in the catalog and in the warehouse that they belong together as they now are."""
    pair = Pair(project.catalog, project.storage, project.warehouse_location)
    stamp = pair.stage_stamp(staging := f"{STAGING}/stamp-{uuid4().hex}", adopt=adopt)
    with project.catalog.write() as db:
        held.confirm(db)
        stamp.save(db)
    finish_moves(project)
    project.storage.delete(staging)


def replace_deleted_warehouse(project: HasWarehouse) -> None:
    """Start a new one for a redo. A disk that is not mounted would leave a folder or a link."""
    folder = Path(project.warehouse_location)
    if folder.parent != project.root or folder.exists():
        return
    with lease(project.catalog, WAREHOUSE_LEASE) as held:
        if (mismatch := project.find_mismatch()) and mismatch.kind == "lost warehouse":
            log.warning("%s is gone, so this redo starts a new warehouse there.", folder)
            stamp_warehouse(project, held)


def finish_moves(project: HasWarehouse) -> None:
    """Nothing is cleared, and so no staged file is swept, until every move has been seen done."""
    with project.catalog.read() as db:
        moves = load_moves(db)
    if not moves:
        return
    move_all(project.storage, moves)
    with project.catalog.write() as db:
        db.execute(schema.pending_moves.delete())


def add_partitions(project: HasWarehouse) -> None:
    """Bring the engine's tables in line with the catalog, and clear away what nothing needs."""
    with hold_warehouse(project):
        show_partitions(project)
        sweep_scratch(project)
        _sweep_replaced(project)
        if isinstance(project.engine, ShowsRawFiles):
            project.engine.register_raw()


def show_partitions(project: HasWarehouse) -> None:
    """Declare the tables and point their partitions. The caller holds the warehouse's lease."""
    _declare_tables(project)
    _point_partitions(project)
    if isinstance(project.engine, StoresViews) and _declared_views(project)[0] != project.views.key:
        for name, why in _declare_views(project, project.engine).items():
            log.warning("%s", left_out(name, why))
    if isinstance(project.engine, HasViewsFile):
        project.engine.update_views_file()


def add_new_columns(project: HasWarehouse) -> None:
    """Before a query that names them: a metastore lacks those that an upgrade has just added."""
    if _changed_declaration(project):
        with hold_warehouse(project):
            _declare_tables(project)


def _changed_declaration(project: HasWarehouse) -> str | None:
    """The tables' fingerprint, unless the engine has them as they are."""
    tables = list(project.tables.values())
    hive = project.settings.hive
    place = hive.model_dump(include=PLACE) | hive.model_dump(include=WAY_IN, exclude_defaults=True)
    wanted = fingerprint(DDL_VERSION, project.settings.engine, place, tables)
    with project.catalog.read() as db:
        return None if mark(db, "declared") == wanted else wanted


def _declare_tables(project: HasWarehouse) -> None:
    if wanted := _changed_declaration(project):
        note_earlier_marts(project)
        engine = project.engine
        declare = engine.declare_tables if isinstance(engine, StoresViews) else engine.declare
        declare([table for table in project.tables.values() if table.columns])
        with project.catalog.write() as db:
            set_mark(db, "declared", wanted)
            # A metastore fixes a view's columns when it is made.
            set_mark(db, _VIEWS, "")
            if project.settings.engine == "duckdb" and stored_timestamps(db) == INT96:
                set_timestamps(db, INT64)


def add_new_views(project: HasWarehouse, engine: StoresViews, sql: str) -> dict[str, str]:
    """Before a query that names or lists views. One that was left out is tried again."""
    if not (named := words_of(sql) & project.views.files.keys()) and not lists_tables(sql):
        return {}
    key, broken = _declared_views(project)
    if key == project.views.key and named.isdisjoint(broken):
        return {}
    try:
        with hold_warehouse(project):
            _declare_tables(project)
            return _declare_views(project, engine)
    except LogpondError as error:
        # An account that may only read can still query the views that are there.
        log.warning("The views are not up to date. %s", error)
        return {}


def _declared_views(project: HasWarehouse) -> tuple[str, list[str]]:
    """The key of the views that were last declared, and the names of those left out."""
    with project.catalog.read() as db:
        key, *broken = (mark(db, _VIEWS) or "").split(" ")
    return key, broken


def _declare_views(project: HasWarehouse, engine: StoresViews) -> dict[str, str]:
    broken = engine.declare_views()
    if project.views.compiled.has_run:
        with project.catalog.write() as db:
            set_mark(db, _VIEWS, " ".join([project.views.key, *broken]))
    return broken


def _point_partitions(project: HasWarehouse) -> None:
    with project.catalog.read() as db:
        keys = [(row.table_name, row.dt) for row in db.execute(select(schema.pending_pointers))]
        partitions = load_partitions(db, (dt for _, dt in keys))
    if not keys:
        return
    try:
        project.engine.point({key: partitions.get(key) for key in keys})
    except EngineError:
        # Someone may have dropped a table, so the next run declares them all again.
        with project.catalog.write() as db:
            set_mark(db, "declared", "")
        raise
    with project.catalog.write() as db:
        db.execute(schema.pending_pointers.delete())


def sweep_scratch(project: HasWarehouse) -> None:
    """The caller holds the warehouse's lease."""
    # Folders are listed before their owners are, so one that was just made is never taken for lost.
    staged, built = project.storage.names(STAGING), project.storage.names(BUILDS)
    with project.catalog.write() as db:
        for build in (each for each in open_builds(db) if each.is_abandoned):
            close_build(db, build.number)
        building = {str(build.number) for build in open_builds(db)}
        landing = {
            f"landing-{row.landing_id}" for row in db.execute(select(schema.landings.c.landing_id))
        }
    for name in set(staged) - landing:
        project.storage.delete(f"{STAGING}/{name}")
    for name in filter(str.isdigit, set(built) - building):
        project.engine.drop_scratch(int(name))
        project.storage.delete(f"{BUILDS}/{name}")


def _sweep_replaced(project: HasWarehouse) -> None:
    replaced = schema.replaced_folders

    def is_due(row: RowMapping) -> bool:
        is_aside = row["folder"].startswith(SET_ASIDE)
        kept = KEEP_SET_ASIDE if is_aside else project.settings.keep_replaced
        return bool(row["replaced_at"] <= time.time() - kept.total_seconds())

    with project.catalog.read() as db:
        pinned = {each.folder for build in open_builds(db) for each in build.pins.partitions}
        due = list(filter(is_due, db.execute(select(replaced)).mappings()))
    expired = [dict(row) for row in due if row["folder"] not in pinned]
    for row in expired:
        project.storage.delete(row["folder"])
    if expired:
        with project.catalog.write() as db:
            remove(db, replaced, expired)
            expire_previous(db, project.settings.keep_replaced)
