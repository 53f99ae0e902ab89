"""Deciding what to land: which files are new, and how to share them between workers."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from logpond.catalog import ledger, schema
from logpond.catalog.database import insert, take_numbers
from logpond.catalog.leases import Lease
from logpond.catalog.ledger import Content, Delivery
from logpond.catalog.versions import add_versions, landed_versions
from logpond.config.formats import as_fingerprinted
from logpond.days import local_day
from logpond.fingerprints import fingerprint
from logpond.landing.files import Complain, FileStore, SourceFile, date_in_path, ready_files
from logpond.landing.identity import Identified, Reader, Sighting, identify
from logpond.landing.plans import Plan, PlannedFile, Repeat
from logpond.landing.redo import Redo, plan_redo
from logpond.project import Project, Source

FILES_PER_BATCH = 10_000


def settings_fingerprint(source: Source) -> str:
    declared = as_fingerprinted(source.settings.format, source.format)
    return fingerprint(
        [source.settings.model_dump(), declared, source.dataset.model_dump()],
        source.log_zone,
        source.warehouse_zone,
        source.numbering.prefixed,
    )


def make_plan(
    project: Project,
    source: Source,
    store: FileStore,
    held: Lease,
    complain: Complain,
    *,
    redo: bool = False,
) -> Plan | None:
    """Settle what each unseen file is, and record the plan. None when there is nothing to do."""
    with project.catalog.read() as db:
        seen = set() if redo else ledger.seen_stamps(db, source.name)
    unseen = {
        file for file in ready_files(store, source.settings, complain) if file.stamp not in seen
    }
    reader = Reader(store, complain)
    sightings = list(reader.glance(sorted(unseen, key=lambda file: file.path)))

    redone = Redo()
    if redo:
        with project.catalog.read() as db:
            contents = ledger.all_contents(db, source.name)
            versions = landed_versions(db, source.name)
        sightings, redone = plan_redo(reader, store, source, sightings, contents, versions)

    def find(heads: set[str]) -> list[Content]:
        with project.catalog.read() as db:
            # Where a text is both, `identify` takes the later: the content.
            found = landed_versions(db, source.name, heads)
            found += ledger.contents_with_heads(db, source.name, heads)
        return [content for content in found if content.file_id not in redone.replaced]

    if not sightings and not redo:
        return None
    return _record(project, source, held, identify(reader, sightings, find), redone)


def _record(project: Project, source: Source, held: Lease, found: Identified, redo: Redo) -> Plan:
    with project.catalog.write() as db:
        held.confirm(db)
        first_id = take_numbers(db, "file", len(found.new))
        files = [
            _planned(source, first_id + offset, seen, parent)
            for offset, (seen, parent) in enumerate(found.new)
        ]
        batches = list(_batched(files, project.settings.landing_batch_size))
        plan = Plan(
            landing_id=take_numbers(db, "landing"),
            source=source.name,
            settings=settings_fingerprint(source),
            batches=len(batches),
            total_bytes=sum(file.size for file in files),
            repeats=tuple(_repeats(found, {file.path: file.file_id for file in files})),
            empty=tuple(_delivery(file, None) for file in found.empty),
            has_deferred=bool(found.deferred),
            replaced=tuple(redo.replaced),
            kept=redo.kept,
            excluded=redo.excluded,
        )
        add_versions(db, source.name, redo.versions)
        key = {"landing_id": plan.landing_id}
        insert(db, schema.landings, [key | {"source": source.name, "plan": plan.stored()}])
        rows = [
            key | {"batch_no": number, "files": [file.stored() for file in batch]}
            for number, batch in enumerate(batches)
        ]
        insert(db, schema.landing_batches, rows)
    return plan


def _planned(source: Source, file_id: int, seen: Sighting, parent: Content | None) -> PlannedFile:
    modified = datetime.fromtimestamp(seen.file.modified, UTC)
    return PlannedFile(
        file_id=file_id,
        path=seen.file.path,
        stamp=seen.file.stamp,
        size=seen.file.size,
        head=seen.head,
        seen=seen.identity,
        seen_whole=seen.whole,
        fallback_day=str(
            date_in_path(seen.file.path) or local_day(modified, source.warehouse_zone)
        ),
        parent=parent,
    )


def _repeats(found: Identified, new_ids: dict[str, int]) -> Iterator[Repeat]:
    for file, original in found.repeats:
        is_new = isinstance(original, SourceFile)
        file_id = original.file_id if isinstance(original, Content) else new_ids.get(original.path)
        # The repeat of a deferred file waits with it.
        if file_id is not None:
            yield Repeat(
                delivery=_delivery(file, file_id), original=original.path, of_new_file=is_new
            )


def _delivery(file: SourceFile, file_id: int | None) -> Delivery:
    return Delivery(stamp=file.stamp, path=file.path, file_id=file_id)


def _batched(files: Sequence[PlannedFile], most_bytes: int) -> Iterator[list[PlannedFile]]:
    batch: list[PlannedFile] = []
    size = 0
    for file in files:
        if batch and (size + file.size > most_bytes or len(batch) == FILES_PER_BATCH):
            yield batch
            batch, size = [], 0
        batch.append(file)
        size += file.size
    if batch:
        yield batch
