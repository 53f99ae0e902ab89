"""Checking that a redo has read again all that each of a topic's landings held."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import polars as pl
from sqlalchemy import Connection

from logpond.catalog.days import DayKey
from logpond.catalog.ledger import tallies_of
from logpond.landing.kafka.messages import at_or_after
from logpond.landing.kafka.offsets import Offsets
from logpond.landing.sealed import moves_beside_sealed, sealed_days


class Recount:
    """Counts the lines that are now found at the offsets of earlier landings."""

    def __init__(self, dataset: str, landings: Mapping[int, Offsets], ends: Offsets) -> None:
        self._dataset = dataset
        self._ends = ends
        self._starts = pl.DataFrame(
            [(n, *start) for n, starts in landings.items() for start in starts.items()],
            schema=dict.fromkeys(["landing", "partition", "offset"], pl.Int64),
            orient="row",
        ).sort("offset")
        self._lines: dict[int, Counter[DayKey]] = defaultdict(Counter)
        # For each landing, its offsets at which no message has been found.
        self._gaps: Counter[int] = Counter()
        stops = dict(ends)
        for file_id, starts in sorted(landings.items(), reverse=True):
            self._gaps[file_id] = sum(stops[n] - start for n, start in starts.items())
            stops |= starts

    def add(self, lines: pl.DataFrame) -> None:
        placed = (
            lines.remove(at_or_after(self._ends))
            .sort("offset")
            .join_asof(self._starts, on="offset", by="partition", check_sortedness=False)
        )
        for file_id, dt, count in placed.group_by("landing", "dt").len().iter_rows():
            self._lines[file_id][self._dataset, str(dt)] += count
        messages = placed.unique(["partition", "offset"]).group_by("landing").len()
        self._gaps.subtract(dict(messages.iter_rows()))

    def incomplete(self, db: Connection) -> list[int]:
        """The landings that compaction has thinned. Transactions leave gaps too, but no lines."""
        return [
            file_id
            for file_id, by_day in tallies_of(db, +self._gaps).items()
            if self._lines[file_id].total() < sum(each.records_read for each in by_day.values())
        ]

    def beside_sealed(self, db: Connection) -> list[int]:
        sealed = sealed_days(db)
        return [
            file_id
            for file_id, by_day in tallies_of(db, self._gaps).items()
            if moves_beside_sealed([by_day], self._lines[file_id], sealed)
        ]
