"""Parsed lines that wait in memory to land. Until they do, Kafka still has them."""

from dataclasses import dataclass, field

import polars as pl

from logpond.landing.kafka.messages import Messages
from logpond.landing.kafka.offsets import Offsets, OffsetsMovedError, Spans

MOST_LINES = 1_000_000
MOST_BYTES = 128 * 1024**2


@dataclass
class LineBuffer:
    """Everything in `spans`, with no gap."""

    frames: list[pl.DataFrame] = field(default_factory=list)
    spans: Spans = field(default_factory=dict)
    size: int = 0

    def add(self, messages: Messages, lines: pl.DataFrame | None) -> None:
        for partition, span in messages.spans.items():
            self.spans[partition] = range(self.spans.get(partition, span).start, span.stop)
        if lines is not None:
            self.frames.append(lines)
            self.size += sum(map(len, messages.values))

    @property
    def is_full(self) -> bool:
        return self.size >= MOST_BYTES or sum(map(len, self.frames)) >= MOST_LINES

    def beyond(self, landed: Offsets) -> "LineBuffer":
        """The part that nobody else has landed in the meantime."""
        for partition, span in self.spans.items():
            # A source that was renamed meanwhile has no offsets.
            if partition not in landed or span.start > landed[partition]:
                raise OffsetsMovedError(partition)
        spans = {n: range(landed[n], span.stop) for n, span in self.spans.items()}
        if spans == self.spans:
            return self
        frames = (frame.filter(at_or_after(landed)) for frame in self.frames)
        return LineBuffer(
            [frame for frame in frames if len(frame)],
            {partition: span for partition, span in spans.items() if span},
        )


def at_or_after(offsets: Offsets) -> pl.Expr:
    return pl.col("offset") >= pl.col("partition").replace_strict(offsets, return_dtype=pl.Int64)
