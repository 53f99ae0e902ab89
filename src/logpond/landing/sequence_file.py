"""Hadoop's SequenceFile, which Flume's HDFS sink writes by default.

Each value becomes a line, so the text is what `hdfs.fileType = DataStream` would have written.
The keys are Flume's arrival times, and are not used.
"""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

from logpond.base.byte_streams import as_file, read_exactly
from logpond.base.errors import SourceError
from logpond.landing import compression
from logpond.landing.compression import Codec, DamagedError, checked_length

MAGIC = b"SEQ\x06"
SYNC_FOLLOWS = -1
SYNC_BYTES = 16
MOST_METADATA = 1000

_CODECS = {
    "DefaultCodec": compression.deflate,
    "DeflateCodec": compression.deflate,
    "GzipCodec": compression.gzip,
    "BZip2Codec": compression.bzip2,
    "SnappyCodec": compression.snappy,
}


def _int(file: IO[bytes]) -> int:
    return int.from_bytes(read_exactly(file, 4), signed=True)


def _vint(file: IO[bytes]) -> int:
    """Hadoop's variable-length integer: the value in one byte, or how many bytes hold it."""
    first = int.from_bytes(read_exactly(file, 1), signed=True)
    if first >= -112:
        return first
    if first >= -120:
        return int.from_bytes(read_exactly(file, -112 - first))
    return ~int.from_bytes(read_exactly(file, -120 - first))


def _text(file: IO[bytes]) -> bytes:
    return read_exactly(file, checked_length(_vint(file)))


def _bytes(file: IO[bytes]) -> bytes:
    return read_exactly(file, checked_length(_int(file)))


_VALUES = {"org.apache.hadoop.io.BytesWritable": _bytes, "org.apache.hadoop.io.Text": _text}


@dataclass(frozen=True)
class _Header:
    read_value: Callable[[IO[bytes]], bytes]
    codec: Codec | None
    in_blocks: bool
    sync: bytes


def lines(file: IO[bytes], path: str) -> Iterator[bytes]:
    header = _header(file, path)
    while start := file.read(4):
        length = int.from_bytes(start + read_exactly(file, 4 - len(start)), signed=True)
        if length == SYNC_FOLLOWS:
            if read_exactly(file, SYNC_BYTES) != header.sync:
                raise DamagedError("a sync marker is wrong")
            if header.in_blocks:
                yield from _block(file, header)
        elif header.in_blocks:
            raise DamagedError("a block has no sync marker")
        else:
            key_length = _int(file)
            if not 0 <= key_length <= length:
                raise DamagedError("a key is longer than its record")
            yield from _values(_take(file, length, header)[key_length:], 1, header)


def _header(file: IO[bytes], path: str) -> _Header:
    read_exactly(file, len(MAGIC))
    _key_class, value_class = _class_name(file), _class_name(file)
    compressed, in_blocks = read_exactly(file, 2)
    codec = _class_name(file).rpartition(".")[2] if compressed else None
    if value_class not in _VALUES:
        raise SourceError(
            f"{path} is a SequenceFile of {value_class} values. Have Flume write them with "
            "hdfs.writeFormat = Writable or Text, or leave the file out with 'exclude'."
        )
    if codec is not None and codec not in _CODECS:
        raise SourceError(
            f"{path} is a SequenceFile compressed with {codec}, which cannot be read. Set Flume's "
            "hdfs.codeC to gzip, bzip2, deflate or snappy, and convert it with `hdfs dfs -text`."
        )
    if not 0 <= (entries := _int(file)) <= MOST_METADATA:
        raise DamagedError(f"its header claims {entries:,} entries of metadata")
    for _ in range(2 * entries):
        _text(file)
    sync = read_exactly(file, SYNC_BYTES)
    return _Header(_VALUES[value_class], _CODECS.get(codec or ""), bool(in_blocks), sync)


def _class_name(file: IO[bytes]) -> str:
    return _text(file)[:200].decode("ascii", "replace")


def _take(file: IO[bytes], length: int, header: _Header) -> bytes:
    data = file.read(checked_length(length))
    if len(data) < length:
        # Records after this one show that the length is wrong, and not that the writer stopped.
        if header.sync in data:
            raise DamagedError("a length runs past the end of the file")
        raise EOFError("it ends in the middle of a record")
    return data


def _block(file: IO[bytes], header: _Header) -> Iterator[bytes]:
    count = _vint(file)
    # The keys' lengths, the keys, the values' lengths and the values, which hold their own.
    for _ in range(4):
        part = _take(file, _vint(file), header)
    return _values(part, count, header)


def _values(data: bytes, count: int, header: _Header) -> Iterator[bytes]:
    values = as_file(header.codec(io.BytesIO(data))) if header.codec else io.BytesIO(data)
    try:
        for _ in range(count):
            yield header.read_value(values) + b"\n"
        if values.read(1):
            raise DamagedError("a record holds more than it says")
    except EOFError:
        raise DamagedError("a record holds less than it says") from None
