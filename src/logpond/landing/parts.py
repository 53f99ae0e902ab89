"""Finding whole known texts inside another, as in an archive made by `cat`."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from heapq import heappop, heappush
from typing import NamedTuple, Protocol

from xxhash import xxh3_128, xxh3_128_hexdigest

from logpond.catalog.ledger import Content
from logpond.config.project import Source

# A content's head is the longest of these that it fills, so a grown file still has the old head.
HEAD_LENGTHS = (1, 8, 64, 512, 4096)
# In a file that repeats itself, every line could otherwise start a comparison to the file's end.
MOST_COMPARISONS = 32

_NULS = re.compile(b"\0+").match

# A text's length and digest.
Identity = tuple[int, str]


class Part(NamedTuple):
    """A known text, and the byte at which it starts."""

    start: int
    identity: Identity

    @property
    def stop(self) -> int:
        return self.start + self.identity[0]


class Text(Protocol):
    @property
    def head(self) -> str: ...

    @property
    def identity(self) -> Identity: ...


class Texts:
    """The texts to look for."""

    def __init__(self, texts: Collection[Text]) -> None:
        self.identities = {text.identity for text in texts}
        self.lengths: dict[str, set[int]] = defaultdict(set)
        for text in texts:
            self.lengths[text.head].add(text.identity[0])
        self.head_lengths = {
            max(n for n in HEAD_LENGTHS if n <= length) for length, _ in self.identities
        }


def can_be_joined(source: Source) -> bool:
    """Where lines have no time, one file may well have all the lines of another."""
    return source.format.dated_by == "line"


@dataclass
class _Comparison:
    start: int
    # The lengths still to be reached, longest first.
    lengths: list[int]
    hash: xxh3_128 = field(default_factory=xxh3_128)

    def advance(self, offset: int, block: memoryview) -> Iterator[Identity]:
        done = max(self.start - offset, 0)
        while self.lengths and (stop := self.start + self.lengths[-1] - offset) <= len(block):
            self.hash.update(block[done:stop])
            done = stop
            yield self.lengths.pop(), self.hash.hexdigest()
        self.hash.update(block[done:])


class _Search:
    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._comparisons: list[_Comparison] = []
        # A heap of the places to try: each line's start, and where a text may have ended.
        self._starts = [0]
        self._line_starts = {0}
        self.found: dict[Identity, Part] = {}
        self.mid_line: set[int] = set()
        self.one_line: set[Identity] = set()

    def read(self, offset: int, size: int, window: bytes) -> None:
        view, tried = memoryview(window), None
        for newline in re.finditer(b"\n", view[:size]):
            self._line_starts.add(offset + newline.end())
            heappush(self._starts, offset + newline.end())
        while self._starts and self._starts[0] < offset + size:
            if (start := heappop(self._starts)) != tried:
                tried = start
                self._try(start, view[start - offset :])
                # A file that ended in NULs leaves them before the next one's first line.
                if start in self._line_starts and (nuls := _NULS(window, start - offset, size)):
                    self._line_starts.add(offset + nuls.end())
                    heappush(self._starts, offset + nuls.end())
        self._line_starts &= {offset + size}
        for each in self._comparisons:
            for identity in each.advance(offset, view[:size]):
                self._note(Part(each.start, identity))
        self._comparisons = [each for each in self._comparisons if each.lengths]

    def _try(self, start: int, text: memoryview) -> None:
        for head_length in self._texts.head_lengths:
            lengths = self._texts.lengths.get(xxh3_128_hexdigest(text[:head_length]))
            if not lengths:
                continue
            if head_length < HEAD_LENGTHS[-1]:
                stops = self._compare_at_once(start, text, lengths)
            elif len(self._comparisons) < MOST_COMPARISONS or not self._is_compared(lengths):
                self._comparisons.append(_Comparison(start, sorted(lengths, reverse=True)))
                stops = [start + length for length in lengths]
            else:
                continue
            for stop in stops:
                heappush(self._starts, stop)
            if stops and start not in self._line_starts:
                self.mid_line.add(start)

    def _is_compared(self, lengths: set[int]) -> bool:
        return any(each.lengths[0] == max(lengths) for each in self._comparisons)

    def _compare_at_once(self, start: int, text: memoryview, lengths: set[int]) -> list[int]:
        parts = (Part(start, (n, xxh3_128_hexdigest(text[:n]))) for n in lengths)
        found = list(filter(self._note, parts))
        self.one_line.update(
            p.identity for p in found if b"\n" not in bytes(text[: p.identity[0] - 1])
        )
        return [part.stop for part in found]

    def _note(self, part: Part) -> bool:
        is_first = part.identity in self._texts.identities and part.identity not in self.found
        if is_first:
            self.found[part.identity] = part
        return is_first


def find_parts(blocks: Iterable[bytes], texts: Texts) -> list[Part]:
    """Where each of `texts` first is, in order. It starts a line, or follows another of them.

    Two logs may well have one line in common. So a text of one line counts only at the very start,
    or next to another.
    """
    search = _Search(texts)
    for window in _windows(blocks):
        search.read(*window)
    starts = {part.start for part in search.found.values()}
    stops = {0, *(part.stop for part in search.found.values())}
    return sorted(
        part
        for part in search.found.values()
        if part.start in stops
        or (
            part.start not in search.mid_line
            and (part.identity not in search.one_line or part.stop in starts)
        )
    )


def outside(parts: Collection[Part], kept_out: Container[Identity]) -> list[Part]:
    """The parts that are not within one of `kept_out`, whose lines do not land."""
    spans = [part for part in parts if part.identity in kept_out]
    return [p for p in parts if not any(s.start <= p.start and p.stop <= s.stop for s in spans)]


def _windows(blocks: Iterable[bytes]) -> Iterator[tuple[int, int, bytes]]:
    """Each piece's offset and size, and its bytes followed by enough more for the longest head."""
    offset, window = 0, b""
    for block in blocks:
        window += block
        if (size := len(window) - HEAD_LENGTHS[-1]) > 0:
            yield offset, size, window
            offset, window = offset + size, window[size:]
    yield offset, len(window), window


