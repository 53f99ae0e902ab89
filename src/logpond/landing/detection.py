"""Which built-in format reads a sample of a log. It only ever advises: landing never guesses."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, get_args
from zoneinfo import ZoneInfo

import polars as pl

from logpond.base.errors import SourceError
from logpond.config.datasets import builtin_datasets
from logpond.config.formats import builtin_formats
from logpond.config.project import Source
from logpond.config.sources import SourceSettings, Wrapper, line_encoding
from logpond.landing.lines import LineReader, with_date_order
from logpond.landing.reading import FileChangedError, read_blocks, split_lines
from logpond.parsing.chunks import Chunk
from logpond.parsing.parser import IS_RECORD, parse_chunk
from logpond.parsing.wrappers import piece_of
from logpond.storage.source_files import FileStore

MOST_FILES = 12
LINES_OF_EACH = 500
BYTES_OF_EACH = 2 * 1024**2
# How many of a log's commonest loggers are tried.
LOGGERS_TRIED = 5

_LOGGER = re.compile(rb"\] +[A-Z]+ +([\w.$]+) ")
# What rotation and compression add to a file's name.
_ROTATION = re.compile(r"(?:[-._]?[0-9].*|\.(?:gz|bz2|xz|zst|lz4))$")
# A name that somebody chose. The start of a random one would also fit files that are wanted.
_WORDS = re.compile(r"(?![a-f]*$)[A-Za-z_.-]{5,}")
_PLACE = ["file_id", "line_no"]

# The first lines of some files, by path.
Sample = dict[str, list[bytes]]


@dataclass(frozen=True)
class Candidate:
    format: str
    wrapper: Wrapper | None
    # Of the sample's lines, less those that it skips and that no other format reads either.
    share: float
    # What else a source should say.
    more: dict[str, Any] = field(default_factory=dict)

    @property
    def percentage(self) -> str:
        """Rounded down, so that 100% means every line."""
        return f"{math.floor(round(self.share * 1000, 6)) / 10:g}%"

    @property
    def keys(self) -> dict[str, Any]:
        wrapper = {"wrapper": self.wrapper} if self.wrapper else {}
        return {"format": self.format, **wrapper, **self.more}


def sample_of(store: FileStore, paths: Iterable[str], complain: Callable[[str], None]) -> Sample:
    """From files with each kind of name, since a folder often holds several logs."""
    by_name = defaultdict(list)
    for path in sorted(paths):
        by_name[name_stem(path)].append(path)
    ranked = sorted((n, path) for same in by_name.values() for n, path in enumerate(same))
    sample: Sample = {}
    for _, path in ranked[: 10 * MOST_FILES]:
        try:
            groups = split_lines(read_blocks(store, path, BYTES_OF_EACH))
            if lines := list(islice(chain.from_iterable(groups), LINES_OF_EACH)):
                sample[path] = lines
        except SourceError as error:
            complain(str(error))
        except FileChangedError:
            continue
        if len(sample) == MOST_FILES:
            break
    return sample


def candidates(sample: Sample, encoding: str = "utf-8") -> list[Candidate]:
    """Each format and wrapper that reads any of the lines, the best first."""
    if not (lines := list(chain.from_iterable(sample.values()))):
        return []
    tried = [(each, _parsed(sample, each, encoding)) for each in _possible(lines, encoding)]
    tried = [(each, parsed) for each, parsed in tried if len(parsed.filter(IS_RECORD))]
    readable = {place for _, parsed in tried for place in _places(parsed, IS_RECORD)}
    ranked = []
    for each, parsed in tried:
        records, good = parsed.filter(IS_RECORD), _places(parsed, IS_RECORD)
        share = len(good) / len(readable | _places(parsed, pl.col("outcome") == "rejected"))
        # Of two that read the same lines, the better leaves less of each line unread.
        values = records.height * records.width - sum(records.null_count().row(0))
        ranked.append(((share, bool(each.wrapper), values), replace(each, share=share)))
    best: dict[tuple[str, str | None], Candidate] = {}
    for _, each in sorted(ranked, key=lambda pair: pair[0], reverse=True):
        best.setdefault((each.format, each.wrapper), each)
    return list(best.values())


def narrowed(sample: Sample, candidate: Candidate, encoding: str = "utf-8") -> Candidate:
    """With the keys that leave out the files, programs or stream that hold only other lines."""
    parsed = _parsed(sample, candidate, encoding)
    good, paths = _places(parsed, IS_RECORD), list(sample)
    bad = _places(parsed, pl.col("outcome") == "rejected")
    more = dict(candidate.more)

    wanted = tuple(name for n in {n for n, _ in good} for name in paths[n].split("/"))
    globs = {
        n: f"{stem}*"
        for n in {n for n, _ in bad}
        if _WORDS.fullmatch(stem := name_stem(paths[n]))
        and not any(w.startswith(stem) for w in wanted)
    }
    if globs:
        more["exclude"] = sorted(set(globs.values()))

    if wrapper := candidate.wrapper:

        def origins(places: Iterable[tuple[int, int]]) -> set[bytes]:
            lines = (sample[paths[n]][line_no - 1] for n, line_no in places if n not in globs)
            return {piece.origin for line in lines if (piece := piece_of(line, wrapper))}

        if len(ours := origins(good)) == 1 and origins(bad) - ours:
            more["program" if wrapper == "syslog" else "stream"] = min(ours).decode(
                errors="replace"
            )
    return replace(candidate, more=more)


def better_format(sample: Sample, source: Source) -> str | None:
    """Advice for a source that rejects most of these lines, if another format reads them."""
    return _advice(candidates(sample, source.settings.encoding), source)


def better_format_of_rejects(lines: Sequence[str], source: Source) -> str | None:
    """The same from rejects' own text, which has lost the wrapper if that was right."""
    found = candidates({"": [line.encode() for line in lines[:LINES_OF_EACH]]})
    wrapper = source.settings.wrapper
    return _advice([replace(each, wrapper=each.wrapper or wrapper) for each in found], source)


