"""Getting at the text inside a file. Its first bytes say what it is; its name is not trusted."""

import logging
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain
from typing import IO

from logpond.errors import SourceError
from logpond.landing import compression, sequence_file
from logpond.landing.compression import Codec, DamagedError
from logpond.landing.pieces import as_file

log = logging.getLogger(__name__)

START_BYTES = 512

_REFUSED = {
    b"\x28\xb5\x2f\xfd": "Zstandard",
    b"\xfd7zXZ\x00": "xz",
    b"PK\x03\x04": "zip",
    b"7z\xbc\xaf\x27\x1c": "7-Zip",
    b"\x04\x22\x4d\x18": "LZ4",
    b"\x89LZO": "LZO",
    b"\x1f\x9d": "compress (.Z)",
    b"\xff\x06\x00\x00sNaPpY": "framed Snappy (.sz)",
    b"\x82SNAPPY\x00": "snappy-java",
    b"Obj\x01": "Avro container",
    b"PAR1\x15": "Parquet",
    **{b"SEQ%c" % version: f"version {version} SequenceFile" for version in range(1, 6)},
}
_BZIP2 = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)")
_DEFLATE = re.compile(rb"x[\x01\x5e\x9c\xda].*[\x00-\x08]", re.DOTALL)

# What reading raises when the fault is in the file's bytes.
DAMAGE = (EOFError, zlib.error, DamagedError)


@contextmanager
def unpack(raw: IO[bytes], path: str) -> Iterator[IO[bytes]]:
    """The file's text. Like `raw`, it returns fewer bytes than asked for only at its end."""
    start = raw.read(START_BYTES)
    whole = as_file(chain([start], iter(partial(raw.read, compression.INPUT_BYTES), b"")))
    if (codec := _codec(start, path)) is None:
        yield whole
    elif path.endswith(".tmp"):
        yield as_file(_up_to_the_tear(codec(whole), path))
    else:
        yield as_file(codec(whole))


def _codec(start: bytes, path: str) -> Codec | None:
    for magic, name in _REFUSED.items():
        if start.startswith(magic):
            raise _refusal(path, name)
    if start.startswith(sequence_file.MAGIC):
        return partial(sequence_file.lines, path=path)
    if start.startswith(b"\x1f\x8b"):
        return compression.gzip
    if _BZIP2.match(start):
        return compression.bzip2
    if _is_deflate(start):
        return compression.deflate
    return _hadoop_blocks(start, path)


def _is_deflate(start: bytes) -> bool:
    """A line of text can start with zlib's two bytes, so what follows must fit too."""
    if not _DEFLATE.match(start):
        return False
    try:
        zlib.decompressobj().decompress(start, compression.OUTPUT_BYTES)
    except zlib.error:
        return False
    return True


def _hadoop_blocks(start: bytes, path: str) -> Codec | None:
    """Hadoop's Snappy, LZ4 and LZO files have no magic, but start with two small lengths."""
    if len(start) < 9:
        return None
    block, packed = struct.unpack_from(">II", start)
    if not (0 < block <= compression.LARGEST_BLOCK and 0 < packed < 512 * 1024):
        return None
    chunk = compression.snappy_length(start[8:])
    if chunk == block or 32 * 1024 <= chunk < block:
        return compression.snappy
    raise _refusal(path, "Hadoop LZ4 or LZO")


def _refusal(path: str, name: str) -> SourceError:
    return SourceError(
        f"{path} is a {name} file. Deliver it as plain text, gzip or bzip2, or leave it out "
        "with 'exclude'."
    )


def _up_to_the_tear(pieces: Iterator[bytes], path: str) -> Iterator[bytes]:
    """A crashed agent never finishes its file. It had not acknowledged what is torn."""
    try:
        yield from pieces
    except EOFError:
        _report_tear(path)


# A landing may read a file several times.
@lru_cache(maxsize=1024)
def _report_tear(path: str) -> None:
    log.warning("%s was never finished by its writer. It is read up to where it is torn.", path)
