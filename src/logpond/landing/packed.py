"""Long lists of records, kept as compressed JSON.

As Python objects, what a landing knows about one file takes some 4 kB, and packed under 200 B.
"""

import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, Self, TypeVar, overload

from pydantic import TypeAdapter

from logpond.catalog.database import Record

R = TypeVar("R", bound=Record)

# So few that a pass frees them before the garbage collector takes them for long-lived.
RECORDS_PER_PACK = 50


class PackedList(Sequence[R]):
    """It only grows. Each pass over it makes the records anew, a pack at a time."""

    def __init__(self, kind: type[R], records: Iterable[R] = ()) -> None:
        self._kind = kind
        self._packs: list[bytes] = []
        # The index of each pack's first record, and last of all the length.
        self._starts = [0]
        self.extend(records)

    def extend(self, records: Iterable[R]) -> None:
        if isinstance(records, PackedList):
            self._starts += [len(self) + start for start in records._starts[1:]]
            self._packs += records._packs
            return
        rest = iter(records)
        while some := list(islice(rest, RECORDS_PER_PACK)):
            self._pack(some)

    def append(self, record: R) -> None:
        self._pack([record])

    def __iadd__(self, records: Iterable[R]) -> Self:
        self.extend(records)
        return self

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[R]:
        for pack in tuple(self._packs):
            yield from self._unpack(pack)

    @overload
    def __getitem__(self, index: int) -> R: ...

    @overload
    def __getitem__(self, index: slice) -> list[R]: ...

    def __getitem__(self, index: int | slice) -> R | list[R]:
        if isinstance(index, slice):
            return list(self)[index]
        position = range(len(self))[index]
        number = bisect_right(self._starts, position) - 1
        return self._unpack(self._packs[number])[position - self._starts[number]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | PackedList) and list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(list(self))

    def _pack(self, records: list[R]) -> None:
        self._packs.append(zlib.compress(_list_of(self._kind).dump_json(records), level=1))
        self._starts.append(len(self) + len(records))

    def _unpack(self, pack: bytes) -> list[R]:
        return _list_of(self._kind).validate_json(zlib.decompress(pack))


@cache
def _list_of(kind: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[kind])
