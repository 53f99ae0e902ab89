"""What is pending for a target: where the warehouse's files differ from the target's receipts.

Nothing has to announce a change. Whatever publishes, rewrites or drops a partition gives it other
file names or none, and names are never reused.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from logpond.base.days import describe
from logpond.base.errors import SettingsError
from logpond.base.findings import Finding
from logpond.base.fingerprints import fingerprint
from logpond.catalog import rules
from logpond.catalog.database import counter, put, remove
from logpond.catalog.partitions import Partition
from logpond.catalog.schema import partitions
from logpond.export.exports import RULE_BASE, Export, resolve_export
from logpond.export.schema import attempts, receipts
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.tables import Table

# In place of a day: a mart's columns, or the whole rule base.
WHOLE_TABLE = ""


@dataclass(frozen=True)
class PendingExport:
    table: Table
    dt: str
    # None for a day that the warehouse no longer has rows for.
    version: str | None
    partition: Partition | None = None


def pending_exports(db: Connection, export: Export, table: Table) -> list[PendingExport]:
    """In the order of sending: the table itself, days to drop, and then the newest day first."""
    query = select(receipts.c.dt, receipts.c.version).filter_by(**_key(export, table))
    held = {row.dt: row.version for row in db.execute(query)}
    published = _published(db, table)
    since = str(export.settings.since or "")
    rules_version = counter(db, rules.VERSION) if table == RULE_BASE else None

    whole = PendingExport(table, WHOLE_TABLE, fingerprint(table.layout, rules_version))
    gone = [
        PendingExport(table, dt, None) for dt in sorted(held.keys() - {WHOLE_TABLE, *published})
    ]
    days = [
        PendingExport(
            table, dt, fingerprint(sorted(file.name for file in partition.files)), partition
        )
        for dt, partition in published.items()
        # A day that was sent is kept right even if `since` has moved past it.
        if dt >= since or dt in held
    ]
    return [d for d in (whole, *gone, *days) if d.version is None or d.version != held.get(d.dt)]


def mark_unconfirmed(db: Connection, export: Export, pending: Iterable[PendingExport]) -> None:
    """Call before sending. After a crash these stay pending, even a day dropped meanwhile."""
    put(db, receipts, [_key(export, d.table) | {"dt": d.dt, "version": None} for d in pending])


def mark_table_unconfirmed(db: Connection, export: Export, table: Table) -> None:
    """Make all of a table pending again."""
    db.execute(receipts.update().filter_by(**_key(export, table)).values(version=None))


def record_sent(db: Connection, export: Export, item: PendingExport) -> None:
    receipt = _key(export, item.table) | {"dt": item.dt, "version": item.version}
    (remove if item.version is None else put)(db, receipts, [receipt])


def _published(db: Connection, table: Table) -> dict[str, Partition]:
    query = select(partitions).filter_by(table_name=table.qualified)
    rows = db.execute(query.order_by(partitions.c.dt.desc())).mappings()
    return {row["dt"]: Partition(**row) for row in rows}


def _key(export: Export, table: Table) -> dict[str, str | None]:
    return {"destination": export.destination, "table_name": table.qualified}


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
            what = f"{table.table} is not exported to {status.name} yet{days and ': '}{days}."
            yield Finding(what, f"The next run sends it, and so does {send}.", "warning")
