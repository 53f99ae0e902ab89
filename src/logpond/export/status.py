"""What is pending for each target, as the catalog knows it. No target is contacted."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from logpond.base.days import describe
from logpond.base.errors import SettingsError
from logpond.base.findings import Finding
from logpond.catalog.schema import attempts
from logpond.export.exports import Export, resolve_export
from logpond.export.pending import WHOLE_TABLE, pending_exports
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.tables import Table


@dataclass(frozen=True)
class TableStatus:
    table: str
    up_to_date: bool
    days_to_send: list[str]
    days_to_drop: list[str]


@dataclass(frozen=True)
class ExportStatus:
    name: str
    tables: list[TableStatus]
    tried_at: datetime | None
    problems: list[str]


def export_statuses(project: HasWarehouse) -> list[ExportStatus]:
    return [_export_status(project, name) for name in project.settings.exports]


def _export_status(project: HasWarehouse, name: str) -> ExportStatus:
    try:
        export = resolve_export(project, name)
    except SettingsError as error:
        return ExportStatus(name, [], None, [str(error)])
    with project.catalog.read() as db:
        tables = [_table_status(db, export, table) for table in export.tables]
        attempt = db.execute(select(attempts).filter_by(name=name)).first()
    if attempt is None:
        return ExportStatus(name, tables, None, [])
    tried_at = datetime.fromtimestamp(int(attempt.tried_at), project.settings.zone)
    is_behind = not all(table.up_to_date for table in tables)
    return ExportStatus(name, tables, tried_at, attempt.problems if is_behind else [])


def _table_status(db: Connection, export: Export, table: Table) -> TableStatus:
    pending = pending_exports(db, export, table)
    days = [item for item in pending if item.dt != WHOLE_TABLE]
    return TableStatus(
        table=export.settings.prefix + table.name,
        up_to_date=not pending,
        days_to_send=sorted(item.dt for item in days if item.partition),
        days_to_drop=sorted(item.dt for item in days if not item.partition),
    )


def check_exports(project: HasWarehouse) -> Iterator[Finding]:
    """What the catalog knows. No target is contacted."""
    send = "`logpond exports --send`"
    for status in export_statuses(project) if project.has_catalog else ():
        for problem in status.problems:
            yield Finding(f"{status.name}: {problem}", f"Fix that, then run {send}.")
        for table in (table for table in status.tables if not table.up_to_date):
            days = describe([*table.days_to_send, *table.days_to_drop])
            what = f"{status.name} is owed {table.table}{days and ': '}{days}."
            yield Finding(what, f"The next run sends it, and so does {send}.", "warning")
