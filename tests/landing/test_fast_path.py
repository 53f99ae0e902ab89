"""Landing's fast path gives the rows, hashes and rejects that the careful path gives."""

import sys
from contextlib import contextmanager
from itertools import chain

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xxhash import xxh3_128_hexdigest

from logpond.landing.lines import LineReader
from logpond.landing.reading import split_lines
from logpond.parsing import delimited
from logpond.parsing.chunks import Chunk, as_column
from logpond.parsing.parser import parse_chunk
from logpond.pipeline.run import land
from logpond.pipeline.status import day_statuses
from tests.support import access_line, deliver, flow_line, flow_project, make_project, rows
from tests.web_lines import HEADERS, Request

THRESHOLDS = (
    "logpond.landing.lines.SMALLEST_COLUMN",
    "logpond.parsing.plain_lines.FEWEST_LINES",
    "logpond.parsing.distinct.FEWEST_ROWS",
)
ZEEK = ["#path\thttp", "#fields\tts\tid.orig_h\tmethod\thost\turi\tstatus_code"]
# For each format: the lines that start a file, and clean records.
FORMATS = {
    "operator_flow": ([], [flow_line(), flow_line(host="B.cn:80"), flow_line(host="-", up=7)]),
    "combined": ([], [access_line(), access_line("/a?utm_x=1"), access_line(client="a.cn ::1")]),
    "call_record": (
        ["caller,callee,start,seconds"],
        ["137001,137002,20240301120000,60", '137001,"137003",2024-03-01 12:00:00,5'],
    ),
    "zeek_http": (
        ZEEK,
        ["1709294400.5\t10.0.0.1\tGET\ta.cn\t/b\t200", "1709294401\t-\t-\t-\t-\t-"],
    ),
    "w3c": (HEADERS["w3c"], [Request().w3c(), Request(target="/%e4").w3c()]),
    "cloudfront": (HEADERS["cloudfront"], [Request().cloudfront()]),
}
DIRT = [
    *(each.encode() for each in ' \t,;"#-\r\n\0\x03\\/?x7新\u3000\ufeff'),
    *(b"\t\t", b"\t\x03", b",\x03", b" \x03", b"\xff", b"\xe6", b"x^", b"\n\n", b"\n#path\tdns\n"),
]


@contextmanager
def path_taken(*, is_fast):
    with pytest.MonkeyPatch.context() as patch:
        for name in THRESHOLDS:
            patch.setattr(name, 1 if is_fast else sys.maxsize)
        patch.setattr("logpond.parsing.plain_lines.LINES_AT_ONCE", 7)
        if not is_fast:
            patch.setattr("logpond.parsing.parser._may_have_blanks", lambda *_: True)
        yield


@st.composite
def dirty_files(draw, name):
    head, records = FORMATS[name]
    lines = []
    for line in draw(st.lists(st.sampled_from([*records * 4, *head]), min_size=1, max_size=20)):
        text = line.encode()
        for _ in range(draw(st.sampled_from([0, 0, 1, 2]))):
            at = draw(st.sampled_from([0, len(text)]) | st.integers(0, len(text)))
            cut = draw(st.sampled_from([0, 1, 9, 999]))
            text = text[:at] + draw(st.sampled_from(DIRT)) + text[at + cut :]
        lines.append(text)
    end = draw(st.sampled_from([b"\n", b"\r\n"]))
    return end.join([*map(str.encode, head), *lines]) + draw(st.sampled_from([b"", end]))


def in_blocks(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def parsed(source, blocks, *, is_fast):
    with path_taken(is_fast=is_fast):
        chunk = Chunk()
        for run in chain.from_iterable(LineReader(source, in_columns=True).runs("a", blocks)):
            chunk.add(1, *run)
        return parse_chunk(chunk, source)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    sources = {name: {"format": name, "path": f"logs/{name}"} for name in FORMATS}
    return make_project(tmp_path_factory.mktemp("paths"), sources=sources)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=30)
@given(data=st.data(), size=st.sampled_from([150, 700, 10**6]))
def test_dirty_lines_are_parsed_alike(project, name, data, size):
    blocks = in_blocks(b"\n".join([data.draw(dirty_files(name)), b"end"]), size)
    fast, careful = (parsed(project.source(name), blocks, is_fast=each) for each in (True, False))
    assert fast.schema == careful.schema
    assert fast.rows() == careful.rows()
    texts = fast.filter(pl.col("is_text"))
    assert texts["line_hash"].to_list() == [xxh3_128_hexdigest(x.encode()) for x in texts["line"]]


@given(st.lists(st.sampled_from([b"\n", b"a", b"\xff", b"x" * 13])).map(b"".join))
def test_a_column_holds_the_lines(text):
    assert as_column(text).to_list() == text.split(b"\n")


@given(st.text("ab\n", max_size=30).map(str.encode), st.integers(1, 9), st.integers(0, 4))
def test_lines_do_not_depend_on_where_blocks_end(text, size, skip):
    lines = text.removesuffix(b"\n").split(b"\n") if text else []
    assert [*chain(*split_lines(in_blocks(text, size), skip))] == lines[skip:]


def test_a_large_file_sends_only_its_odd_lines_the_careful_way(tmp_path, monkeypatch):
    lines = [flow_line(phone=f"137{n:08d}", up=n).encode() for n in range(9000)]
    lines[10], lines[5000], lines[8999] = b"cut\toff", lines[5000] + b"\t\t", b""
    lines[7000] = lines[7000].replace(b"a.cn", b"\xff.cn")
    careful, seen = delimited._of_any_lines, []

    def watched(lines, *others):
        seen.extend(lines)
        return careful(lines, *others)

    monkeypatch.setattr(delimited, "_of_any_lines", watched)
    project = flow_project(tmp_path)
    deliver(project, "logs/a", b"\r\n".join([*lines, b""]))
    assert land(project).ok

    assert seen == ["cut\toff", lines[5000].decode(), ""]
    good = sorted(set(range(8999)) - {10, 7000})
    assert rows(project, "select line_no, up_bytes, line_hash from landed.http order by 1") == [
        (n + 1, n, xxh3_128_hexdigest(lines[n])) for n in good
    ]
    assert rows(project, "select line_no from landed.rejects order by 1") == [(11,), (7001,)]
    assert [day["skipped"] for day in day_statuses(project)] == [1]


@pytest.mark.parametrize("ends_at", [2_000_000, 4 * 2**20 - 1, 4 * 2**20])
def test_the_line_after_a_hole_lands_whole(tmp_path, ends_at):
    project, line = flow_project(tmp_path), f"{flow_line()}\n".encode()
    deliver(project, "logs/a", line.ljust(ends_at, b"\0") + line * 2)
    assert land(project).ok
    hashes = rows(project, "select line_hash from landed.http")
    assert hashes == [(xxh3_128_hexdigest(line.strip()),)] * 3


def test_the_end_of_a_grown_file_does_not_keep_its_block_in_memory(project):
    reader = LineReader(project.source("call_record"), in_columns=True)
    line = b"137001,137002,20240301120000,60"
    [[whole]] = reader.runs("a", [(line + b"\n") * 9000])
    [[end]] = reader.runs("a", [(line + b"\n") * 9000], first_line=9000)
    assert isinstance(whole.lines, pl.Series)
    assert (type(end.lines), end.lines) == (list, [line])
