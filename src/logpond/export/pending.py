"""What is pending for a target: where the warehouse's files differ from the target's receipts.

Nothing has to announce a change. Whatever publishes, rewrites or drops a partition gives it other
file names or none, and names are never reused.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, select

from logpond.base.fingerprints import fingerprint
from logpond.catalog import rules
from logpond.catalog.database import counter, put, remove
from logpond.catalog.partitions import Partition
from logpond.catalog.schema import partitions, receipts
from logpond.export.exports import RULE_BASE, Export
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
