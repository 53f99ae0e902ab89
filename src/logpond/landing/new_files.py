"""Deciding what to land: which files are new, and how to share them between workers."""

from collections.abc import Collection, Container, Iterator, Sequence
from functools import partial

from sqlalchemy import Connection

from logpond.base.batching import batched
from logpond.base.errors import SourceError
from logpond.base.fingerprints import fingerprint
from logpond.catalog import ledger, schema
from logpond.catalog.database import HasCatalog, insert, take_numbers
from logpond.catalog.leases import Lease
from logpond.catalog.ledger import Content, Delivery
from logpond.catalog.versions import add_versions, landed_versions
from logpond.catalog.withdrawals import load_withdrawals
from logpond.config.project import Source
from logpond.landing.history import former_sources, renamed_error
from logpond.landing.identity import Identified, Reader, Sighting, identify
from logpond.landing.padding import unpad_contents
from logpond.landing.plans import LandedParts, Plan, PlannedFile, Repeat
from logpond.landing.redo import Redo, plan_redo
from logpond.storage.source_files import Complain, FileStore, SourceFile, ready_files

FILES_PER_BATCH = 10_000


def settings_fingerprint(source: Source) -> str:
    declared = source.settings.fingerprinted(source.format)
    # An upgrade that appends a column leaves a plan good, as older files may lack that column.
    columns = [c for c in source.dataset.columns if not c.appended]
    dataset = source.dataset.model_dump() | {
        "columns": [column.model_dump(exclude={"has_ids", "appended"}) for column in columns]
    }
    return fingerprint(
        [source.settings.model_dump() | source.settings.delivery, declared, dataset],
        source.log_zone,
        source.warehouse_zone,
        source.numbering.prefixed,
    )


def make_plan(
    project: HasCatalog,
    source: Source,
    store: FileStore,
    held: Lease,
    complain: Complain,
    *,
    redo: bool = False,
    archives: Container[str] = (),
    restoring: Collection[int] = (),
) -> Plan | None:
    """Settle what each unseen file is, and record the plan. None when there is nothing to do.

    `restoring` are the withdrawn contents that a redo is to land again.
    """
    with project.catalog.read() as db:
        seen = set() if redo else ledger.seen_stamps(db, source.name)
        former = former_sources(db, project)
        # A redo names the files that are gone.
        had_files = not redo and ledger.has_delivered(db, source.name, store.root)
    files = ready_files(store, source.settings, complain, had_files=had_files)
    reader = Reader(store, complain)
    unseen = sorted({file for file in files if file.stamp not in seen}, key=lambda file: file.path)
    sightings = list(reader.glance(unseen))
    if not sightings and not redo:
        return None
    for name in (source.name, *former):
        unpad_contents(project, name, store, sightings)

    redone = Redo()
    if redo:
        sightings, redone = _plan_redo(project, source, store, reader, sightings, restoring)
    owners: dict[int, str] = {}

    def find(heads: set[str] | None = None) -> list[Content]:
        found = []
        with project.catalog.read() as db:
            # A cached query keeps its values. Those heads lie scattered among all that planning
            # allocates, and would stop Python from giving any of that memory back.
            db.execution_options(compiled_cache=None)
            for name in former:
                found += (theirs := _with_rows(db, _known(db, name, heads)))
                owners.update((content.file_id, name) for content in theirs)
            found += _known(db, source.name, heads)
        return [content for content in found if content.file_id not in redone.replaced]

    found = identify(reader, sightings, find, find, archives)
    for file, content in _landed_before(found):
        if content.file_id in owners:
            raise renamed_error(file.path, owners[content.file_id], source.name)
    return _record(project, source, held, found, redone)


def _known(db: Connection, source: str, heads: set[str] | None) -> list[Content]:
    """Where a text is both a version and a content, `identify` takes the later: the content."""
    return landed_versions(db, source, heads) + ledger.contents_with_heads(db, source, heads)


