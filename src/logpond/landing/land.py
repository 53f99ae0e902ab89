"""Landing a source: plan, stage each batch, commit.

A plan lives in the catalog and belongs to no process. Whoever comes next carries it on, so many
workers can share one landing, and a crash costs only the batch that was being read.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from uuid import uuid4

from sqlalchemy import select

from logpond.base.errors import LogpondError, SourceError
from logpond.base.memory import release_memory
from logpond.base.progress import SILENT, Advance, Progress
from logpond.catalog import schema
from logpond.catalog.database import HasCatalog
from logpond.catalog.leases import Lease, lease
from logpond.catalog.versions import add_versions
from logpond.config.project import Source
from logpond.landing import plans
from logpond.landing.history import landed_sources, note_redo, past_readings, reading_of
from logpond.landing.new_files import FILES_PER_BATCH, make_plan, settings_fingerprint
from logpond.landing.plans import BatchOutcome, Plan, PlannedFile
from logpond.landing.reports import LandedFiles, LandingReport
from logpond.storage.source_files import FileStore
from logpond.storage.sources import open_store
from logpond.warehouse.engine import HasWarehouse


def land_source(
    project: HasWarehouse,
    name: str,
    *,
    redo: bool = False,
    progress: Progress = SILENT,
    restoring: Collection[int] = (),
) -> LandingReport:
    """Land what is new in a source. What goes wrong is in the report, and is not raised.

    `restoring` are the withdrawn contents that a redo is to land again.
    """
    source, report = project.source(name), LandingReport(name, is_redo=redo)
    try:
        with project.catalog.read() as db:
            before = landed_sources(db)
        if not source.settings.land:
            report.live_only = True
        elif source.settings.topic:
            from logpond.landing.kafka.drain import drain_topic

            drain_topic(project, source, report, progress, redo=redo)
        else:
            _land_files(project, source, report, progress, redo=redo, restoring=restoring)
        _look_back(project, source, before, report, redo=redo)
    except LogpondError as error:
        report.complain(str(error))
    except OSError as error:
        report.complain(f"{error}. Nothing that was committed is lost: fix this and run again.")
    if len(report.packed_files) + len(report.repeats) > FILES_PER_BATCH:
        # The build that follows runs in other processes.
        release_memory()
    return report


def _look_back(
    project: HasCatalog, source: Source, before: set[str], report: LandingReport, *, redo: bool
) -> None:
    """Notice settings that were changed, or a source that was renamed, since earlier landings."""
    if redo:
        with project.catalog.write() as db:
            note_redo(db, source)
    with project.catalog.read() as db:
        readings = past_readings(db, source.name)
    report.read_otherwise = source.settings.land and bool(readings - {reading_of(source)})
    if readings and source.name not in before:
        report.former_sources = sorted(before - project.sources.keys())


def _land_files(
    project: HasWarehouse,
    source: Source,
    report: LandingReport,
    progress: Progress,
    *,
    redo: bool,
    restoring: Collection[int],
) -> None:
    name = source.name
    with lease(project.catalog, f"source {name}") as held, open_store(project, source) as store:
        # The files in which others were found, or that were found in others.
        joined: set[str] = set()
        if unfinished := _open_plan(project, source):
            _carry_out(project, source, store, unfinished, held, report, progress, joined)
        while True:
            with progress.step(f"Looking for new files in {name}"):
                plan = make_plan(
                    project,
                    source,
                    store,
                    held,
                    report.complain,
                    redo=redo,
                    archives=joined,
                    restoring=restoring,
                )
            landed = len(report.packed_files)
            if plan and not _carry_out(
                project, source, store, plan, held, report, progress, joined
            ):
                continue
            if not (plan and plan.has_deferred and len(report.packed_files) > landed):
                break
            redo = False


def share_landing(project: HasCatalog, name: str) -> list[tuple[int, int]]:
    """Plan a source's landing, and return the batches worth handing to other workers.

    Each is a landing's id and a batch's number. `land_source` commits them, and reports problems.
    """
    source = project.source(name)
    if source.settings.topic:
        return []
    with (
        suppress(LogpondError, OSError),
        lease(project.catalog, f"source {name}") as held,
        open_store(project, source) as store,
    ):
        plan = _open_plan(project, source) or make_plan(
            project, source, store, held, lambda _: None
        )
        if plan and plan.batches > 1:
            return [(plan.landing_id, number) for number in range(plan.batches)]
    return []


def land_batch(project: HasWarehouse, landing_id: int, number: int) -> None:
    """Stage one shared batch, unless someone else has."""
    with project.catalog.read() as db:
        stored = db.scalar(select(schema.landings.c.plan).filter_by(landing_id=landing_id))
    if stored is None:
        return
    plan = Plan(**stored)
    source = project.source(plan.source)
    if plan.settings == settings_fingerprint(source):
        with open_store(project, source) as store:
            _staged(project, source, store, plan, number, lambda amount: None)


def _open_plan(project: HasCatalog, source: Source) -> Plan | None:
    with project.catalog.write() as db:
        plan = plans.load_plan(db, source.name)
        if plan and plan.settings != settings_fingerprint(source):
            plans.drop_plan(db, plan)
            return None
        return plan


def _carry_out(
    project: HasWarehouse,
    source: Source,
    store: FileStore,
    plan: Plan,
    held: Lease,
    report: LandingReport,
    progress: Progress,
    joined: set[str],
) -> bool:
    """False if it must be planned again, for the files that this adds to `joined`."""
    outcomes = []
    with progress.step(f"Landing {source.name}", plan.total_bytes) as advance:
        # These are slow to import, and the step's start lets a caller begin other work meanwhile.
        from logpond.landing.commit import commit_landing
        from logpond.landing.joins import find_joins, with_first_records

        for number in range(plan.batches):
            outcome = _staged(project, source, store, plan, number, advance)
            for problem in outcome.problems:
                report.complain(problem)
            with project.catalog.read() as db:
                plans.confirm_plan(db, plan)
            with _dropped_if_refused(project, plan):
                outcome = with_first_records(project, outcome)
            outcome = outcome.changed(files=LandedFiles(outcome.files))
            outcomes.append(outcome)
    with _dropped_if_refused(project, plan):
        if plan.replaced and not all(outcome.complete for outcome in outcomes):
            raise SourceError(
                f"A file of '{source.name}' changed or failed during the redo, so nothing was "
                "replaced. Run the redo again."
            )
        with project.catalog.read() as db:
            plans.confirm_plan(db, plan)
        # Planning a redo searches every file.
        if not plan.replaced:
            joins = find_joins(project, source, store, outcomes, joined)
            if found := joins.archives | joins.inside.keys():
                joined |= found
                with project.catalog.write() as db:
                    add_versions(db, source.name, joins.inside.values())
                    plans.drop_plan(db, plan)
                return False
        commit_landing(project, source, plan, outcomes, held, report)
    return True


@contextmanager
def _dropped_if_refused(project: HasCatalog, plan: Plan) -> Iterator[None]:
    try:
        yield
    except SourceError:
        # It would fail in the same way every time, and every later landing would wait behind it.
        with project.catalog.write() as db:
            plans.drop_plan(db, plan)
        raise


def _staged(
    project: HasWarehouse,
    source: Source,
    store: FileStore,
    plan: Plan,
    number: int,
    advance: Advance,
) -> BatchOutcome:
    from logpond.landing.batch import stage_batch
    from logpond.landing.forgotten import Forgotten

    batches = schema.landing_batches
    this_one = (batches.c.landing_id == plan.landing_id) & (batches.c.batch_no == number)
    with lease(project.catalog, f"batch {number} of landing {plan.landing_id}") as held:
        with project.catalog.read() as db:
            row = db.execute(select(batches).where(this_one)).first()
        if row is None:
            return BatchOutcome(files=(), staged=(), problems=(), complete=True)
        files = [PlannedFile(**file) for file in row.files]
        if row.outcome is not None:
            advance(sum(file.size for file in files))
            return BatchOutcome(**row.outcome)
        project.require_own_warehouse()
        folder = f"{plan.folder}/{number}-{uuid4().hex[:8]}"
        forgotten = Forgotten.everyone(project)
        outcome = stage_batch(source, store, files, project.storage, folder, forgotten, advance)
        with project.catalog.write() as db:
            held.confirm(db)
            db.execute(batches.update().where(this_one), {"outcome": outcome.stored()})
        return outcome
