"""Choosing which landed contents a redo replaces: only those that it can read again."""

from collections.abc import Sequence
from dataclasses import dataclass

from logpond.catalog.ledger import Content
from logpond.landing.files import FileStore, is_excluded
from logpond.landing.identity import Reader, Sighting, lengths_by_head
from logpond.project import Source


@dataclass(frozen=True)
class Redo:
    replaced: frozenset[int] = frozenset()
    # Files whose rows stay as they were landed, because nothing readable holds their text.
    kept: tuple[str, ...] = ()


def plan_redo(
    reader: Reader,
    store: FileStore,
    source: Source,
    sightings: Sequence[Sighting],
    contents: Sequence[Content],
) -> tuple[list[Sighting], Redo]:
    """The files that can be read to their end, and what landing them again replaces."""
    lengths = lengths_by_head((content.head, content.length) for content in contents)
    readable = list(reader.study((seen for seen in sightings if seen.heads), lengths))
    texts = {prefix for seen in readable for prefix in seen.prefixes}
    lost = [
        content
        for content in contents
        if (content.length, content.digest) not in texts
        and not is_excluded(store, source.settings, content.path)
    ]
    # A content holds only the lines after its parent's, so it cannot stay without it.
    parents = {content.file_id: content.parent_id for content in contents}
    staying = set()
    for content in lost:
        file_id: int | None = content.file_id
        while file_id is not None and file_id not in staying:
            staying.add(file_id)
            file_id = parents[file_id]
    kept = tuple(sorted({content.path for content in lost}))
    return readable, Redo(frozenset(parents.keys() - staying), kept)
