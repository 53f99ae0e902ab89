"""What a project depends on: disks, the catalog's database, the engine and export targets."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import gettempdir

from logpond.days import describe
from logpond.export.status import export_statuses
from logpond.project import Project
from logpond.upkeep.doctor.findings import Finding

MIB = 1024**2
LEAST_FREE_BYTES = 1024 * MIB
RESTORE_CATALOG = (
    "If it is damaged or lost, restore it from a backup, then run `logpond doctor --mend --yes`."
)


def check_disk(project: Project) -> Iterator[Finding]:
    folders = (project.root / project.settings.warehouse, project.state_dir, Path(gettempdir()))
    by_disk: dict[int, Path] = {}
    for folder in folders:
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
        by_disk.setdefault(nearest.stat().st_dev, nearest)
    for folder in by_disk.values():
        if (free := shutil.disk_usage(folder).free) < LEAST_FREE_BYTES:
            yield Finding(
                f"The disk that holds {folder} has only {free // MIB:,} MiB free.",
                f"Keep at least {LEAST_FREE_BYTES // MIB:,} MiB free. A shorter 'keep_replaced' "
                "lets the next run delete replaced versions sooner.",
            )


def check_catalog(project: Project) -> Iterator[Finding]:
    if not project.has_catalog:
        return
    with project.catalog.read() as db:
        # A database server watches over its own files.
        is_file = db.dialect.name == "sqlite"
        verdict = db.exec_driver_sql("pragma quick_check(1)").scalar() if is_file else "ok"
    if verdict != "ok":
        yield Finding(f"The catalog is damaged: {verdict}", RESTORE_CATALOG)


def check_engine(project: Project) -> list[Finding]:
    project.engine.ping()
    project.storage.names("")
    return []


def check_exports(project: Project) -> Iterator[Finding]:
    """What the catalog knows. No target is contacted."""
    send = "`logpond exports --send`"
    for status in export_statuses(project) if project.has_catalog else ():
        for problem in status.problems:
            yield Finding(f"{status.name}: {problem}", f"Mend that, then run {send}.")
        for table in (table for table in status.tables if not table.up_to_date):
            days = describe([*table.days_to_send, *table.days_to_drop])
            what = f"{status.name} is owed {table.table}{days and ': '}{days}."
            yield Finding(what, f"The next run sends it, and so does {send}.", "warning")
