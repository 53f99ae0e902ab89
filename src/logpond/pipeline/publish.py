"""Publishing the days of a build that passed, and recording why the others did not."""

import time
from collections import defaultdict

from logpond.base.errors import LogpondError
from logpond.catalog.attempts import note_end
from logpond.catalog.builds import Build, PinnedDay, close_build, load_build
from logpond.catalog.built_with import BuiltWith, load_built_with
from logpond.catalog.checks import CheckResult, load_results
from logpond.catalog.days import Audit, Day, DayKey, Publication, Verdict
from logpond.catalog.inferred_columns import InferredColumns, save_inferred
from logpond.catalog.partitions import DataFile, StagedFile
from logpond.pipeline.outputs import built_files, read_built
from logpond.pipeline.reports import BuildReport, build_errors
from logpond.warehouse.change import Change, change_warehouse
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.parquet import new_file_name
from logpond.warehouse.sync import add_partitions
from logpond.warehouse.tables import LOAD_AUDIT, as_built


def publish(project: HasWarehouse, number: int) -> BuildReport:
    """Swap in all of a build's good days in one transaction, and end the build."""
    with project.catalog.read() as db:
        build = load_build(db, number)
        results = load_results(db, [number])
        records = load_built_with(db, (day.built_with for day in build.days if day.built_with))
    if not build.validated:
        raise LogpondError(f"Build {number} has not been validated, so it cannot be published.")
    project.adopt_columns(build.pins.columns)
    report = BuildReport(errors=build_errors(build))
    not_passed: dict[DayKey, list[CheckResult]] = defaultdict(list)
    for result in results:
        if result.outcome != "passed":
            not_passed[result.dataset, result.dt].append(result)
    audits = _audits(project, build)

    with change_warehouse(project, {day.dt for day in build.days}) as change:
        with project.catalog.read() as db:
            # It may have been given up, and its files swept, while we waited.
            load_build(db, number)
        for pinned in build.days:
            key = pinned.dataset, pinned.dt
            day = change.days.get(key)
            if day is None or (day.verdict and day.verdict.build > number):
                report.superseded.append(key)
                continue
            marts = _marts(project, build, day.dataset, records.get(pinned.built_with or ""))
            day = change.days[key] = _judged(
                day, pinned, build, not_passed[key], audits[key], marts
            )
            passed = day.publication and day.publication.build == number
            (report.published if passed else report.failed).append(key)
            report.partial += [key] if passed and pinned.partial else []
            report.objections += not_passed[key]
        _swap_marts(project, build, change, report.published)
        with change.commit() as db:
            save_inferred(db, _published_columns(project, build, report.published))
            note_end(db, build)
            close_build(db, number)
    add_partitions(project)
    return report


def abandon(project: HasWarehouse, number: int) -> None:
    """End a build that cannot finish. Its days stay as they were."""
    with project.catalog.write() as db:
        close_build(db, number)
    add_partitions(project)


def _marts(
    project: HasWarehouse, build: Build, dataset: str, record: BuiltWith | None
) -> tuple[str, ...]:
    """A model that was written after the build began is not in its record."""
    tables = (t for t in project.tables.values() if (t.schema, t.dataset) == ("marts", dataset))
    built = (t for t in tables if record is None or t.name in record.models)
    return tuple(sorted(t.qualified for t in built if t.name not in build.pins.held_up))


def _held_up(build: Build, dataset: str) -> tuple[str, ...]:
    return tuple(
        sorted(name for name, held in build.pins.held_up.items() if held.mart_of == dataset)
    )


def _published_columns(project: HasWarehouse, build: Build, keys: list[DayKey]) -> InferredColumns:
    datasets = {dataset for dataset, _ in keys}
    marts = {table.name for table in project.tables.values() if table.dataset in datasets}
    kept = marts - build.pins.held_up.keys()
    return {name: columns for name, columns in build.pins.columns.items() if name in kept}


def _judged(
    day: Day,
    pinned: PinnedDay,
    build: Build,
    not_passed: list[CheckResult],
    audit: list[Audit],
    marts: tuple[str, ...],
) -> Day:
    failed = [result for result in not_passed if result.outcome == "failed"]
    verdict = Verdict(
        build=build.number,
        landed_version=pinned.landed_version,
        settings=build.pins.settings,
        failed_checks=tuple(result.name for result in failed),
        origin=build.pins.origin,
        ended_at=time.time(),
        seconds=time.time() - build.started_at,
    )
    if any(not (result.waivable and build.pins.accept) for result in failed):
        return day.changed(verdict=verdict)
    publication = Publication(
        build=build.number,
        landed_version=pinned.landed_version,
        published_at=time.time(),
        reference_versions=build.pins.reference_versions[day.dataset],
        audit=tuple(audit),
        marts=marts,
        held_up=_held_up(build, day.dataset),
        accepted=build.pins.accept if failed else None,
        built_with=pinned.built_with,
        erasures=pinned.erasures,
        origin=build.pins.origin,
        partial=pinned.partial,
        last_file_id=max(
            (each.last_file_id for each in build.pins.counts if (each.dataset, each.dt) == day.key),
            default=0,
        ),
    )
    for mart in build.pins.derived:
        if mart.dataset == day.dataset:
            publication = publication.changed(lookback=mart.lookback, reads=mart.reads)
    return day.changed(verdict=verdict, publication=publication)


def _audits(project: HasWarehouse, build: Build) -> dict[DayKey, list[Audit]]:
    ledger = {(counts.source, counts.dt): counts for counts in build.pins.counts}
    audits = defaultdict(list)
    rows = read_built(project.storage, build, as_built(project.tables[LOAD_AUDIT])).sort("source")
    for row in rows.iter_rows(named=True):
        of_day, audit = ledger[row["source"], row["dt"]], Audit(**row)
        read = audit.records_read + of_day.withdrawn
        audits[of_day.dataset, of_day.dt].append(
            audit.changed(records_read=read, withdrawn=of_day.withdrawn)
        )
    counted = {(counts.dataset, counts.dt) for counts in build.pins.counts}
    # With its files gone, as after a restore, a build would replace good days with empty ones.
    is_swept = bool(build.pins.derived) and not project.storage.names(f"{build.folder}/inputs")
    if is_swept or (build.keys & counted) - audits.keys():
        raise LogpondError(
            f"The files of build {build.number} are gone, so it cannot be published. Drop it with "
            "`logpond doctor --repair --yes`, and run again."
        )
    return audits


def _swap_marts(project: HasWarehouse, build: Build, change: Change, keys: list[DayKey]) -> None:
    for name, table in project.tables.items():
        if table.schema != "marts" or table.name in build.pins.held_up:
            continue
        dts = [dt for dataset, dt in keys if dataset == table.dataset]
        files = built_files(project.storage, build, table) if dts else {}
        for dt in dts:
            staged = [
                StagedFile(
                    table_name=name,
                    dt=dt,
                    path=path,
                    file=DataFile(name=new_file_name(), layout=table.layout),
                )
                for path in files.get(dt, [])
            ]
            change.replace(name, dt, staged)
