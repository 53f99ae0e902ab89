"""Choosing which landed contents a redo replaces: only those that it can read again."""

from collections.abc import Callable, Collection, Container, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from logpond.catalog.ledger import Content
from logpond.catalog.versions import Version, version_of
from logpond.config.project import Source
from logpond.config.sources import UTF_16
from logpond.landing.identity import Reader, Sighting, lengths_by_head
from logpond.landing.parts import Identity, Part, Texts, can_be_joined, outside
from logpond.storage.source_files import FileStore, is_excluded


@dataclass(frozen=True)
class Redo:
    replaced: frozenset[int] = frozenset()
    # Files whose rows stay as they were landed, because nothing readable holds their text.
    kept: tuple[str, ...] = ()
    # Files whose rows go, because `exclude` now matches them.
    excluded: tuple[str, ...] = ()
    versions: tuple[Version, ...] = ()
    # Files whose rows stay, because their lines would move to or from a sealed day.
    beside_sealed: tuple[str, ...] = ()


def plan_redo(
    reader: Reader,
    store: FileStore,
    source: Source,
    sightings: Sequence[Sighting],
    contents: Sequence[Content],
    versions: Sequence[Content],
    *,
    with_lines: Container[int] | None = None,
    must_stay: Callable[[Sequence[Sighting]], Collection[Content]] = lambda readable: (),
    withdrawn: Container[int] = (),
) -> tuple[list[Sighting], Redo]:
    """The files that can be read to their end, and what landing them again replaces.

    The `withdrawn` contents stay as they are, and so keep their text from landing.
    """
    known = [*versions, *contents]
    lengths = lengths_by_head((content.head, content.length) for content in known)
    readable = list(reader.study((seen for seen in sightings if seen.heads), lengths))
    if can_be_joined(source):
        readable = list(reader.search(readable, Texts([*known, *readable])))
    kept_out = {content.identity for content in known if content.file_id in withdrawn}
    landing = [_without(seen, kept_out) for seen in readable]
    texts = {text for seen in landing for text in seen.texts}
    contents = [content for content in contents if content.file_id not in withdrawn]
    if source.settings.encoding in UTF_16 and any(each.identity not in texts for each in contents):
        texts.update(_in_other_encodings(store, readable, lengths))
    # An archive of landed files has no lines of its own, so nothing is lost with it.
    unread = [
        content
        for content in contents
        if content.identity not in texts and (with_lines is None or content.file_id in with_lines)
    ]
    lost = [content for content in unread if not is_excluded(store, source.settings, content.path)]
    left = [content for content in must_stay(readable) if content.file_id not in withdrawn]
    # A content holds only the lines after its parent's, so it cannot stay without it.
    parents = {content.file_id: content.parent_id for content in contents}
    staying = set()
    for content in (*lost, *left):
        file_id: int | None = content.file_id
        while file_id is not None and file_id not in staying:
            staying.add(file_id)
            file_id = parents.get(file_id)
    unchanged = {content.identity for content in left}
    return [seen for seen in readable if seen.identity not in unchanged], Redo(
        replaced=frozenset(parents.keys() - staying),
        kept=tuple(sorted({content.path for content in lost})),
        excluded=tuple(sorted({each.path for each in unread if each.file_id not in staying})),
        versions=tuple(_versions(landing, known)),
        beside_sealed=tuple(sorted({content.path for content in left})),
    )


def _without(seen: Sighting, kept_out: Container[Identity]) -> Sighting:
    """The file less the texts that it holds only within one of `kept_out`, which is not read."""
    if not any(text in kept_out for text in seen.texts):
        return seen
    read = set(outside([*(Part(0, text) for text in seen.prefixes), *(seen.parts or ())], kept_out))
    return replace(
        seen,
        prefixes=frozenset(text for text in seen.prefixes if Part(0, text) in read),
        parts=tuple(part for part in seen.parts or () if part in read),
    )


def _in_other_encodings(
    store: FileStore, readable: Sequence[Sighting], lengths: dict[str, set[int]]
) -> Iterator[Identity]:
    """What UTF-16 files were known as, if they landed while the source's `encoding` was wrong."""
    misread: Any = copy(store)
    reader = Reader(misread, lambda problem: None)
    for encoding in ("utf-8", *UTF_16):
        misread.encoding = encoding
        glanced = reader.glance(seen.file for seen in readable)
        for seen in reader.study((s for s in glanced if lengths.keys() & s.heads), lengths):
            yield from seen.texts


def _versions(readable: Sequence[Sighting], known: Sequence[Content]) -> Iterator[Version]:
    """The known texts that are inside a file, and so are about to land as part of it."""
    by_identity = {content.identity: content for content in known}
    for whole in {seen.identity: seen for seen in readable}.values():
        for text in whole.texts.keys() - {whole.identity}:
            if content := by_identity.get(text):
                yield version_of(content, whole.head, whole.identity[1])
