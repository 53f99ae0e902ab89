"""Bringing every target under `exports:` up to date."""

import logging
import time

from logpond.base.errors import LogpondError, SettingsError, suggest
from logpond.base.progress import SILENT, Progress
from logpond.catalog.database import put
from logpond.export.exports import resolve_export
from logpond.export.pending import mark_table_unconfirmed, pending_exports
from logpond.export.schema import attempts
from logpond.warehouse.engine import HasWarehouse

log = logging.getLogger(__name__)


def update_targets(project: HasWarehouse, progress: Progress = SILENT) -> list[str]:
    """Send what is pending, and log and return the problems. What fails stays pending."""
    problems = [
        f"Export '{name}': {problem}"
        for name in project.settings.exports
        for problem in _send(project, name, progress)
    ]
    for problem in problems:
        log.error("%s", problem)
    return problems


def mark_unsent(project: HasWarehouse, name: str) -> None:
    """Trust nothing that this export has sent, as after its target was restored from a backup."""
    if name not in project.settings.exports:
        hint = suggest(name, project.settings.exports)
        raise SettingsError(f"There is no export '{name}'. {hint}")
    export = resolve_export(project, name)
    with project.catalog.write() as db:
        for table in export.tables:
            mark_table_unconfirmed(db, export, table)


def _send(project: HasWarehouse, name: str, progress: Progress) -> list[str]:
    try:
        export = resolve_export(project, name)
        with project.catalog.read() as db:
            if not any(pending_exports(db, export, table) for table in export.tables):
                return []
        project.require_own_warehouse()
        # Arrow and the drivers are slow to import, and most runs send nothing.
        from logpond.export.transfer import send_pending

        problems = send_pending(project, export, progress)
    except LogpondError as error:
        problems = [str(error)]
    with project.catalog.write() as db:
        put(db, attempts, [{"name": name, "tried_at": time.time(), "problems": problems}])
    return problems
