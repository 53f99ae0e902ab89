"""Choosing which landed contents a redo replaces: only those that it can read again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from logpond.catalog.ledger import Content
from logpond.catalog.versions import Version
from logpond.landing.files import FileStore, is_excluded
from logpond.landing.identity import Reader, Sighting, lengths_by_head
from logpond.project import Source


@dataclass(frozen=True)
class Redo:
    replaced: frozenset[int] = frozenset()
    # Files whose rows stay as they were landed, because nothing readable holds their text.
    kept: tuple[str, ...] = ()
    # Files whose rows go, because `exclude` now matches them.
    excluded: tuple[str, ...] = ()
    versions: tuple[Version, ...] = ()


def plan_redo(
    reader: Reader,
    store: FileStore,
    source: Source,
    sightings: Sequence[Sighting],
    contents: Sequence[Content],
    versions: Sequence[Content],
) -> tuple[list[Sighting], Redo]:
    """The files that can be read to their end, and what landing them again replaces."""
    known = [*versions, *contents]
    lengths = lengths_by_head((content.head, content.length) for content in known)
    readable = list(reader.study((seen for seen in sightings if seen.heads), lengths))
    texts = {prefix for seen in readable for prefix in seen.prefixes}
    unread = [content for content in contents if (content.length, content.digest) not in texts]
    lost = [content for content in unread if not is_excluded(store, source.settings, content.path)]
    # A content holds only the lines after its parent's, so it cannot stay without it.
    parents = {content.file_id: content.parent_id for content in contents}
    staying = set()
    for content in lost:
        file_id: int | None = content.file_id
        while file_id is not None and file_id not in staying:
            staying.add(file_id)
            file_id = parents[file_id]
    return readable, Redo(
        replaced=frozenset(parents.keys() - staying),
        kept=tuple(sorted({content.path for content in lost})),
        excluded=tuple(sorted({each.path for each in unread if each.file_id not in staying})),
        versions=tuple(_versions(readable, known)),
    )


def _versions(readable: Sequence[Sighting], known: Sequence[Content]) -> Iterator[Version]:
    """The known texts that are the start of a file, and so are about to land as part of it."""
    by_identity = {(content.length, content.digest): content for content in known}
    for whole in {seen.identity: seen for seen in readable}.values():
        for prefix in whole.prefixes - {whole.identity}:
            if content := by_identity.get(prefix):
                yield Version(
                    head=content.head,
                    length=content.length,
                    digest=content.digest,
                    unsettled_from=content.ending.unsettled_from,
                    whole_head=whole.head,
                    whole_digest=whole.identity[1],
                )