def landed_lines(
    blocks: Iterable[bytes], parts: Collection[Part], ledger: Mapping[Identity, Content]
) -> tuple[list[tuple[int, int]], list[Content]]:
    """The first and last line of each stretch that `parts` cover, and the contents that were torn.

    A content is torn if its last line goes on here. As when a file grows, its unsettled lines are
    taken back and read again.
    """
    places = _places(blocks, {at for part in parts for at in (part.start, part.stop)})
    stretches, torn = [], []
    for start, stop in _merged(parts):
        line_no, starts_line, ends_line = places[stop]
        last = line_no if ends_line and not starts_line else line_no - 1
        if not (starts_line or ends_line):
            for part in (part for part in parts if part.stop == stop):
                torn.append(content := ledger[part.identity])
                last = min(last, places[part.start].line_no + content.ending.unsettled_from - 2)
        stretches.append((places[start].line_no, last))
    return stretches, torn


def _merged(parts: Iterable[Part]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for part in sorted(parts):
        if merged and part.start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], part.stop)
        else:
            merged.append((part.start, part.stop))
    return merged


class _Place(NamedTuple):
    line_no: int
    starts_line: bool
    ends_line: bool


def _places(blocks: Iterable[bytes], offsets: Iterable[int]) -> dict[int, _Place]:
    ahead, places, line_no, before = sorted(offsets, reverse=True), {}, 1, b"\n"
    for offset, size, window in _windows(blocks):
        done = 0
        while ahead and (at := ahead[-1] - offset) <= size:
            line_no, done = line_no + window.count(b"\n", done, at), at
            ends_line = at == len(window) or window.startswith((b"\n", b"\r\n"), at)
            starts_line = (window[at - 1 : at] if at else before) == b"\n"
            places[ahead.pop()] = _Place(line_no, starts_line, ends_line)
        line_no, before = line_no + window.count(b"\n", done, size), window[size - 1 : size]
    return places
