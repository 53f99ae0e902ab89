"""Stopping a small compressed file from becoming hours of work."""

from collections.abc import Iterator
from dataclasses import dataclass

from logpond.base.errors import SourceError

# A line costs about as much to land as this many bytes of text, however short it is.
BYTES_PER_LINE = 100
# Every file may hold this much text, and so a million lines, whatever its size.
ALWAYS_ALLOWED = 100_000_000


@dataclass
class Expansion:
    """Compares the text that has come out of a file with the bytes that have been read of it."""

    path: str
    limit: int
    stored_bytes: int = 0

    def stored(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            self.stored_bytes += len(piece)
            yield piece

    def limited(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        size = lines = 0
        for piece in pieces:
            size += len(piece)
            lines += piece.count(b"\n")
            allowed = max(ALWAYS_ALLOWED, self.limit * self.stored_bytes)
            if size > allowed:
                raise self._refusal(f"{self.limit:,} times its size")
            if lines * BYTES_PER_LINE > allowed:
                raise self._refusal(f"{self.limit / BYTES_PER_LINE:g} lines for each of its bytes")
            yield piece

    def _refusal(self, amount: str) -> SourceError:
        return SourceError(
            f"{self.path} expands to over {amount}, which is the limit. None of it was landed. "
            f"If it is a real log, raise the source's 'max_expansion' from {self.limit}, or "
            "deliver it uncompressed. If not, leave it out with 'exclude'."
        )