def _advice(found: Sequence[Candidate], source: Source) -> str | None:
    if not found or (best := found[0]).share <= 0.5:
        return None
    if (best.format, best.wrapper) == (source.settings.format, source.settings.wrapper):
        return None
    keys = " and ".join(f"`{key}: {value}`" for key, value in best.keys.items())
    without = " and no 'wrapper'" if source.settings.wrapper and not best.wrapper else ""
    return f"With {keys}{without}, {best.percentage} of a sample of '{source.name}' is good."


def _possible(lines: Sequence[bytes], encoding: str) -> Iterator[Candidate]:
    wrappers: list[Wrapper] = [w for w in get_args(Wrapper) if any(piece_of(x, w) for x in lines)]
    loggers = Counter(found[1].decode() for line in lines if (found := _LOGGER.search(line)))
    for wrapper in (None, *wrappers):
        if wrapper == "docker" and line_encoding(encoding) != "utf-8":
            continue
        for name, declared in builtin_formats().items():
            if declared.kind == "log4j":
                for logger, _ in loggers.most_common(LOGGERS_TRIED):
                    yield Candidate(name, wrapper, 0, {"logger": logger})
            else:
                yield Candidate(name, wrapper, 0)


def _parsed(sample: Sample, candidate: Candidate, encoding: str) -> pl.DataFrame:
    declared, zone = builtin_formats()[candidate.format], ZoneInfo("UTC")
    settings = SourceSettings.parse(candidate.keys | {"path": ".", "encoding": encoding}, "detect")
    source = Source("sample", settings, declared, builtin_datasets()[declared.dataset], zone, zone)
    reader, chunk = LineReader(source), Chunk()
    for file_id, (path, lines) in enumerate(sample.items()):
        text = b"\n".join([*lines, b""])
        blocks, order = with_date_order([text].__iter__, path, source)
        for run in chain.from_iterable(reader.runs(path, blocks, date_order=order)):
            chunk.add(file_id, *run)
    return parse_chunk(chunk, source)


def _places(parsed: pl.DataFrame, wanted: pl.Expr) -> set[tuple[int, int]]:
    return set(parsed.filter(wanted).select(_PLACE).iter_rows())


def name_stem(path: str) -> str:
    """`error.log` for `error.log.2.gz`."""
    return _ROTATION.sub("", path.rpartition("/")[2])
