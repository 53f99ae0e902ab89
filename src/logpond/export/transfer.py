"""Writing the pending days into one target database, a day to a transaction."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import pyarrow as pa
from sqlalchemy import Connection

from logpond.base.days import describe
from logpond.base.errors import LogpondError
from logpond.base.progress import Progress
from logpond.catalog.leases import Lease, lease
from logpond.catalog.rules import load_rules
from logpond.export.exports import RULE_BASE, Export, target_url
from logpond.export.extracts import ROWS_PER_BATCH, partition_batches, place_files, stored_schema
from logpond.export.pending import (
    WHOLE_TABLE,
    PendingExport,
    mark_table_unconfirmed,
    mark_unconfirmed,
    pending_exports,
    record_sent,
)
from logpond.export.target import Target, UnreachableError
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.tables import Table

log = logging.getLogger(__name__)

# One bad day must not hold up the others, nor a locked table cost a timeout for every day.
MOST_FAILURES_IN_A_ROW = 3


def send_pending(project: HasWarehouse, export: Export, progress: Progress) -> list[str]:
    problems = []
    with (
        closing(Target(export, target_url(project, export.settings))) as target,
        lease(project.catalog, f"export target {export.destination[:12]}") as held,
    ):
        transfer = _Transfer(project, export, target, held, progress)
        for table in export.tables:
            try:
                problems += transfer.send_table(table)
            except UnreachableError as error:
                return [*problems, str(error)]
            except LogpondError as error:
                problems.append(f"{table.name} was not sent. {error}")
    return problems


@dataclass(frozen=True)
class _Transfer:
    project: HasWarehouse
    export: Export
    target: Target
    held: Lease
    progress: Progress

    def send_table(self, table: Table) -> list[str]:
        self._prepare(table)
        with self._catalog() as db:
            pending = pending_exports(db, self.export, table)
            mark_unconfirmed(db, self.export, pending)
        place_files(self.project)
        sent, failed = self._send_all(table, pending)
        if table == RULE_BASE and sent:
            log.info("Sent the rule base to %s.", self.export.name)
        elif days := [dt for dt in sent if dt != WHOLE_TABLE]:
            log.info("Sent %s to %s: %s.", table.name, self.export.name, describe(days))
        return [
            f"{table.name} was not sent{f' for {describe(dts)}' if all(dts) else ''}. {reason}"
            for reason, dts in failed.items()
        ]

    def _prepare(self, table: Table) -> None:
        with self._transaction() as there:
            if self.target.has(there, table):
                self.target.add_columns(there, table)
                return
            # Someone may have dropped it, and its rows with it.
            with self._catalog() as db:
                mark_table_unconfirmed(db, self.export, table)
            self.target.create(there, table)

    def _send_all(
        self, table: Table, pending: list[PendingExport]
    ) -> tuple[list[str], dict[str, list[str]]]:
        """The days that were sent, and those that failed by the reason."""
        sent, failed, in_a_row = [], defaultdict(list), 0
        with self.progress.step(
            f"Sending {table.name} to {self.export.name}", len(pending)
        ) as step:
            for item in pending:
                try:
                    self._send_one(item)
                except UnreachableError:
                    raise
                except LogpondError as error:
                    failed[str(error)].append(item.dt)
                    if (in_a_row := in_a_row + 1) == MOST_FAILURES_IN_A_ROW:
                        break
                else:
                    sent.append(item.dt)
                    in_a_row = 0
                step(1)
        return sent, failed

    def _send_one(self, item: PendingExport) -> None:
        if item.table == RULE_BASE:
            with self._transaction() as there:
                self.target.replace(there, RULE_BASE, None, self._rules())
        elif item.dt != WHOLE_TABLE:
            day = item.partition
            with self._transaction() as there:
                batches = partition_batches(self.project, item.table, day) if day else ()
                self.target.replace(there, item.table, item.dt, batches)
        with self._catalog() as db:
            record_sent(db, self.export, item)

    def _rules(self) -> list[pa.RecordBatch]:
        with self.project.catalog.read() as db:
            rules = [rule._asdict() for rule in load_rules(db)]
        return list(
            pa.Table.from_pylist(rules, stored_schema(RULE_BASE)).to_batches(ROWS_PER_BATCH)
        )

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        """The lease is confirmed under the target's lock, so whoever takes it over writes later."""
        with self.target.transaction() as there:
            with self.project.catalog.read() as db:
                self.held.confirm(db)
            yield there

    @contextmanager
    def _catalog(self) -> Iterator[Connection]:
        with self.project.catalog.write() as db:
            self.held.confirm(db)
            yield db
