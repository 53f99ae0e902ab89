"""From Kafka's messages to parsed lines, through the parser that files go through."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import repeat

import numpy as np
import polars as pl

from logpond.config.project import Source
from logpond.config.sources import UTF_16
from logpond.landing import utf16
from logpond.landing.kafka.offsets import Offsets, OffsetsMovedError, Spans
from logpond.parsing.chunks import KEPT_OF_LONG_LINE, Chunk, LineContext
from logpond.parsing.header_rows import TITLE_WITHIN_LINES
from logpond.parsing.parser import IS_RECORD, OUTCOME, parse_chunk
from logpond.parsing.times import EARLIEST, FURTHEST_AHEAD
from logpond.parsing.wrappers import unwrapped
from logpond.warehouse.tables import landed_table

NOT_AN_EVENT = "the message is not a Flume Avro event; check the source's 'kafka: {wrapper}'"
# A topic has no top, so no line may pass for a title because a batch happened to start with it.
FIRST_LINE = TITLE_WITHIN_LINES + 1
MOST_LINES = 1_000_000
MOST_BYTES = 128 * 1024**2


@dataclass(frozen=True)
class Messages:
    """What one poll brought."""

    values: list[bytes]
    # A row for each value: its `partition`, `offset`, and `sent_ms` by Kafka's timestamp.
    places: pl.DataFrame
    # The offsets that the poll covered, with or without a message.
    spans: Spans


def parse_messages(messages: Messages, source: Source) -> pl.DataFrame:
    """The parser's rows, each with its message's `partition`, `offset` and `fallback_day`.

    `line_no` counts from 1 in each message, and only a reject keeps its `line`.
    """
    bodies, broken = _unwrapped(messages.values, source)
    if (encoding := source.settings.encoding) in UTF_16:
        bodies = [
            body if is_broken else utf16.message_as_utf8(body, encoding)
            for body, is_broken in zip(bodies, broken, strict=True)
        ]
    bodies = list(map(bytes.removesuffix, bodies, repeat(b"\n")))
    counts = np.fromiter(map(bytes.count, bodies, repeat(b"\n")), np.int64) + 1
    lines = b"\n".join(bodies).split(b"\n") if counts.max() > 1 else bodies
    message_of_line = np.repeat(np.arange(len(bodies)), counts)
    about = messages.places.select(
        "partition", "offset", fallback_day=_day_sent(source), is_broken=pl.Series(broken)
    )[message_of_line].with_columns(
        line_no=np.arange(len(lines)) - (np.cumsum(counts) - counts)[message_of_line] + 1
    )

    problems: list[str | None] = [None] * len(lines)
    if source.settings.wrapper:
        # Several containers may share a topic, so pieces are joined only within a message.
        groups = [g for body in bodies for g in unwrapped([body.split(b"\n")], source)]
        lines = [line for group in groups for line in group.texts]
        problems = [group.problems.get(n) for group in groups for n in range(len(group.texts))]

    chunk, start = Chunk(), 0
    alike = about.select(pl.struct("fallback_day", problem=pl.Series(problems, dtype=pl.String)))
    for run in alike.to_series().rle():
        day, problem = run["value"].values()
        around = LineContext(source.settings.kafka.header, day, foreign=problem)
        chunk.add(0, FIRST_LINE + start, lines[start : start + run["len"]], around)
        start += run["len"]
    parsed = parse_chunk(chunk, source)
    parsed = parsed.drop("line_no").hstack(about[parsed["line_no"] - FIRST_LINE])
    if any(broken):
        parsed = parsed.with_columns(
            outcome=pl.when("is_broken").then(pl.lit("rejected", OUTCOME)).otherwise("outcome"),
            reason=pl.when("is_broken").then(pl.lit(NOT_AN_EVENT)).otherwise("reason"),
            dt=pl.when(~pl.col("is_broken")).then("dt"),
        )
    return parsed.select(
        *landed_table(source.format.dataset, source.dataset).column_names,
        *("dt", "outcome", "reason", "_format_error", "partition", "offset", "fallback_day"),
        line=pl.when(~IS_RECORD).then("line"),
    )


def message_address(source: Source) -> pl.Expr:
    """What a reject has in place of a file's name."""
    return pl.format("{}/{}@{}", pl.lit(str(source.settings.topic)), "partition", "offset")


def _unwrapped(values: list[bytes], source: Source) -> tuple[list[bytes], list[bool]]:
    """Each message's text, and whether its wrapper is broken. If so, the text shows its bytes."""
    if source.settings.kafka.wrapper == "none":
        return values, [False] * len(values)
    from logpond.landing.kafka.avro import unwrap

    bodies = [unwrap(value) if value else value for value in values]
    shown = [
        repr(value[:KEPT_OF_LONG_LINE])[2:-1].encode() if body is None else body
        for value, body in zip(values, bodies, strict=True)
    ]
    return shown, [body is None for body in bodies]


def _day_sent(source: Source) -> pl.Expr:
    """A producer may give any timestamp, or none. One that cannot be true counts as now."""
    now, sent = datetime.now(UTC), pl.col("sent_ms")
    earliest, present, latest = (
        round(moment.timestamp() * 1000) for moment in (EARLIEST, now, now + FURTHEST_AHEAD)
    )
    believed = pl.when(sent.is_between(earliest, latest)).then(sent).otherwise(present)
    in_utc = believed.cast(pl.Datetime("ms", "UTC"))
    return in_utc.dt.convert_time_zone(source.warehouse_zone.key).dt.date()


@dataclass
class LineBuffer:
    """All the parsed lines in `spans`, waiting to land. Until they do, Kafka still has them."""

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
