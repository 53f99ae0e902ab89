"""Telling a user which fields of their log reach no column."""

import json
import re
from contextlib import suppress
from dataclasses import replace

import polars as pl

from logpond.base.sheets import column_key
from logpond.config.formats import Format
from logpond.config.project import Source
from logpond.parsing.chunks import Chunk
from logpond.parsing.parser import IS_RECORD, parse_chunk

RECORDS_TRIED = 40
MOST_FIELDS = 40
LONGEST_EXAMPLE = 200

_FIELD = re.compile(r'\s+(?:"(?:[^"\\]|\\.)*+"|\S)++')
_KEY = re.compile(r'"[^"]*"|[^$.\[]+')
_HAS_VALUE = re.compile(r'[^\s"-]')


def ignored_fields(chunk: Chunk, parsed: pl.DataFrame, source: Source) -> str | None:
    """A format that goes by position is left alone: it names all that it wants of a fixed line."""
    declared, records = source.format, parsed.filter(IS_RECORD)
    lines = records["line"].gather_every(len(records) // RECORDS_TRIED + 1).to_list()
    if not lines:
        return None
    if declared.kind == "regex":
        tail = max(_ignored_ends(lines, source), key=len, default="")[:LONGEST_EXAMPLE]
        keep = (
            "give the source the server's own 'log_format', or " if declared.client_prefix else ""
        )
        if not tail:
            return None
        return (
            f"Fields at the end of the line are ignored, such as `{tail}`. To keep them, {keep}"
            "declare a format of your own."
        )
    if declared.kind == "json":
        logged = [key for line in lines for key in _keys(line)]
    else:
        headers = dict.fromkeys(each.header for each in chunk.surroundings if each.header)
        logged = [name for header in headers for name in _headings(header, declared)]
    read = _names_read(declared)
    names = [name for name in dict.fromkeys(logged) if column_key(name) not in read]
    if not names:
        return None
    return (
        f"These fields are ignored: {', '.join(names[:MOST_FIELDS])}. To keep one, name it in the "
        "source's 'fields', or declare a format of your own."
    )


def _ignored_ends(lines: list[str], source: Source) -> list[str]:
    """Cut each line short at each field. What can go without changing the record is ignored."""
    chunk, ends = Chunk(), []
    for number, line in enumerate(lines):
        cuts = [found.start() for found in _FIELD.finditer(line)][-MOST_FIELDS:]
        shorter = [line[:cut].encode() for cut in (len(line), *cuts)]
        chunk.add(number, 1, shorter)
        ends += [line[cut:].strip() for cut in (len(line), *cuts)]
    settings = source.settings.model_copy(update={"encoding": "utf-8"})
    parsed = parse_chunk(chunk, replace(source, settings=settings))
    record = pl.struct("outcome", "event_time", *(c.name for c in source.dataset.columns)).hash()
    is_same = parsed.select(record == record.first().over("file_id")).to_series()
    return [end for end, same in zip(ends, is_same, strict=True) if same and _HAS_VALUE.search(end)]


def _keys(line: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        return list(json.loads(line[max(0, line.find('{"')) :]))
    return []


def _headings(header: str, declared: Format) -> list[str]:
    header = header.removeprefix(declared.header_prefix or "")
    between = r"\s" if declared.header_prefix else "|".join(map(re.escape, declared.delimiter))
    return [name for cell in re.split(between, header) if (name := cell.strip(' "'))]


def _names_read(declared: Format) -> set[str]:
    """Of a JSON path, its first key."""
    positions = [*declared.parts().values(), *declared.headings.values()]
    names = [part for parts in positions for part in parts if isinstance(part, str)]
    if declared.kind == "json":
        names = [key.strip('"') for name in names for key in _KEY.findall(name)[:1]]
    return set(map(column_key, names))
