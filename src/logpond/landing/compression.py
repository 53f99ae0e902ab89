"""Codecs, each as a function from a compressed file to its text in bounded pieces.

Flume finishes its compressor at every flush, so one file is many streams, end to end.
"""

import bz2
import lzma
import struct
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

import lz4.frame
from backports import zstd

from logpond.base.byte_streams import read_exactly

INPUT_BYTES = 64 * 1024
OUTPUT_BYTES = 256 * 1024
# The most that a length in a file may make us hold. Hadoop's own blocks are 1 MB or less.
LARGEST_BLOCK = 64 * 1024**2
MOST_TRAILING_BYTES = 64 * 1024
# Room for a dictionary of 128 MB, which is also the largest window that zstd takes by default.
XZ_MEMORY = 129 * 1024**2

# How a stream of each codec can start.
_GZIP = (b"\x1f\x8b",)
_ZLIB = (b"x\x01", b"x\x5e", b"x\x9c", b"x\xda")
_BZIP2 = (b"BZh",)
XZ = b"\xfd7zXZ\x00"
ZSTD = b"\x28\xb5\x2f\xfd"
LZ4 = b"\x04\x22\x4d\x18"

Codec = Callable[[IO[bytes]], Iterator[bytes]]


class DamagedError(Exception):
    """The bytes are not what their format promises."""


class WindowError(DamagedError):
    """Decompressing it would take too much memory."""


class TrailingBytesError(DamagedError):
    """The last stream is whole, and a few bytes that are no stream follow it."""

    def __init__(self, trailing: bytes) -> None:
        super().__init__(f"{len(trailing):,} byte(s) follow the compressed data")
        self.trailing = trailing


def checked_length(length: int) -> int:
    if not 0 <= length <= LARGEST_BLOCK:
        raise DamagedError(f"it gives a length of {length:,} bytes, and the limit is 64 MB")
    return length


def _stream_starts(file: IO[bytes], unused: bytes) -> bytes:
    """The first bytes of the next stream, after any padding. Empty at the end of the file."""
    while not (start := unused.lstrip(b"\0")) and (unused := file.read(INPUT_BYTES)):
        pass
    return start


def _more(file: IO[bytes]) -> bytes:
    if not (data := file.read(INPUT_BYTES)):
        raise EOFError("it ends in the middle of a compressed stream")
    return data


def _after_the_streams(file: IO[bytes], data: bytes, marks: tuple[bytes, ...]) -> DamagedError:
    """Every stream holds one of `marks`. Where one follows, the file is damaged in the middle."""
    trailing = data + file.read(MOST_TRAILING_BYTES + 1)
    if len(trailing) > MOST_TRAILING_BYTES or any(mark in trailing for mark in marks):
        return DamagedError("what follows a compressed stream is not another one")
    return TrailingBytesError(trailing)


def _next_stream(file: IO[bytes], unused: bytes, magic: tuple[bytes, ...]) -> bytes:
    data = _stream_starts(file, unused)
    if len(data) < len(magic[0]):
        data += file.read(INPUT_BYTES)
    # A file that ends within the magic is cut off, which decompressing it will show.
    if not any(each.startswith(data[: len(each)]) for each in magic):
        raise _after_the_streams(file, data, magic)
    return data


def _inflate(file: IO[bytes], window: int, magic: tuple[bytes, ...]) -> Iterator[bytes]:
    data = b""
    while data := _next_stream(file, data, magic):
        stream = zlib.decompressobj(window)
        while not stream.eof:
            yield (text := stream.decompress(data, OUTPUT_BYTES))
            data = stream.unconsumed_tail
            if not (data or text or stream.eof):
                data = _more(file)
        data = stream.unused_data


gzip: Codec = partial(_inflate, window=16 + zlib.MAX_WBITS, magic=_GZIP)
deflate: Codec = partial(_inflate, window=zlib.MAX_WBITS, magic=_ZLIB)


def _damage(error: Exception) -> DamagedError:
    return (WindowError if "memory" in str(error).lower() else DamagedError)(str(error))


def _streams(
    file: IO[bytes], decompressor: Callable[[], Any], magic: tuple[bytes, ...]
) -> Iterator[bytes]:
    # `bz2.open` and `lzma.open` would pass over a damaged later stream in silence.
    data = b""
    while data := _next_stream(file, data, magic):
        stream = decompressor()
        while not stream.eof:
            try:
                text = stream.decompress(data, OUTPUT_BYTES)
            except (OSError, lzma.LZMAError) as error:
                raise _damage(error) from None
            yield text
            data = b"" if text or stream.eof else _more(file)
        data = stream.unused_data


def _frames(file: IO[bytes], opener: Callable[[IO[bytes]], Any]) -> Iterator[bytes]:
    try:
        with opener(file) as text:
            yield from iter(partial(text.read1, OUTPUT_BYTES), b"")
    # The lz4 library has no error class of its own.
    except (zstd.ZstdError, RuntimeError) as error:
        raise _damage(error) from None


bzip2: Codec = partial(_streams, decompressor=bz2.BZ2Decompressor, magic=_BZIP2)
xz: Codec = partial(
    _streams, decompressor=partial(lzma.LZMADecompressor, memlimit=XZ_MEMORY), magic=(XZ,)
)
zstandard: Codec = partial(_frames, opener=zstd.open)
lz4_frames: Codec = partial(_frames, opener=lz4.frame.open)


def snappy(file: IO[bytes]) -> Iterator[bytes]:
    """Hadoop's framing: a block's length, then chunks that each have their compressed length."""
    import pyarrow

    while header := file.read(4):
        # No block is so long, and the lengths in a real one have two zero bytes.
        if header[0] > LARGEST_BLOCK >> 24:
            raise _after_the_streams(file, header, (b"\0\0",))
        (missing,) = struct.unpack(">I", header + read_exactly(file, 4 - len(header)))
        while missing:
            (packed,) = struct.unpack(">I", read_exactly(file, 4))
            chunk = read_exactly(file, checked_length(packed))
            length = checked_length(snappy_length(chunk))
            if not 0 < length <= missing:
                raise DamagedError("a Snappy chunk does not fit its block")
            try:
                text = pyarrow.decompress(chunk, length, codec="snappy", asbytes=True)
            except (OSError, ValueError) as error:
                raise DamagedError(str(error)) from None
            yield text
            missing -= length


def snappy_length(chunk: bytes) -> int:
    """The length of its text, with which a Snappy chunk starts, seven bits to a byte."""
    length = 0
    for position, byte in enumerate(chunk[:5]):
        length |= (byte & 0x7F) << 7 * position
        if byte < 0x80:
            return length
    return 0
