"""Bringing every target under `exports:` up to date."""

import logging
import time

from logpond.catalog.database import put
from logpond.errors import LogpondError, SettingsError, suggest
from logpond.export.debts import doubt_table, table_debts
from logpond.export.exports import resolve_export
from logpond.export.schema import attempts
from logpond.privacy.pending import close_erasures
from logpond.progress import SILENT, Progress
from logpond.project import Project

log = logging.getLogger(__name__)


def send_exports(project: Project, progress: Progress = SILENT) -> list[str]:
    """Send what is owed, and log and return the problems. What fails stays owed."""
    problems = [
        f"Export '{name}': {problem}"
        for name in project.settings.exports
        for problem in _send(project, name, progress)
    ]
    for problem in problems:
        log.error("%s", problem)
    close_erasures(project)
    return problems


def owe_again(project: Project, name: str) -> None:
    """Trust nothing that this export has sent, as after its target was restored from a backup."""
    if name not in project.settings.exports:
        hint = suggest(name, project.settings.exports)
        raise SettingsError(f"There is no export '{name}'. {hint}")
    export = resolve_export(project, name)
    with project.catalog.write() as db:
        for table in export.tables:
            doubt_table(db, export, table)


def _send(project: Project, name: str, progress: Progress) -> list[str]:
    try:
        export = resolve_export(project, name)
        with project.catalog.read() as db:
            if not any(table_debts(db, export, table) for table in export.tables):
                return []
        project.require_own_warehouse()
        # Arrow and the drivers are slow to import, and most runs owe nothing.
        from logpond.export.sender import send_debts

        problems = send_debts(project, export, progress)
    except LogpondError as error:
        problems = [str(error)]
    with project.catalog.write() as db:
        put(db, attempts, [{"name": name, "tried_at": time.time(), "problems": problems}])
    return problems
