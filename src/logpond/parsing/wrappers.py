"""Taking off what syslog, Docker or Kubernetes has put around each line of a log."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic_core import from_json

from logpond.config.formats import LONGEST_LINE
from logpond.config.project import Source
from logpond.config.sources import Wrapper

# The most lines that may come between two pieces of a split line.
MOST_LINES_APART = 1000

_PADDING = re.compile(rb"(?:[ \0]|\xef\xbb\xbf)*")
_ISO_TIME = rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_RFC_3164 = re.compile(
    rb"(?:(?:\d+ )?<\d{1,3}>)?(?:[A-Z][a-z]{2} +\d\d? \d\d:\d\d:\d\d(?:\.\d+)?|%b) " % _ISO_TIME
    # HAProxy names no host.
    + rb"(?:\S*[^\s:] )?([^\s:\[]+)(?:\[[^\s\]]*\])?:(?: |\r?$)"
)
_RFC_5424 = re.compile(
    rb"(?:\d+ )?<\d{1,3}>1 (?:%b|-) \S+ (\S+) \S+ \S+ " % _ISO_TIME
    + rb'(?:-|(?:\[[^\s\]"]+(?: [^\s="]+="(?:[^"\\]|\\.)*+")*+\])++)(?: |\r?$)'
)
_CRI = re.compile(rb"%b (stdout|stderr) ([PF])\S*(?: |\r?$)" % _ISO_TIME)

_MISSING = {
    "syslog": "the line has no syslog prefix",
    "docker": "the line is not Docker's JSON",
    "cri": "the line has no CRI prefix",
}
_UNFINISHED = "the line was split into pieces, and its last piece is missing"


class Piece(NamedTuple):
    # The program that logged it, or the container's stream.
    origin: bytes
    text: bytes
    is_last: bool = True


@dataclass
class Lines:
    texts: list[bytes] = field(default_factory=list)
    # Why a line cannot be a record, by its place in `texts`.
    problems: dict[int, str] = field(default_factory=dict)

    def take(self, count: int) -> "Lines":
        """Remove the first lines, and return them."""
        first = Lines(self.texts[:count], {n: p for n, p in self.problems.items() if n < count})
        self.problems = {n - count: p for n, p in self.problems.items() if n >= count}
        del self.texts[:count]
        return first


def _syslog(line: bytes) -> Piece | None:
    found = _RFC_3164.match(line) or _RFC_5424.match(line)
    return Piece(found[1], line[found.end() :]) if found else None


def _docker(line: bytes) -> Piece | None:
    try:
        entry = from_json(line)
        text, stream = entry["log"].encode(), entry.get("stream", "stdout").encode()
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    before, newline, after = text.partition(b"\n")
    return None if after else Piece(stream, before, bool(newline))


def _cri(line: bytes) -> Piece | None:
    if not (found := _CRI.match(line)):
        return None
    return Piece(found[1], line[found.end() :].removesuffix(b"\r"), found[2] == b"F")


_READERS: dict[Wrapper, Callable[[bytes], Piece | None]] = {
    "syslog": _syslog,
    "docker": _docker,
    "cri": _cri,
}


def piece_of(line: bytes, wrapper: Wrapper) -> Piece | None:
    """None if the line is not in this wrapper. One that is over the limit stays as it is."""
    if len(line) > LONGEST_LINE:
        return None
    return _READERS[wrapper](line) or _READERS[wrapper](_PADDING.sub(b"", line, 1))


def unwrapped(groups: Iterable[list[bytes]], source: Source) -> Iterator[Lines]:
    """A line for each line, so that their numbers stay those of the file.

    A split line takes the place of its last piece. Its other pieces become blank, and so do the
    lines of a program or stream that the source does not want.
    """
    settings, declared = source.settings, source.format
    if not (wrapper := settings.wrapper):
        yield from map(Lines, groups)
        return
    wanted = ((settings.program if wrapper == "syslog" else settings.stream) or "").encode()
    has_tabs = wrapper == "syslog" and declared.kind == "delimited" and "\t" in declared.delimiter
    missing = f"{_MISSING[wrapper]}: it is cut off, or the source's 'wrapper' is wrong"
    lines = Lines()
    # For each stream in the middle of a line: the text so far, and its latest piece's place.
    begun: dict[bytes, tuple[bytes, int]] = {}

    def give_up(origins: Iterable[bytes]) -> None:
        for text, place in map(begun.pop, list(origins)):
            lines.texts[place], lines.problems[place] = text, _UNFINISHED

    for group in groups:
        for line in group:
            place = len(lines.texts)
            if begun:
                give_up(o for o, (_, last) in begun.items() if place - last > MOST_LINES_APART)
            if (piece := piece_of(line, wrapper)) is None:
                if line.strip(b" \t\r\0"):
                    # It may have been a piece, and the rest would then join wrongly.
                    give_up(begun)
                    lines.problems[place] = missing
                lines.texts.append(line)
                continue
            origin, text, is_last = piece
            if wanted and origin != wanted:
                text = b""
            elif has_tabs and b"\t" not in text:
                # rsyslog writes a control character as its number.
                text = text.replace(b"#011", b"\t")
            elif origin in begun:
                text = (begun.pop(origin)[0] + text)[: LONGEST_LINE + 1]
            if text and not is_last:
                begun[origin], text = (text, place), b""
            lines.texts.append(text)
        settled = min((last for _, last in begun.values()), default=len(lines.texts))
        begun = {origin: (text, last - settled) for origin, (text, last) in begun.items()}
        if settled:
            yield lines.take(settled)
    give_up(begun)
    if lines.texts:
        yield lines
