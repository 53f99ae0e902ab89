"""Counting every line of a batch, and finding a day for those that have none.

An undated line takes the day of the nearest good record, which may be gigabytes further on. So
lines that are not records wait on disk, with just the records that border them, until the batch
has been read.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from logpond.catalog.ledger import Anchor, Content, Ending, Tally
from logpond.landing.plans import LandedFile, PlannedFile, RejectExample
from logpond.parsing.parser import OUTCOME

# Growth reads the unsettled lines again, so a growing file of nothing but rejects needs a limit.
MOST_UNSETTLED_LINES = 1000

_PLACE = {"file_id": pl.Int64, "line_no": pl.Int64, "dt": pl.Date}
_LINE_NO = pl.col("line_no")
# A record lends its day to the lines around it, even if it is then kept out as erased.
IS_ANCHOR = pl.col("outcome").is_in(["rows_landed", "erased"]) & pl.col("reason").is_null()


@dataclass(frozen=True)
class ReadFile:
    """A file that was read to its end."""

    planned: PlannedFile
    length: int
    digest: str
    last_line: int
    ends_with_newline: bool


Counts = dict[int, dict[str, dict[str, int]]]


class LineCounter:
    def __init__(self, spool: Path) -> None:
        self._spool = spool
        self._spooled: list[Path] = []
        self._counts: Counts = defaultdict(dict)
        # Each file's first and last records in each chunk.
        self._edges = [pl.DataFrame(schema=_PLACE | {"outcome": OUTCOME})]
        self._unsettled: Counts = defaultdict(dict)
        self._anchors: dict[int, Anchor] = {}
        self._unsettled_from: dict[int, int] = {}
        self._first_rejects: dict[int, RejectExample] = {}

    def add(self, parsed: pl.DataFrame) -> None:
        records = parsed.select(*_PLACE, "outcome", "reason").filter(IS_ANCHOR)
        _count(self._counts, records)
        # The last two, since the very last may prove to be an unfinished line.
        last_but_one = _LINE_NO.filter(_LINE_NO.max() > _LINE_NO).max().fill_null(0).over("file_id")
        is_edge = (_LINE_NO.min().over("file_id") == _LINE_NO) | (last_but_one <= _LINE_NO)
        self._edges.append(records.filter(is_edge).select(*_PLACE, "outcome"))
        if len(records) < len(parsed):
            is_inner = (
                IS_ANCHOR
                & IS_ANCHOR.shift(1, fill_value=True)
                & IS_ANCHOR.shift(-1, fill_value=True)
            )
            text = pl.when(pl.col("outcome") == "rejected").then("line")
            waiting = parsed.filter(~is_inner).select(*_PLACE, "outcome", "reason", line=text)
            self._spooled.append(self._spool / f"{len(self._spooled)}.parquet")
            waiting.write_parquet(self._spooled[-1], compression="lz4")

    def settle(self, files: Sequence[ReadFile]) -> Iterator[pl.DataFrame]:
        """Date and count the waiting lines of `files`, and yield their rejects."""
        edges = pl.concat(self._edges)
        self._find_endings(files, edges)
        about = pl.DataFrame(
            [
                (f.planned.file_id, f.planned.path, date.fromisoformat(f.planned.fallback_day))
                for f in files
            ],
            schema={"file_id": pl.Int64, "file": pl.String, "fallback_day": pl.Date},
            orient="row",
        )
        inherited = [
            (file.planned.file_id, anchor.line_no, date.fromisoformat(anchor.dt))
            for file in files
            if (parent := file.planned.parent) and (anchor := parent.ending.anchor)
        ]
        anchors = pl.concat(
            [edges.drop("outcome"), pl.DataFrame(inherited, schema=_PLACE, orient="row")]
        )
        self._count_unsettled(edges)
        for path in self._spooled:
            waiting = pl.read_parquet(path, glob=False).join(about, on="file_id")
            near = pl.concat([anchors, waiting.filter(IS_ANCHOR).select(*_PLACE)])
            dated = with_days(waiting.filter(~IS_ANCHOR), near)
            _count(self._counts, dated)
            self._count_unsettled(dated)
            rejects = dated.filter(pl.col("outcome") == "rejected")
            for row in rejects.unique("file_id", keep="first").iter_rows(named=True):
                self._first_rejects.setdefault(row["file_id"], RejectExample(**row))
            yield rejects

    def landed(self, file: ReadFile) -> LandedFile:
        """The ledger's entry for a file, once `settle` has run."""
        planned, file_id = file.planned, file.planned.file_id
        ending = Ending(
            unsettled_from=self._unsettled_from[file_id],
            unsettled=_tallies(self._unsettled[file_id]),
            anchor=self._anchors.get(file_id),
        )
        content = Content(
            file_id=file_id,
            path=planned.path,
            head=planned.head,
            length=file.length,
            digest=file.digest,
            parent_id=planned.parent.file_id if planned.parent else None,
            ending=ending,
        )
        return LandedFile(
            content=content,
            stamp=planned.stamp,
            tallies=_tallies(self._counts[file_id]),
            first_reject=self._first_rejects.get(file_id),
            parent=planned.parent,
            parts=planned.parts,
        )

    def _find_endings(self, files: Sequence[ReadFile], edges: pl.DataFrame) -> None:
        unfinished = {(f.planned.file_id, f.last_line) for f in files if not f.ends_with_newline}
        last_settled = {
            file_id: (line_no, dt)
            for file_id, line_no, dt in edges.drop("outcome").iter_rows()
            if (file_id, line_no) not in unfinished
        }
        for file in files:
            planned, line_no = file.planned, 0
            if planned.file_id in last_settled:
                line_no, dt = last_settled[planned.file_id]
                self._anchors[planned.file_id] = Anchor(line_no=line_no, dt=str(dt))
            elif planned.parent and planned.parent.ending.anchor:
                self._anchors[planned.file_id] = planned.parent.ending.anchor
            self._unsettled_from[planned.file_id] = max(
                line_no + 1, planned.after_landed, file.last_line + 1 - MOST_UNSETTLED_LINES
            )

    def _count_unsettled(self, lines: pl.DataFrame) -> None:
        start = pl.col("file_id").replace_strict(
            self._unsettled_from, default=None, return_dtype=pl.Int64
        )
        _count(self._unsettled, lines.filter(start <= _LINE_NO))


