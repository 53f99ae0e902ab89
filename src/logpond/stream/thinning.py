"""Thinning as `int_behaviour` does it, for requests that arrive a batch at a time."""

import time
from collections import defaultdict, deque
from datetime import datetime, timedelta

import polars as pl

from logpond.landing.kafka.offsets import Offsets

# How late a subscriber's next request may arrive, and still be compared with their last.
PATIENCE = timedelta(minutes=1)
# How far out of order a partition may be, and still be thinned alike after a restart.
DISORDER = timedelta(seconds=5)


class Thinner:
    """Remembers each subscriber's last request, in two generations so that forgetting is free."""

    def __init__(self, within: timedelta) -> None:
        self._within = within
        self._recent: dict[int, int] = {}
        self._older: dict[int, int] = {}
        self._since = time.monotonic()

    def visits(self, requests: pl.DataFrame) -> pl.DataFrame:
        """Those that do not closely follow the same subscriber's last on that day."""
        if time.monotonic() - self._since > (self._within + PATIENCE).total_seconds():
            self._recent, self._older, self._since = {}, self._recent, time.monotonic()
        ordered = (
            requests.select(
                "line_hash",
                key=pl.struct("dt", "subscriber").hash().reinterpret(signed=True),
                at=pl.col("event_time").dt.epoch("us"),
            )
            .with_row_index()
            .sort("key", "at", "line_hash")
        )
        keys = ordered["key"].to_list()
        remembered = list(map(self._recent.get, keys, map(self._older.get, keys)))
        self._recent.update(zip(keys, ordered["at"].to_list(), strict=True))
        key, at = pl.col("key"), pl.col("at")
        previous = (
            pl.when(key == key.shift())
            .then(at.shift())
            .otherwise(pl.Series(remembered, dtype=pl.Int64))
        )
        # A request that arrives late may be a visit of its own, long before the one remembered.
        is_close = (at - previous).abs() <= self._within // timedelta(microseconds=1)
        return requests[ordered.remove(is_close)["index"].sort()]


class Trail:
    """How far back in each partition its next reader must look, to remember what we remember."""

    def __init__(self, within: timedelta) -> None:
        self._reach = within + DISORDER
        self._steps: dict[int, deque[tuple[int, datetime]]] = defaultdict(deque)

    def follow(self, requests: pl.DataFrame) -> None:
        moment = pl.col("event_time")
        is_recent = moment >= moment.last() - self._reach
        steps = requests.group_by("partition").agg(
            pl.col("offset").filter(is_recent).min(), moment.last()
        )
        for partition, offset, latest in steps.iter_rows():
            trail = self._steps[partition]
            trail.append((offset, latest))
            while abs(latest - trail[0][1]) > self._reach:
                trail.popleft()

    @property
    def starts(self) -> Offsets:
        return {partition: trail[0][0] for partition, trail in self._steps.items()}
