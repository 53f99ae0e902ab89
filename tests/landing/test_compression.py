"""xz, zstd and lz4, as their libraries and their own commands write them."""

import bz2
import gzip
import io
import lzma
import random
import shutil
import struct
import subprocess
import tracemalloc
import zlib
from functools import partial

import lz4.frame
import pytest
from backports import zstd

from logpond.base.errors import SourceError
from logpond.landing.containers import DAMAGE, unpack
from logpond.pipeline.run import land
from tests.support import deliver, flow_lines, flow_project, rows

TEXT = "".join(f"{line}\n" for line in flow_lines("2024-03-01", 40)).encode()
# With checksums, as their commands write them.
PACK = {
    "bzip2": bz2.compress,
    "xz": partial(lzma.compress, preset=0),
    "zstd": partial(zstd.compress, options={zstd.CompressionParameter.checksum_flag: 1}),
    "lz4": partial(lz4.frame.compress, content_checksum=True),
}
SKIPPABLE = struct.pack("<II", 0x184D2A53, 5) + b"index"


def read(data, path="a.log"):
    with unpack(io.BytesIO(data), path) as file:
        return file.read()


@pytest.mark.parametrize(
    "command", ["bzip2", "xz", "xz -T2 --block-size=1000", "zstd", "zstd --long", "pzstd", "lz4"]
)
def test_what_the_commands_write_is_read(command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command} is not installed")
    text = TEXT * 200 if "block" not in command else TEXT
    done = subprocess.run([*command.split(), "-c"], input=text, capture_output=True, check=True)
    assert read(done.stdout) == text
    assert read(done.stdout * 2) == text * 2


@pytest.mark.parametrize("kind", ["zstd", "lz4"])
def test_skippable_frames_are_passed_over(kind):
    frames = PACK[kind](TEXT[:99]), PACK[kind](b""), PACK[kind](TEXT[99:])
    assert read(SKIPPABLE.join([b"", *frames, b""])) == TEXT


def test_padding_between_xz_streams_ends_nothing():
    assert read((PACK["xz"](TEXT) + bytes(8)) * 2) == TEXT * 2


@pytest.mark.parametrize("kind", PACK)
def test_a_cut_anywhere_in_a_later_stream_is_noticed(kind):
    stream = PACK[kind](TEXT)
    for length in range(1, len(stream)):
        with pytest.raises(DAMAGE):
            read(stream + stream[:length])
    assert read(stream + stream[:20], "a.tmp") == TEXT


@pytest.mark.parametrize("kind", PACK)
def test_damage_to_a_middle_stream_never_loses_text_in_silence(kind):
    stream, chance, refused = PACK[kind](TEXT), random.Random(kind), 0
    for at in range(len(stream)):
        spoilt = bytearray(stream)
        spoilt[at] ^= 1 << chance.randrange(8)
        try:
            assert read(stream + spoilt + stream) == TEXT * 3
        except DAMAGE:
            refused += 1
    assert refused > 0.9 * len(stream)


@pytest.mark.parametrize("kind", ["xz", "zstd", "lz4"])
def test_a_bomb_is_refused_in_little_memory(kind):
    bomb = gzip.compress(PACK[kind](b"\n" * 2**24) * 1000, 1)
    tracemalloc.start()
    try:
        with pytest.raises(SourceError, match="expands to over"):
            read(bomb)
        assert tracemalloc.get_traced_memory()[1] < 2**26
    finally:
        tracemalloc.stop()


def with_huge_dictionary():
    """The block's header gives the dictionary's size in its fifth byte, and ends with a CRC."""
    data = bytearray(PACK["xz"](TEXT))
    data[16] = 40
    data[20:24] = struct.pack("<I", zlib.crc32(data[12:20]))
    return bytes(data)


def test_a_file_lands_once_whatever_packs_it_and_a_bad_one_is_reported(tmp_path):
    project = flow_project(tmp_path)
    other = TEXT.replace(b"137", b"138")
    for kind, pack in PACK.items():
        deliver(project, f"logs/whole-{kind}", pack(TEXT))
        deliver(project, f"logs/cut-{kind}", pack(other)[:-3])
    deliver(project, "logs/wide-xz", with_huge_dictionary())
    # A frame with a window of 2 GB, and one empty block.
    deliver(project, "logs/wide-zstd", b"\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00")

    (report,) = land(project).landings

    assert rows(project, "select count(*) from landed.http") == [(40,)]
    assert len(report.repeats) == 3
    assert len(report.problems) == 6
    for problem in report.problems:
        assert ("over 128 MB" if "logs/wide" in problem else "cut off or damaged") in problem
