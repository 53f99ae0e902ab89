"""Finding columns by the names in a header row."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from logpond.base.sheets import column_key
from logpond.config.formats import EXTRA, Format
from logpond.config.sources import line_encoding

LONGEST_HEADER = 64 * 1024
ZEEK_PATH = b"#path"
_TIME = re.compile(r"[0-9]:[0-9]{2}|[0-9]{8}|[0-9]+[/.-][0-9]+[/.-][0-9]+")


@dataclass(frozen=True)
class Layout:
    """Where each column is in the lines of one file, or of the part of it under one header."""

    delimiters: tuple[str, ...]
    indexes: dict[str, tuple[int, ...]]
    field_counts: tuple[int, ...]
    # Why no line can be read in this layout.
    problem: str | None = None
    # In place of `field_counts`, the fewest and the most fields that a line may have.
    field_range: tuple[int, int] | None = None

    @property
    def wanted(self) -> set[int]:
        return {index for indexes in self.indexes.values() for index in indexes}


def layout_under(header: str | None, declared: Format) -> Layout:
    header = header or declared.default_header
    if header is None:
        indexes = {
            c: tuple(p for p in ps if isinstance(p, int)) for c, ps in declared.parts().items()
        }
        wanted = ", ".join(names[0] for names in _needed(declared).values())
        problem = f"no header row above this line names {wanted}; check the source's 'format'"
        return Layout(
            declared.delimiter,
            dict.fromkeys(declared.headings, ()) | indexes,
            declared.field_count or (),
            problem if declared.needs_header else None,
        )
    layouts = [_layout(header, delimiter, declared) for delimiter in declared.delimiter]
    return max(layouts, key=lambda each: (not each.problem, len(_placed(each))))


def _placed(layout: Layout) -> dict[str, tuple[int, ...]]:
    return {column: indexes for column, indexes in layout.indexes.items() if indexes}


def _layout(header: str, delimiter: str, declared: Format) -> Layout:
    if declared.header_prefix:
        header = header.removeprefix(declared.header_prefix).lstrip(" ").removeprefix(delimiter)
    # CloudFront has spaces in its header, and tabs in its lines.
    cells = header.split(None if declared.default_header else delimiter)
    if declared.quote and "\r" not in header:
        dialect = csv.reader(
            [header], delimiter=delimiter, quotechar=declared.quote, skipinitialspace=True
        )
        cells = next(dialect, [])
    keys = [column_key(cell) for cell in cells]
    while keys and not keys[-1]:
        keys.pop()

    def places(parts: tuple[int | str, ...]) -> Iterator[int]:
        for part in parts:
            if isinstance(part, int):
                yield part
            elif column_key(part) in keys:
                yield keys.index(column_key(part))

    positions = declared.parts() | declared.headings
    indexes = {column: tuple(places(parts)) for column, parts in positions.items()}
    named = (column_key(p) for parts in positions.values() for p in parts if isinstance(p, str))
    problems = [
        *(
            f"the header row does not name '{names[0]}'; check the source's 'format'"
            for column, names in _needed(declared).items()
            if not indexes[column]
        ),
        *(
            f"the header row names '{key}' twice; rename one"
            for key in named
            if keys.count(key) > 1
        ),
    ]
    problem = problems[0] if problems else None
    if declared.default_header:
        # Fields may have been appended since, but half as many again are two lines run together.
        return Layout((delimiter,), indexes, (), problem, (len(keys), len(keys) * 3 // 2))
    return Layout((delimiter,), indexes, (len(keys),), problem)


def _needed(declared: Format) -> dict[str, list[str]]:
    """The columns that a header must name, each with the names that will do."""
    names = {
        column: [part for part in parts if isinstance(part, str)]
        for column, parts in (declared.parts() | declared.headings).items()
        if column not in declared.optional and not column.startswith(EXTRA)
    }
    return {column: each for column, each in names.items() if each}


class HeaderFinder:
    """Picks the header rows out of raw lines, before they are decoded or parsed."""

    def __init__(self, declared: Format, encoding: str) -> None:
        self._declared = declared
        self._encoding = line_encoding(encoding)
        self._search = re.compile(self._hint()).search

    def may_be_in(self, text: bytes) -> bool:
        return bool(self._search(text.lower()))

    def find(self, lines: list[bytes]) -> Iterator[tuple[int, str]]:
        """Each header's place among `lines`, and its text."""
        # One search of the whole block clears most of them.
        if not self._search(block := b"\n".join(lines).lower()):
            return
        lowered, place = block.split(b"\n"), -1
        for hinted in filter(self._search, lowered):
            place = lowered.index(hinted, place + 1)
            line = lines[place]
            text = line.decode(self._encoding, "replace").strip(" \r\ufeff")
            if len(line) <= LONGEST_HEADER and self._is_header(text):
                yield place, text

    def _is_header(self, text: str) -> bool:
        prefix = self._declared.header_prefix
        if prefix and not text.startswith(prefix):
            return False
        needed = _needed(self._declared)
        layouts = [_layout(text, each, self._declared) for each in self._declared.delimiter]
        # A record may start as a header does, or have a column's name or two among its values.
        named = self._declared.named()
        found = max(len(_placed(layout).keys() & named) for layout in layouts)
        if _TIME.search(text) and found < (2 if len(named) == 2 else 3):
            return False
        return bool(prefix) or any(
            needed.keys() <= _placed(layout).keys() or self._moves_columns(layout)
            for layout in layouts
        )

    def _moves_columns(self, layout: Layout) -> bool:
        """Whether a header that names only some columns shows the format's indexes to be wrong."""
        named = {c: places for c, places in _placed(layout).items() if c in self._declared.headings}
        if self._declared.needs_header or len(named) < 2:
            return False
        usual = {(c, index % layout.field_counts[0]) for c, index in self._declared.indexes()}
        return any((c, place) not in usual for c, places in named.items() for place in places)

    def _hint(self) -> bytes:
        """Matches every header in lower case, and few records: a name that it must hold."""
        if prefix := self._declared.header_prefix:
            return self._literal(prefix)
        needed = _needed(self._declared).values()
        names = [name for each in needed for name in each]
        if self._declared.needs_header:
            names = max(needed, key=lambda each: min(map(len, each)))
        spelled = (rb"[\s_-]+".join(map(self._literal, column_key(n).split("_"))) for n in names)
        return rb"(?:%b)(?![A-Za-z0-9])" % b"|".join(spelled)

    def _literal(self, text: str) -> bytes:
        # Some encodings put a byte order mark before any text, even none.
        mark = "".encode(self._encoding)
        letters = (
            b"|".join(
                re.escape(form.encode(self._encoding, "replace").removeprefix(mark).lower())
                for form in sorted({letter, letter if letter.isascii() else letter.upper()})
            )
            for letter in text
        )
        return b"".join(b"(?:%b)" % each for each in letters)


def zeek_paths(lines: list[bytes], declared: Format) -> Iterator[tuple[int, str | None]]:
    """Each `#path` line's place, and why the lines under it are not of this format, if so."""
    if not declared.zeek_path or ZEEK_PATH not in b"".join(lines):
        return
    for place, line in enumerate(lines):
        if found := re.match(rb"#path\s+(\S{1,100})", line):
            path = found[1].decode(errors="replace")
            problem = (
                f"the file is Zeek's '{path}' log, not '{declared.zeek_path[0]}'; leave it out "
                "with 'exclude', or add that name to the source's 'zeek_path'"
            )
            # Zeek adds a number to a path that another writer has taken.
            is_ours = {path, re.sub("-[0-9]+$", "", path)} & set(declared.zeek_path)
            yield place, None if is_ours else problem


def header_finder(declared: Format, encoding: str) -> HeaderFinder | None:
    """None for a format that does not find its columns by name."""
    by_name = declared.needs_header or declared.headings or declared.default_header
    return HeaderFinder(declared, encoding) if by_name else None
