"""Paying one target's debts, a day to a transaction."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import pyarrow as pa
from sqlalchemy import Connection

from logpond.catalog.leases import Lease, lease
from logpond.days import describe
from logpond.errors import LogpondError
from logpond.export.batches import ROWS_PER_BATCH, partition_batches, place_files, stored_schema
from logpond.export.debts import WHOLE_TABLE, Debt, doubt, doubt_table, settle, table_debts
from logpond.export.exports import RULE_BASE, Export, target_url
from logpond.export.target import Target, UnreachableError
from logpond.knowledge.rule_base import load_rules
from logpond.progress import Progress
from logpond.project import Project
from logpond.warehouse.tables import Table

log = logging.getLogger(__name__)

# One bad day must not hold up the others, nor a locked table cost a timeout for every day.
MOST_FAILURES_IN_A_ROW = 3


def send_debts(project: Project, export: Export, progress: Progress) -> list[str]:
    problems = []
    with (
        closing(Target(export, target_url(project, export.settings))) as target,
        lease(project.catalog, f"export target {export.destination[:12]}") as held,
    ):
        sender = _Sender(project, export, target, held, progress)
        for table in export.tables:
            try:
                problems += sender.send_table(table)
            except UnreachableError as error:
                return [*problems, str(error)]
            except LogpondError as error:
                problems.append(f"{table.name} was not sent. {error}")
    return problems


@dataclass(frozen=True)
class _Sender:
    project: Project
    export: Export
    target: Target
    held: Lease
    progress: Progress

    def send_table(self, table: Table) -> list[str]:
        self._prepare(table)
        with self._catalog() as db:
            debts = table_debts(db, self.export, table)
            doubt(db, self.export, debts)
        place_files(self.project)
        sent, failed = self._pay_all(table, debts)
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
                doubt_table(db, self.export, table)
            self.target.create(there, table)

    def _pay_all(self, table: Table, debts: list[Debt]) -> tuple[list[str], dict[str, list[str]]]:
        """The days that were sent, and those that failed by the reason."""
        sent, failed, in_a_row = [], defaultdict(list), 0
        with self.progress.step(f"Sending {table.name} to {self.export.name}", len(debts)) as step:
            for debt in debts:
                try:
                    self._pay(debt)
                except UnreachableError:
                    raise
                except LogpondError as error:
                    failed[str(error)].append(debt.dt)
                    if (in_a_row := in_a_row + 1) == MOST_FAILURES_IN_A_ROW:
                        break
                else:
                    sent.append(debt.dt)
                    in_a_row = 0
                step(1)
        return sent, failed

    def _pay(self, debt: Debt) -> None:
        if debt.table == RULE_BASE:
            with self._transaction() as there:
                self.target.replace(there, RULE_BASE, None, self._rules())
        elif debt.dt != WHOLE_TABLE:
            day = debt.partition
            with self._transaction() as there:
                batches = partition_batches(self.project, debt.table, day) if day else ()
                self.target.replace(there, debt.table, debt.dt, batches)
        with self._catalog() as db:
            settle(db, self.export, debt)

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
