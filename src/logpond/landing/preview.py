"""Parsing the start of a source without landing it."""

import logging
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from logpond.base.errors import SourceError
from logpond.config.project import HasSettings, Source
from logpond.landing.detection import better_format, better_format_of_rejects, sample_of
from logpond.landing.ignored_fields import ignored_fields
from logpond.landing.lines import LineReader, with_date_order
from logpond.landing.reading import FileChangedError, read_blocks
from logpond.parsing.chunks import Chunk
from logpond.parsing.parser import IS_RECORD, parse_chunk
from logpond.storage.source_files import ready_files
from logpond.storage.sources import open_store
from logpond.warehouse.tables import landed_table

log = logging.getLogger(__name__)

LINES_READ = 10_000
_LEDGER_COLUMNS = ("file_id", "line_no", "line_hash")


@dataclass
class Preview:
    records: list[dict[str, Any]] = field(default_factory=list)
    rejects: list[dict[str, Any]] = field(default_factory=list)
    # How many of the lines read had each outcome.
    counts: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    # What the settings could do better: another format, or fields that reach no column.
    advice: list[str] = field(default_factory=list)


def preview_source(project: HasSettings, name: str, limit: int) -> Preview:
    source, preview = project.source(name), Preview()
    if source.settings.topic:
        from logpond.landing.kafka.drain import first_lines

        parsed = first_lines(project, source, LINES_READ)
        if parsed is not None:
            lines = _if_most_are_rejects(parsed)["line"].to_list()
            preview.advice += filter(None, [better_format_of_rejects(lines, source)])
    else:
        parsed = _first_lines_of_files(project, source, preview)
    if parsed is None:
        return preview
    parsed = parsed.with_columns(pl.col("dt").cast(pl.String))
    columns = landed_table(source.format.dataset, source.dataset).column_names
    shown = ["file", "line_no", "dt", *(name for name in columns if name not in _LEDGER_COLUMNS)]
    rejects = parsed.filter(pl.col("outcome") == "rejected")
    preview.records = parsed.filter(IS_RECORD).head(limit).select(shown).to_dicts()
    preview.rejects = rejects.head(limit).select("file", "line_no", "reason", "line").to_dicts()
    preview.counts = dict(parsed.group_by("outcome").len().iter_rows())
    return preview


def _if_most_are_rejects(parsed: pl.DataFrame) -> pl.DataFrame:
    rejects = parsed.filter(pl.col("outcome") == "rejected")
    return rejects if len(rejects) > len(parsed.filter(IS_RECORD)) else rejects.clear()


def _first_lines_of_files(
    project: HasSettings, source: Source, preview: Preview
) -> pl.DataFrame | None:
    reader, chunk, problems = LineReader(source), Chunk(), preview.problems
    with open_store(project, source) as store:
        paths = sorted(f.path for f in ready_files(store, source.settings, problems.append))
        for file_id, path in enumerate(paths):
            try:
                blocks, order = with_date_order(partial(read_blocks, store, path), path, source)
                runs = chain.from_iterable(reader.runs(path, blocks, date_order=order))
                for line_no, lines, around in runs:
                    chunk.add(file_id, line_no, lines[: LINES_READ - len(chunk.lines)], around)
                    if len(chunk.lines) == LINES_READ or chunk.is_full:
                        break
            except (SourceError, FileChangedError) as error:
                problems.append(str(error))
            if len(chunk.lines) == LINES_READ or chunk.is_full:
                break
        if not chunk.lines:
            return None
        file = pl.col("file_id").replace_strict(dict(enumerate(paths)))
        parsed = parse_chunk(chunk, source).with_columns(file=file)
        wrong = sample_of(store, set(_if_most_are_rejects(parsed)["file"]), log.debug)
    preview.advice += filter(
        None, [better_format(wrong, source), ignored_fields(chunk, parsed, source)]
    )
    return parsed
