"""Getting at the text inside a file. Its first bytes say what it is; its name is not trusted."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from logpond.errors import SourceError

_REFUSED = {
    b"\x28\xb5\x2f\xfd": "Zstandard",
    b"\xfd7zXZ\x00": "xz",
    b"PK\x03\x04": "zip",
    b"\x04\x22\x4d\x18": "LZ4",
    b"\x89LZO": "LZO",
}

# What reading raises when the fault is in the file's bytes.
DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile)


@contextmanager
def unpack(raw: IO[bytes], path: str) -> Iterator[IO[bytes]]:
    buffered = raw if isinstance(raw, io.BufferedReader) else io.BufferedReader(raw)  # type: ignore[type-var]
    start = buffered.peek(16)
    for magic, name in _REFUSED.items():
        if start.startswith(magic):
            raise SourceError(f"{path} is a {name} file. Deliver it as plain text or gzip.")
    if start.startswith(b"\x1f\x8b"):
        with gzip.GzipFile(fileobj=buffered) as text:
            yield cast(IO[bytes], text)
    else:
        yield buffered