def with_days(lines: pl.DataFrame, anchors: pl.DataFrame) -> pl.DataFrame:
    """Give undated `lines` the day of the nearest of `anchors`, or else their `fallback_day`."""
    # A line halfway between two records leans to the one before it.
    nearest = (
        lines.with_columns(at=_LINE_NO - 0.25)
        .sort("at")
        .join_asof(
            anchors.select("file_id", at=_LINE_NO.cast(pl.Float64), nearest_day="dt").sort("at"),
            on="at",
            by="file_id",
            strategy="nearest",
            check_sortedness=False,
        )
    )
    return nearest.with_columns(dt=pl.coalesce("dt", "nearest_day", "fallback_day"))


def tally(lines: pl.DataFrame) -> tuple[Tally, ...]:
    """The counts of dated lines that share one `file_id`."""
    counts: Counts = defaultdict(dict)
    _count(counts, lines)
    return tuple(each for by_day in counts.values() for each in _tallies(by_day))


def _count(counts: Counts, lines: pl.DataFrame) -> None:
    for file_id, dt, outcome, number in (
        lines.group_by("file_id", "dt", "outcome").len().iter_rows()
    ):
        of_day = counts[file_id].setdefault(str(dt), {})
        of_day[outcome] = of_day.get(outcome, 0) + number


def _tallies(by_day: dict[str, dict[str, Any]]) -> tuple[Tally, ...]:
    tallies = (Tally(dt=dt, **counts) for dt, counts in sorted(by_day.items()))
    return tuple(each.changed(erased=each.erased + each.erased_rejects) for each in tallies)
