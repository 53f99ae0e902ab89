"""Telling what a file is from its content: new, delivered again, or a known one grown.

Every content is filed under its *head*, the digest of its first bytes. A file can repeat or
continue only a content with one of its own heads, so most files are known to be new after one
small read, and only the others are read to the end here.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from xxhash import xxh3_128_hexdigest

from logpond.catalog.ledger import Content
from logpond.errors import SourceError
from logpond.landing.files import Complain, FileStore, SourceFile
from logpond.landing.reading import Digester, FileChangedError, read_blocks

# A content's head is the longest of these that it fills, so a grown file still has the old head.
HEAD_LENGTHS = (1, 8, 64, 512, 4096)

# A text's length and digest.
Identity = tuple[int, str]
FindContents = Callable[[set[str]], Iterable[Content]]


@dataclass(frozen=True)
class Sighting:
    """What has been read of a file: its first `identity[0]` bytes, which may be all of it."""

    file: SourceFile
    heads: tuple[str, ...]
    identity: Identity
    whole: bool
    prefixes: frozenset[Identity] = frozenset()

    @property
    def head(self) -> str:
        return self.heads[-1]


@dataclass
class Identified:
    # Each file to land, with the known content that it continues.
    new: list[tuple[Sighting, Content | None]] = field(default_factory=list)
    # Each file that adds nothing, with the content or the new file that it repeats.
    repeats: list[tuple[SourceFile, Content | SourceFile]] = field(default_factory=list)
    empty: list[SourceFile] = field(default_factory=list)
    # Files that continue another new file, and so must land after it.
    deferred: list[SourceFile] = field(default_factory=list)


class Reader:
    """Looks into files. One that cannot be read is reported and left out."""

    def __init__(self, store: FileStore, complain: Complain) -> None:
        self._store = store
        self._complain = complain

    def glance(self, files: Iterable[SourceFile]) -> Iterator[Sighting]:
        for file in files:
            with self._leaving_out():
                start = b"".join(read_blocks(self._store, file.path, HEAD_LENGTHS[-1]))
                heads = tuple(
                    xxh3_128_hexdigest(start[:n]) for n in HEAD_LENGTHS if n <= len(start)
                )
                identity = len(start), xxh3_128_hexdigest(start)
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


def identify(reader: Reader, sightings: Sequence[Sighting], find: FindContents) -> Identified:
    result = Identified(empty=[seen.file for seen in sightings if not seen.heads])
    sightings = [seen for seen in sightings if seen.heads]
    known = list(find({head for seen in sightings for head in seen.heads}))
    known_lengths = lengths_by_head((content.head, content.length) for content in known)

    holders = Counter(head for seen in sightings for head in seen.heads)
    shared = {seen.head for seen in sightings if holders[seen.head] > 1} | known_lengths.keys()
    result.new = [(seen, None) for seen in sightings if shared.isdisjoint(seen.heads)]
    related = reader.study((s for s in sightings if not shared.isdisjoint(s.heads)), known_lengths)

    ledger = {(content.length, content.digest): content for content in known}
    fresh: dict[Identity, Sighting] = {}
    for seen in related:
        if seen.identity in ledger:
            result.repeats.append((seen.file, ledger[seen.identity]))
        elif seen.identity in fresh:
            result.repeats.append((seen.file, fresh[seen.identity].file))
        else:
            fresh[seen.identity] = seen

    for seen in _compared_with_each_other(reader, list(fresh.values())):
        longest = max(
            (p for p in seen.prefixes - {seen.identity} if p in ledger or p in fresh), default=None
        )
        if longest in fresh:
            result.deferred.append(seen.file)
        else:
            result.new.append((seen, ledger[longest] if longest else None))
    return result


def _compared_with_each_other(reader: Reader, fresh: list[Sighting]) -> Iterator[Sighting]:
    """Add the prefix digests that show whether one new file continues another."""
    lengths = lengths_by_head((seen.head, seen.identity[0]) for seen in fresh)
    shortest = {head: min(found) for head, found in lengths.items()}
    for seen in fresh:
        if any(shortest[head] < seen.identity[0] for head in seen.heads if head in shortest):
            yield from reader.study([seen], lengths)
        else:
            yield seen
