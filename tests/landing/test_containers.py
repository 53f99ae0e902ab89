import gzip
import io
import lzma
import random
import struct
import tarfile
import tracemalloc
import zipfile
import zlib

import pytest

from logpond.base.errors import SourceError
from logpond.landing.compression import LARGEST_BLOCK
from logpond.landing.containers import DAMAGE, unpack
from logpond.pipeline.run import land
from tests.landing.sequence_files import CODECS, SYNC, header, sequence_file, text, vint
from tests.support import deliver, flow_lines, flow_project, rows

EVENTS = ["综合门户 🐟".encode(), b"", b"x" * 300, *(b"line %d" % n for n in range(7))]
TEXT = b"".join(event + b"\n" for event in EVENTS)

SEQUENCE_FILES = {
    "plain": sequence_file(EVENTS),
    "plain Text": sequence_file(EVENTS, values="Text"),
    **{f"{codec} records": sequence_file(EVENTS, codec) for codec in CODECS},
    **{f"{codec} blocks": sequence_file(EVENTS, codec, blocks=True) for codec in CODECS},
}
# Flume ends a stream at each flush, and starts another.
STREAMS = {codec: pack(TEXT[:200]) + pack(TEXT[200:]) for codec, pack in CODECS.items()}
FILES = SEQUENCE_FILES | STREAMS


def read(data, path="FlumeData.1"):
    with unpack(io.BytesIO(data), path) as file:
        return file.read()


@pytest.mark.parametrize("kind", FILES)
def test_every_container_gives_the_same_text(kind):
    assert read(FILES[kind]) == TEXT


