"""Taking a bad delivery out of the landed tables, and letting it in again."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import Connection

from logpond.base.days import describe
from logpond.base.errors import InputError
from logpond.base.progress import SILENT, Progress
from logpond.catalog import ledger
from logpond.catalog.database import HasCatalog, take_numbers
from logpond.catalog.days import DayKey, load_days
from logpond.catalog.leases import lease
from logpond.catalog.versions import landed_versions
from logpond.catalog.withdrawals import WithdrawalRecord, count_as_withdrawn
from logpond.landing.commit import take_out_files
from logpond.landing.deliveries import Withdrawal, withdrawal_of
from logpond.landing.file_names import find_file
from logpond.landing.land import land_source
from logpond.landing.lineage import GrownFile, Lineage
from logpond.landing.plans import drop_open_plan
from logpond.landing.reports import EXAMPLES, LandingReport, log_landing
from logpond.warehouse.change import Change
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import add_partitions, hold_warehouse


@dataclass(frozen=True)
class WithdrawalPlan:
    file_id: int
    source: str
    path: str
    # The datasets and days that it has lines on.
    days: set[DayKey]
    rows_landed: int
    rejected: int
    erased: int
    # Set if it had been withdrawn before, in which case nothing changes.
    already: Withdrawal | None = None
    notes: tuple[str, ...] = ()
    # The contents that go, and those of them that are left behind as files of their own.
    file_ids: tuple[int, ...] = field(default=(), repr=False)
    copies: frozenset[int] = field(default=frozenset(), repr=False)

    def describe(self) -> str:
        file = f"{self.path} (file {self.file_id} of {self.source})"
        if self.already:
            day = datetime.fromtimestamp(self.already.at, UTC)
            return (
                f"{file} was already withdrawn by {self.already.by} at {day:%Y-%m-%d %H:%M} UTC. "
                "To withdraw another delivery of that path, give its id."
            )
        counts = (
            f"{file} has {self.rows_landed:,} landed row(s) and {self.rejected:,} reject(s), on "
            f"{describe(dt for _, dt in self.days)}."
        )
        return " ".join([counts, *self.notes])

    def __str__(self) -> str:
        return self.describe()


def plan_withdrawal(project: HasCatalog, file: str, source: str | None = None) -> WithdrawalPlan:
    """What `withdraw` would take out. `file` is a path or a file id. It changes nothing."""
    with _catalog_of(project, file).catalog.read() as db:
        return _plan(db, find_file(db, project.root, str(file), source))


def withdraw(
    project: HasWarehouse,
    file: str,
    *,
    source: str | None = None,
    by: str,
    reason: str | None = None,
) -> WithdrawalPlan:
    """One transaction takes out its rows and rejects, and makes its days stale."""
    if (plan := plan_withdrawal(project, file, source)).already:
        # The command that withdrew it may have been killed before it told the engine.
        add_partitions(project)
        return plan
    with lease(project.catalog, f"source {plan.source}") as held, hold_warehouse(project) as house:
        with project.catalog.write() as db:
            # It may have grown, or have been replaced, while we waited.
            found = find_file(db, project.root, str(plan.file_id), plan.source)
            plan, version = _plan(db, found), take_numbers(db, "landed_version")
        if plan.already:
            return plan
        change = Change(project, house, {dt for _, dt in plan.days})
        take_out_files(project, change, plan.source, plan.days, plan.file_ids)
        for key in plan.days:
            change.days[key] = change.days[key].changed(landed_version=version)
        record = WithdrawalRecord(
            by=by,
            at=time.time(),
            reason=(reason or "").strip() or None,
            paths=tuple(sorted(found.paths)),
            file_ids=plan.file_ids,
            # Rejects that have expired count as erased.
            rejected=plan.rejected or plan.erased,
        )
        with change.commit() as db:
            held.confirm(db)
            # It may have been made on the strength of lines that are going.
            drop_open_plan(db, plan.source)
            grown = ledger.contents_by_id(db, plan.file_ids)
            copies = [content for content in grown if content.file_id in plan.copies]
            count_as_withdrawn(db, plan.source, grown, copies, record)
    add_partitions(project)
    return plan


def restore(
    project: HasWarehouse, file: str, *, source: str | None = None, progress: Progress = SILENT
) -> LandingReport:
    """Undo a withdrawal. It is a redo of the source, since other files may hold the text too."""
    with _catalog_of(project, file).catalog.read() as db:
        found = find_file(db, project.root, str(file), source, withdrawn=True)
    settings = project.source(found.source).settings
    if settings.topic or not settings.land:
        raise InputError(f"'{found.source}' no longer lands files, so it cannot read {found.path}.")
    project.require_own_warehouse()
    report = land_source(
        project, found.source, redo=True, progress=progress, restoring=[found.file_id]
    )
    log_landing(report)
    add_partitions(project)
    return report


def _catalog_of(project: HasCatalog, file: str) -> HasCatalog:
    if not project.has_catalog:
        raise InputError(f"No file '{file}' has landed, and nor has any other.")
    return project


def _plan(db: Connection, file: GrownFile) -> WithdrawalPlan:
    lineage = Lineage(db, file.source)
    file_ids = lineage.own_ids(file)
    counted = [each for days in ledger.tallies_of(db, file_ids).values() for each in days.items()]
    keys = {key for key, _ in counted}
    if not keys:
        raise InputError(
            f"{file.path} has no lines of its own: they landed from the files that it holds. "
            "Withdraw those instead. `logpond files --date DAY` lists them."
        )
    days = load_days(db, (dt for _, dt in keys))
    sealed = {key[1] for key in keys if key in days and days[key].sealed}
    if sealed and not file.withdrawal:
        raise InputError(
            f"{file.path} has lines on {describe(sealed)}, whose landed rows have expired. Those "
            "days cannot be rebuilt, so the file cannot be withdrawn."
        )
    return WithdrawalPlan(
        file_id=file.file_id,
        source=file.source,
        path=file.path,
        days=keys,
        rows_landed=sum(tally.rows_landed for _, tally in counted),
        rejected=sum(tally.rejected for _, tally in counted),
        erased=sum(tally.erased for _, tally in counted),
        already=withdrawal_of(file.withdrawal),
        notes=tuple(_notes(db, lineage, file)),
        file_ids=file_ids,
        copies=frozenset(lineage.copies(file)),
    )


def _notes(db: Connection, lineage: Lineage, file: GrownFile) -> Iterator[str]:
    if lineage.is_cut_back(file):
        yield "Its path now holds only its start, which lands again at the next landing."
    elif lineage.is_replaced(file):
        yield "Its path now holds other content, which stays."
    if others := sorted(file.paths - {file.path}):
        yield f"It was also seen as {', '.join(others[:EXAMPLES])}."
    if lineage.own_ids(file) != file.file_ids:
        yield "The lines at its start are another file's too, and stay."
    if any(version.file_id in file.file_ids for version in landed_versions(db, file.source)):
        yield (
            "It holds other files whole. Those that are still there land by themselves at the next "
            "landing."
        )
    if borrowers := sorted(lineage.borrowers(file)):
        yield (
            f"{', '.join(borrowers[:EXAMPLES])} starts with some of these lines. To give them back "
            f"to it, run `logpond land --redo {file.source}` afterwards."
        )
