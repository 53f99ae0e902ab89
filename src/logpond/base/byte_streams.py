"""Between files and iterators of bytes."""

import io
from collections.abc import Iterator
from typing import IO, Any


class _Pieces(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._rest:
            if (piece := next(self._pieces, None)) is None:
                return 0
            self._rest = memoryview(piece)
        count = min(len(buffer), len(self._rest))
        buffer[:count] = self._rest[:count]
        self._rest = self._rest[count:]
        return count


def as_file(pieces: Iterator[bytes]) -> IO[bytes]:
    """A file whose `read(n)` returns fewer than n bytes only at the end."""
    return io.BufferedReader(_Pieces(pieces))


def read_exactly(file: IO[bytes], count: int) -> bytes:
    data = file.read(count)
    if len(data) < count:
        raise EOFError("it ends in the middle of a record")
    return data