@pytest.mark.parametrize("start", [b"x^2 + 1", b"BZh9 station", b"SEQ 1", b"PAR1 a", b"Obj"])
def test_text_that_starts_like_a_container_is_text(start):
    assert read(start + b"\n" + TEXT) == start + b"\n" + TEXT


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (header("Lz4Codec", blocks=True), "Lz4Codec"),
        (header("ZStandardCodec"), "ZStandardCodec"),
        (header(values="MapWritable"), "MapWritable"),
        (b"SEQ\x04" + header()[4:], "version 4 SequenceFile"),
        (lzma.compress(TEXT, lzma.FORMAT_ALONE, preset=0), "LZMA"),
        (b"\x02\x21\x4c\x18" + bytes(20), "legacy LZ4"),
        (b"Obj\x01" + bytes(20), "Avro"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_by_name(data, name):
    with pytest.raises(SourceError, match=f"FlumeData.1 .*{name}"):
        read(data)


@pytest.mark.parametrize("outer", CODECS)
@pytest.mark.parametrize("inner", [*STREAMS, "plain", "GzipCodec blocks"])
def test_compression_inside_compression_is_read(outer, inner):
    assert read(CODECS[outer](FILES[inner])) == TEXT
    with pytest.raises(EOFError):
        read(CODECS[outer](FILES[inner][:-5]))


def test_layers_of_compression_have_a_limit():
    packed = TEXT
    for _ in range(4):
        packed = gzip.compress(packed)
    assert read(packed) == TEXT
    with pytest.raises(SourceError, match="5 times compressed"):
        read(gzip.compress(packed))


def tar_of(format):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w", format=format) as archive:
        member = tarfile.TarInfo("a.log")
        member.size = len(TEXT)
        archive.addfile(member, io.BytesIO(TEXT))
    return out.getvalue()


def zip_of():
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("a.log", TEXT)
    return out.getvalue()


@pytest.mark.parametrize("pack", [bytes, *CODECS.values()], ids=["bare", *CODECS])
def test_an_archive_is_refused_by_name_however_it_is_compressed(pack):
    archives = [(tar_of(each), "tar") for each in (tarfile.GNU_FORMAT, tarfile.PAX_FORMAT)]
    for data, name in [*archives, (zip_of(), "zip")]:
        with pytest.raises(SourceError, match=f"FlumeData.1 is a {name} "):
            read(pack(data))


@pytest.mark.parametrize("kind", STREAMS)
@pytest.mark.parametrize("trailing", [b"\n", b"leftover", b"xyz", b"\xff" * 600], ids=len)
def test_bytes_after_the_last_stream_are_left_out_with_a_warning(kind, trailing, caplog):
    assert read(STREAMS[kind] + trailing, kind) == TEXT
    assert f"{kind}: {len(trailing)} byte(s) follow the compressed data" in caplog.text


@pytest.mark.parametrize("kind", STREAMS)
def test_more_than_a_few_stray_bytes_after_a_stream_are_damage(kind):
    other = STREAMS["BZip2Codec" if kind == "GzipCodec" else "GzipCodec"]
    for trailing in (b"junk" + STREAMS[kind], other, TEXT * 200):
        with pytest.raises(DAMAGE):
            read(STREAMS[kind] + trailing)


@pytest.mark.parametrize("kind", FILES)
def test_a_cut_file_is_damaged_unless_a_crashed_agent_left_it(kind):
    torn = FILES[kind][:-5]
    with pytest.raises(EOFError):
        read(torn)
    kept = read(torn, "FlumeData.1.tmp")
    assert TEXT.startswith(kept)
    assert len(kept) >= 200


@pytest.mark.parametrize("kind", SEQUENCE_FILES)
def test_a_wrong_sync_marker_is_damage_even_in_a_crashed_agents_file(kind):
    before, _, after = SEQUENCE_FILES[kind].rpartition(SYNC)
    with pytest.raises(DAMAGE, match="sync marker"):
        read(before + bytes(16) + after, "FlumeData.1.tmp")


def test_a_file_is_known_by_its_text_whatever_holds_it(tmp_path):
    project, lines = flow_project(tmp_path), flow_lines("2024-03-01", 10)
    events = [line.encode() for line in lines]
    deliver(project, "logs/a", sequence_file(events))
    deliver(project, "logs/b", sequence_file(events, "GzipCodec", blocks=True))
    deliver(project, "logs/c", CODECS["BZip2Codec"](b"\n".join([*events, b""])))
    deliver(project, "logs/d", header("Lz4Codec"))
    deliver(project, "logs/e", sequence_file(events[::-1])[:-5])

    (report,) = land(project).landings

    assert rows(project, "select count(*) from landed.http") == [(10,)]
    assert len(report.repeats) == 2
    unreadable, cut = report.problems
    assert "Lz4Codec" in unreadable
    assert "logs/e, line 10: the file is cut off" in cut


@pytest.fixture
def peak_memory():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()


def mutated(data, chance):
    data = bytearray(data)
    lengths = [struct.pack(">i", n) for n in (-(2**31), -2, -1, 0, LARGEST_BLOCK, 2**31 - 1)]
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(4, len(data))
        patch = chance.choice([chance.randbytes(1), b"", vint(2**62), *lengths])
        data[at : at + chance.choice([len(patch), 0, 7])] = patch
    return bytes(data)


@pytest.mark.parametrize("kind", FILES)
def test_no_damage_crashes_the_reader_or_takes_much_memory(kind, peak_memory):
    chance, refused = random.Random(kind), 0
    for _ in range(150):
        try:
            read(mutated(FILES[kind], chance))
        except (SourceError, *DAMAGE):
            refused += 1
    assert refused > 30
    assert peak_memory() < 2 * LARGEST_BLOCK


def test_a_block_is_never_inflated_whole(peak_memory):
    megabyte = zlib.compress(struct.pack(">i", 2**20) + bytes(2**20))
    block = vint(100) + text(b"") * 3 + text(megabyte * 100)
    data = header("DefaultCodec", blocks=True) + b"\xff" * 4 + SYNC + block
    with unpack(io.BytesIO(data), "FlumeData.1") as file:
        assert sum(map(len, iter(lambda: file.read(2**20), b""))) == 100 * (2**20 + 1)
    assert peak_memory() < 16 * 2**20


def test_a_record_past_the_limit_is_refused_unread():
    with pytest.raises(DAMAGE, match="limit is 64 MB"):
        read(header() + struct.pack(">ii", LARGEST_BLOCK + 1, 8))
