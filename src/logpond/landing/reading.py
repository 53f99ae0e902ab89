"""Streaming a file's text, with a running digest, in bounded memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import IO

from xxhash import xxh3_128

from logpond.base.errors import SourceError
from logpond.config.formats import LONGEST_LINE
from logpond.config.sources import MAX_EXPANSION, UTF_16
from logpond.landing import utf16
from logpond.landing.compression import WindowError
from logpond.landing.containers import DAMAGE, unpack
from logpond.storage.source_files import FileStore

# No more than a line may hold, so that a hole too long for one always reaches a block's start.
BLOCK_BYTES = LONGEST_LINE


class FileChangedError(Exception):
    """The file was replaced or removed while we looked at it. The next landing sees it afresh."""


def read_blocks(store: FileStore, path: str, limit: int | None = None) -> Iterator[bytes]:
    """The file's decompressed text, up to `limit` bytes of it.

    NULs at its end are not text, but room that its writer has set aside and will write over.
    """
    done, size = 0, BLOCK_BYTES if limit is None else min(BLOCK_BYTES, limit)
    try:
        with _open_text(store, path) as text:
            for block in _without_last_nuls(iter(partial(text.read, size), b"")):
                yield block if limit is None else block[: limit - done]
                done += len(block)
                if limit is not None and done >= limit:
                    return
    except FileNotFoundError:
        raise FileChangedError(path) from None
    except WindowError:
        raise SourceError(
            f"{path} was compressed with a window or dictionary of over 128 MB, which is the "
            "limit. None of it was landed. Compress it again at one of the usual levels, or leave "
            "it out with 'exclude'."
        ) from None
    except DAMAGE as error:
        lines = _readable_lines(store, path)
        where = f"{path}, line {lines + 1}: the file" if lines else path
        raise SourceError(
            f"{where} is cut off or damaged ({error}). None of it was landed. Deliver it again, "
            "or leave it out with 'exclude'."
        ) from None
    except OSError as error:
        raise SourceError(
            f"{path} cannot be read: {error.strerror or error}. None of it was landed. "
            "Check its permissions, or leave it out with 'exclude'."
        ) from None


@contextmanager
def _open_text(store: FileStore, path: str) -> Iterator[IO[bytes]]:
    limit = getattr(store, "max_expansion", MAX_EXPANSION)
    encoding = getattr(store, "encoding", None)
    with store.open(path) as raw, unpack(raw, path, limit) as text:
        yield utf16.file_as_utf8(text, encoding, path) if encoding in UTF_16 else text


def _without_last_nuls(blocks: Iterable[bytes]) -> Iterator[bytes]:
    held = 0
    for block in blocks:
        if text := block.rstrip(b"\0"):
            yield from nuls(held)
            yield text
            held = 0
        held += len(block) - len(text)


def nuls(count: int) -> Iterator[bytes]:
    return (bytes(min(BLOCK_BYTES, left)) for left in range(count, 0, -BLOCK_BYTES))


def _readable_lines(store: FileStore, path: str) -> int:
    """Read a damaged file again in small steps, to say where the damage starts."""
    lines = 0
    with suppress(OSError, *DAMAGE), _open_text(store, path) as text:
        while piece := text.readline(BLOCK_BYTES):
            lines += piece.endswith(b"\n")
    return lines


@dataclass
class Digester:
    """Digests the text that passes through it, and also its first `checkpoints` bytes."""

    checkpoints: Iterable[int] = ()
    length: int = 0
    prefixes: dict[int, str] = field(default_factory=dict)
    ends_with_newline: bool = True
    _hash: xxh3_128 = field(default_factory=xxh3_128)

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def watch(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        ahead = sorted(set(self.checkpoints), reverse=True)
        for block in blocks:
            rest = memoryview(block)
            while ahead and (gap := ahead[-1] - self.length) <= len(rest):
                self._take(rest[:gap])
                self.prefixes[ahead.pop()] = self.digest
                rest = rest[gap:]
            self._take(rest)
            self.ends_with_newline = block.endswith(b"\n")
            yield block

    def _take(self, piece: memoryview) -> None:
        self._hash.update(piece)
        self.length += len(piece)


def split_lines(blocks: Iterable[bytes], skip: int = 0) -> Iterator[list[bytes]]:
    """Lines in groups, after the first `skip`. An overlong line is cut, and stays overlong."""
    return (text.split(b"\n") for text in whole_lines(blocks, skip))


def whole_lines(blocks: Iterable[bytes], skip: int = 0) -> Iterator[bytes]:
    """The text of each group of `split_lines`, with newlines only between its lines."""
    carry = b""
    for block in blocks:
        if skip and (newlines := block.count(b"\n")) < skip:
            skip -= newlines
            continue
        if skip:
            block, skip = block.split(b"\n", skip)[-1], 0
        end = block.rfind(b"\n")
        text = carry + (block if end < 0 else memoryview(block)[:end])
        if text.startswith(b"\0"):
            # A hole in the file, however long, must not make the line after it overlong.
            text = b"\0" + text.lstrip(b"\0")
        carry = (text if end < 0 else block[end + 1 :])[: LONGEST_LINE + 1]
        if end >= 0:
            yield text
    if carry:
        yield carry
