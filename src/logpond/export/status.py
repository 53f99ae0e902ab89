"""What each target is owed, as the catalog knows it. No target is contacted."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from logpond.errors import SettingsError
from logpond.export.debts import WHOLE_TABLE, table_debts
from logpond.export.exports import Export, resolve_export
from logpond.export.schema import attempts
from logpond.project import Project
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


def export_statuses(project: Project) -> list[ExportStatus]:
    return [_export_status(project, name) for name in project.settings.exports]


def _export_status(project: Project, name: str) -> ExportStatus:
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
    debts = table_debts(db, export, table)
    days = [debt for debt in debts if debt.dt != WHOLE_TABLE]
    return TableStatus(
        table=export.settings.prefix + table.name,
        up_to_date=not debts,
        days_to_send=sorted(debt.dt for debt in days if debt.partition),
        days_to_drop=sorted(debt.dt for debt in days if not debt.partition),
    )