def _with_rows(db: Connection, contents: Sequence[Content]) -> list[Content]:
    """Unrelated sources can have the same file if it is only a header."""
    tallies = ledger.tallies_of(db, (content.file_id for content in contents))
    return [
        content
        for content in contents
        if content.ending.joined
        or any(tally.records_read > tally.skipped for tally in tallies[content.file_id].values())
    ]


def _landed_before(found: Identified) -> Iterator[tuple[SourceFile, Content]]:
    yield from ((file, each) for file, each in found.repeats if isinstance(each, Content))
    yield from ((seen.file, parent) for seen, parent in found.new if parent)
    yield from ((file, each) for file, (_, parts) in found.joined.items() for each in parts)


def _plan_redo(
    project: HasCatalog,
    source: Source,
    store: FileStore,
    reader: Reader,
    sightings: list[Sighting],
    restoring: Collection[int],
) -> tuple[list[Sighting], Redo]:
    from logpond.landing.sealed import moving_beside_sealed

    with project.catalog.read() as db:
        contents = ledger.all_contents(db, source.name)
        versions = landed_versions(db, source.name)
        tallies = ledger.tallies_of(db, (content.file_id for content in contents))
        withdrawn = load_withdrawals(db, source.name).keys() - restoring
    readable, redo = plan_redo(
        reader,
        store,
        source,
        sightings,
        contents,
        versions,
        with_lines={file_id for file_id, by_day in tallies.items() if by_day},
        must_stay=partial(moving_beside_sealed, project, source, store, contents, tallies),
        withdrawn=withdrawn,
    )
    texts = {text for seen in readable for text in seen.texts} if restoring else ()
    for content in (each for each in contents if each.file_id in restoring):
        if content.identity not in texts or content.file_id not in redo.replaced:
            raise SourceError(
                f"What {content.path} held when it was withdrawn cannot be read again, so nothing "
                "was changed. Put that file back where the source finds it, under any name, and "
                "try again. If a later withdrawal holds it, restore that one first."
            )
    return readable, redo


def _record(
    project: HasCatalog, source: Source, held: Lease, found: Identified, redo: Redo
) -> Plan:
    with project.catalog.write() as db:
        held.confirm(db)
        first_id = take_numbers(db, "file", len(found.new))
        files = (
            _with_parts(
                seen.planned(first_id + offset, source.warehouse_zone, parent),
                found.joined.get(seen.file),
            )
            for offset, (seen, parent) in enumerate(found.new)
        )
        key, sizes = {"landing_id": take_numbers(db, "landing")}, []
        most_bytes = project.settings.landing_batch_size
        for number, batch in enumerate(
            batched(files, lambda f: f.size, most_bytes, FILES_PER_BATCH)
        ):
            stored = [file.stored() for file in batch]
            insert(db, schema.landing_batches, [key | {"batch_no": number, "files": stored}])
            sizes.append(sum(file.size for file in batch))
        plan = Plan(
            landing_id=key["landing_id"],
            source=source.name,
            settings=settings_fingerprint(source),
            batches=len(sizes),
            total_bytes=sum(sizes),
            repeats=tuple(_repeats(found, first_id)),
            empty=tuple(_delivery(file, None) for file in found.empty),
            has_deferred=bool(found.deferred),
            replaced=tuple(redo.replaced),
            kept=redo.kept,
            excluded=redo.excluded,
            beside_sealed=redo.beside_sealed,
        )
        add_versions(db, source.name, redo.versions)
        insert(db, schema.landings, [key | {"source": source.name, "plan": plan.stored()}])
    return plan


def _with_parts(file: PlannedFile, joined: tuple[LandedParts, list[Content]] | None) -> PlannedFile:
    if joined is None:
        return file
    parts, contents = joined
    # Blank lines between the parts must not make a day of their own.
    days = (content.ending.anchor.dt for content in contents if content.ending.anchor)
    return file.changed(parts=parts, fallback_day=next(days, file.fallback_day))


def _repeats(found: Identified, first_id: int) -> Iterator[Repeat]:
    repeated = {original.path for _, original in found.repeats}
    paths = (seen.file.path for seen, _ in found.new)
    new_ids = {path: file_id for file_id, path in enumerate(paths, first_id) if path in repeated}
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
