"""A file's lines in groups, each with what the file's path and headers say about it."""

from collections.abc import Iterable, Iterator

from logpond.base.days import date_in_path
from logpond.config.project import Source
from logpond.landing.reading import split_lines
from logpond.parsing.chunks import LineContext, Run
from logpond.parsing.column_names import header_finder, zeek_paths

# A block of very short lines would otherwise overfill a chunk several times.
LINES_AT_ONCE = 50_000


class LineReader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._headers = header_finder(source.format, source.settings.encoding)

    def runs(
        self, path: str, blocks: Iterable[bytes], first_line: int = 1, date_order: str | None = None
    ) -> Iterator[list[Run]]:
        """For each block, the runs of its lines from `first_line` on. A header starts a new run."""
        around = LineContext(folder_day=date_in_path(path), date_order=date_order)
        # The header of a file that has grown is among the lines that were landed before.
        line_no = 1 if self._headers else first_line
        for lines in _in_groups(split_lines(blocks, skip=line_no - 1)):
            headers = dict(self._headers.find(lines)) if self._headers else {}
            paths = dict(zeek_paths(lines, self.source.format))
            starts = sorted({0, *headers, *paths})
            runs = []
            for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
                around = around._replace(
                    header=headers.get(start, around.header),
                    foreign=paths.get(start, around.foreign),
                )
                wanted = max(start, first_line - line_no)
                if wanted < end:
                    runs.append(Run(line_no + wanted, lines[wanted:end], around))
            line_no += len(lines)
            if runs:
                yield runs


def _in_groups(blocks: Iterable[list[bytes]]) -> Iterator[list[bytes]]:
    for lines in blocks:
        for start in range(0, len(lines), LINES_AT_ONCE):
            yield lines[start : start + LINES_AT_ONCE]
