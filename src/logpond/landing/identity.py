"""Telling what a file is from its content: new, delivered again, or a known one grown.

Every content is filed under its *head*, the digest of its first bytes. A file can repeat or
continue only a content with one of its own heads, so most files are known to be new after one
small read, and only the others are read to the end here. A file is searched for the contents that
it holds further in only when there is a reason to: see `joins`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from xxhash import xxh3_128_hexdigest

from logpond.base.days import date_in_path, local_day
from logpond.base.errors import SourceError
from logpond.catalog.ledger import Content
from logpond.landing.parts import HEAD_LENGTHS, Identity, Part, Texts, find_parts, landed_lines
from logpond.landing.plans import LandedParts, PlannedFile
from logpond.landing.reading import Digester, FileChangedError, read_blocks
from logpond.storage.source_files import Complain, FileStore, SourceFile

FindContents = Callable[[set[str]], Iterable[Content]]


def heads_of(start: bytes) -> tuple[str, ...]:
    return tuple(_head(start[:n]) for n in HEAD_LENGTHS if n <= len(start))


@lru_cache(maxsize=256)
def _head(start: bytes) -> str:
    """Most files of a source share their shortest heads, and so can share the strings."""
    return xxh3_128_hexdigest(start)


@dataclass(frozen=True, slots=True)
class Sighting:
    """What has been read of a file: its first `identity[0]` bytes, which may be all of it."""

    file: SourceFile
    heads: tuple[str, ...]
    identity: Identity
    whole: bool
    prefixes: frozenset[Identity] = frozenset()
    # The other texts that it holds whole. None unless it has been searched for them.
    parts: tuple[Part, ...] | None = None

    @property
    def head(self) -> str:
        return self.heads[-1]

    @property
    def texts(self) -> dict[Identity, int]:
        """Its prefixes and parts, each with the byte at which it ends."""
        return {p: p[0] for p in self.prefixes} | {p.identity: p.stop for p in self.parts or ()}

    def planned(self, file_id: int, zone: ZoneInfo, parent: Content | None = None) -> PlannedFile:
        modified = datetime.fromtimestamp(self.file.modified, UTC)
        return PlannedFile(
            file_id=file_id,
            path=self.file.path,
            stamp=self.file.stamp,
            size=self.file.size,
            head=self.head,
            seen=self.identity,
            seen_whole=self.whole,
            fallback_day=str(date_in_path(self.file.path) or local_day(modified, zone)),
            parent=parent,
        )


@dataclass
class Identified:
    # Each file to land, with the known content that it continues.
    new: list[tuple[Sighting, Content | None]] = field(default_factory=list)
    # Each file that adds nothing, with the content or the new file that it repeats.
    repeats: list[tuple[SourceFile, Content | SourceFile]] = field(default_factory=list)
    empty: list[SourceFile] = field(default_factory=list)
    # Files that continue or hold another new file, and so must land after it.
    deferred: list[SourceFile] = field(default_factory=list)
    # Of the files to land, those that hold known contents, with these contents.
    joined: dict[SourceFile, tuple[LandedParts, list[Content]]] = field(default_factory=dict)


class Reader:
    """Looks into files. One that cannot be read is reported and left out."""

    def __init__(self, store: FileStore, complain: Complain) -> None:
        self._store = store
        self._complain = complain

    def glance(self, files: Iterable[SourceFile]) -> Iterator[Sighting]:
        for file in files:
            with self._leaving_out():
                start = b"".join(read_blocks(self._store, file.path, HEAD_LENGTHS[-1]))
                heads, identity = heads_of(start), (len(start), xxh3_128_hexdigest(start))
                yield Sighting(file, heads, identity, whole=len(start) < HEAD_LENGTHS[-1])

    def study(
        self, sightings: Iterable[Sighting], lengths: dict[str, set[int]]
    ) -> Iterator[Sighting]:
        """Read files to the end, digesting prefixes of the `lengths` filed under their heads."""
        for seen in sightings:
            with self._leaving_out():
                length = seen.identity[0]
                digester = Digester({length}.union(*(lengths.get(head, ()) for head in seen.heads)))
                blocks = read_blocks(self._store, seen.file.path, length if seen.whole else None)
                for _ in digester.watch(blocks):
                    pass
                prefixes = seen.prefixes.union(digester.prefixes.items())
                if digester.prefixes.get(length) == seen.identity[1]:
                    identity = digester.length, digester.digest
                    yield replace(seen, identity=identity, whole=True, prefixes=prefixes)

    def search(self, sightings: Iterable[Sighting], texts: Texts) -> Iterator[Sighting]:
        """Look for `texts` anywhere in files that have been read to the end."""
        for seen in sightings:
            with self._leaving_out():
                found = find_parts(self._again(seen), texts)
                yield replace(seen, parts=tuple(p for p in found if p.identity != seen.identity))

    def landed_parts(
        self, seen: Sighting, parts: Sequence[Part], ledger: Mapping[Identity, Content]
    ) -> LandedParts | None:
        with self._leaving_out():
            lines, torn = landed_lines(self._again(seen), parts, ledger)
            paths = sorted({ledger[part.identity].path for part in parts} - {seen.file.path})
            return LandedParts(lines=tuple(lines), paths=tuple(paths), torn=tuple(torn))
        return None

    def _again(self, seen: Sighting) -> Iterator[bytes]:
        digester = Digester()
        yield from digester.watch(read_blocks(self._store, seen.file.path, seen.identity[0]))
        if (digester.length, digester.digest) != seen.identity:
            raise FileChangedError(seen.file.path)

    @contextmanager
    def _leaving_out(self) -> Iterator[None]:
        try:
            with suppress(FileChangedError):
                yield
        except SourceError as error:
            self._complain(str(error))


def lengths_by_head(entries: Iterable[tuple[str, int]]) -> dict[str, set[int]]:
    lengths = defaultdict(set)
    for head, length in entries:
        lengths[head].add(length)
    return lengths


def identify(
    reader: Reader,
    sightings: Sequence[Sighting],
    find: FindContents,
    find_all: Callable[[], Iterable[Content]] = tuple,
    archives: Container[str] = (),
) -> Identified:
    """`archives` are the paths of files that are known to hold others."""
    result = Identified(empty=[seen.file for seen in sightings if not seen.heads])
    sightings = [seen for seen in sightings if seen.heads]
    known = list(find({head for seen in sightings for head in seen.heads}))
    known_lengths = lengths_by_head((content.head, content.length) for content in known)

    holders = Counter(head for seen in sightings for head in seen.heads)
    shared = {seen.head for seen in sightings if holders[seen.head] > 1} | known_lengths.keys()
    # A file that holds others may hold any of these, so all must be known to their end.
    joined = {content.identity for content in known if content.ending.joined}
    if joined or any(seen.parts or seen.file.path in archives for seen in sightings):
        shared |= holders.keys()
    result.new = [(seen, None) for seen in sightings if shared.isdisjoint(seen.heads)]
    related = reader.study((s for s in sightings if not shared.isdisjoint(s.heads)), known_lengths)

    ledger = {content.identity: content for content in known}
    fresh: dict[Identity, Sighting] = {}
    for seen in related:
        if seen.identity in ledger:
            result.repeats.append((seen.file, ledger[seen.identity]))
        elif seen.identity in fresh:
            result.repeats.append((seen.file, fresh[seen.identity].file))
        else:
            fresh[seen.identity] = seen

    compared = list(_compared_with_each_other(reader, list(fresh.values())))
    to_search = {
        seen
        for seen in compared
        if seen.parts is None
        and (seen.file.path in archives or not joined.isdisjoint(seen.prefixes))
    }
    if to_search or any(seen.parts for seen in compared):
        ledger |= {content.identity: content for content in find_all()}
        texts = Texts([*ledger.values(), *compared])
        compared = [*(s for s in compared if s not in to_search), *reader.search(to_search, texts)]
    for seen in sorted(compared, key=lambda seen: seen.file.path):
        _place(result, reader, seen, ledger, fresh)
    return result


def _place(
    result: Identified,
    reader: Reader,
    seen: Sighting,
    ledger: Mapping[Identity, Content],
    fresh: Container[Identity],
) -> None:
    longest = max(
        (p for p in seen.prefixes - {seen.identity} if p in ledger or p in fresh), default=None
    )
    parts = [p for p in seen.parts or () if p.identity in ledger or p.identity in fresh]
    parent = ledger.get(longest) if longest else None
    if longest in fresh or any(part.identity not in ledger for part in parts):
        result.deferred.append(seen.file)
    elif not any(
        part.start and (not parent or parent.ending.joined or part.stop > parent.length)
        for part in parts
    ):
        result.new.append((seen, parent))
    elif landed := reader.landed_parts(seen, parts, ledger):
        result.new.append((seen, None))
        result.joined[seen.file] = landed, [ledger[part.identity] for part in parts]


def _compared_with_each_other(reader: Reader, fresh: list[Sighting]) -> Iterator[Sighting]:
    """Add the prefix digests that show whether one new file continues another."""
    lengths = lengths_by_head((seen.head, seen.identity[0]) for seen in fresh)
    shortest = {head: min(found) for head, found in lengths.items()}
    for seen in fresh:
        if any(shortest[head] < seen.identity[0] for head in seen.heads if head in shortest):
            yield from reader.study([seen], lengths)
        else:
            yield seen
