"""Hadoop's file formats, written from their description, for tests that have no Java."""

import bz2
import gzip
import struct
import zlib

import pyarrow

SYNC = bytes(range(100, 116))
RECORDS_PER_SYNC = 3


def snappy(data):
    chunk = pyarrow.compress(data, "snappy", asbytes=True)
    return struct.pack(">II", len(data), len(chunk)) + chunk


CODECS = {
    "DefaultCodec": zlib.compress,
    "GzipCodec": lambda data: gzip.compress(data, mtime=0),
    "BZip2Codec": lambda data: bz2.compress(data, 1),
    "SnappyCodec": snappy,
}


def vint(number):
    size = (number.bit_length() + 7) // 8
    return bytes([number]) if number < 128 else bytes([144 - size]) + number.to_bytes(size)


def text(data):
    return vint(len(data)) + data


def header(codec=None, *, blocks=False, values="BytesWritable"):
    names = ["LongWritable", values, f"compress.{codec}"]
    key, value, compressor = (text(f"org.apache.hadoop.io.{name}".encode()) for name in names)
    flags = bytes([bool(codec), blocks]) + (compressor if codec else b"")
    return b"SEQ\x06" + key + value + flags + struct.pack(">i", 1) + text(b"a") + text(b"b") + SYNC


def sequence_file(events, codec=None, *, blocks=False, values="BytesWritable"):
    pack, key = CODECS.get(codec, bytes), bytes(8)
    written = [text(e) if values == "Text" else struct.pack(">i", len(e)) + e for e in events]
    parts = [header(codec, blocks=blocks, values=values)]
    for start in range(0, len(written), RECORDS_PER_SYNC):
        group = written[start : start + RECORDS_PER_SYNC]
        parts.append(b"\xff" * 4 + SYNC)
        if blocks:
            lengths = b"".join(vint(len(value)) for value in group)
            buffers = vint(len(key)) * len(group), key * len(group), lengths, b"".join(group)
            parts += [vint(len(group)), *(text(pack(buffer)) for buffer in buffers)]
        else:
            for value in map(pack, group):
                parts.append(struct.pack(">ii", len(key + value), len(key)) + key + value)
    return b"".join(parts)
