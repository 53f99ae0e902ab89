"""Reading a topic in batch, as `run`, `land`, `preview` and the DAGs do. No group is joined."""

from collections.abc import Iterable, Iterator

import polars as pl

from logpond.base.progress import Advance, Progress
from logpond.config.project import HasSettings, Source
from logpond.landing.kafka.client import topic_of
from logpond.landing.kafka.commit import landing
from logpond.landing.kafka.messages import LineBuffer, Messages, message_address, parse_messages
from logpond.landing.kafka.offsets import LandedOffsets, rereadable
from logpond.landing.kafka.positions import first_offsets, unlanded
from logpond.landing.kafka.reader import read_spans
from logpond.landing.kafka.redo import Recount
from logpond.landing.kafka.status import group_prefix
from logpond.landing.reports import LandingReport
from logpond.warehouse.engine import HasWarehouse


def drain_topic(
    project: HasWarehouse, source: Source, report: LandingReport, progress: Progress, *, redo: bool
) -> None:
    """Land what the topic holds now. `logpond stream` may be landing it too."""
    topic = topic_of(project, source)
    topic_id, partitions = topic.describe()
    marks, group = LandedOffsets(source.name, topic_id), group_prefix(project)
    spans = unlanded(project, marks, topic, partitions, report.complain)
    if not redo:
        with progress.step(f"Landing {source.name}", sum(map(len, spans.values()))) as advance:
            for buffer in _buffers(read_spans(topic, topic_id, group, spans), source, advance):
                with landing(project, marks, report) as staging:
                    staging.add(buffer)
        return

    # Only reading a landing's offsets shows that it must stay. Then those before it stay too.
    last_kept, is_sealed = 0, False
    while True:
        with landing(project, marks, report) as staging:
            held = topic.held(staging.before)
            with project.catalog.read() as db:
                landings = marks.landings(db)
            newer = {n: starts for n, starts in landings.items() if n > last_kept}
            staging.take_back(*rereadable(newer, held))
            replaced = {n: landings[n] for n in staging.replaced}
            recount = Recount(source.format.dataset, replaced, staging.before)
            spans = {n: range(offset, held[n].stop) for n, offset in staging.after.items()}
            with progress.step(f"Landing {source.name}", sum(map(len, spans.values()))) as advance:
                for buffer in _buffers(read_spans(topic, topic_id, group, spans), source, advance):
                    staging.add(buffer, recount.add)
            with project.catalog.read() as db:
                incomplete, beside_sealed = recount.incomplete(db), recount.beside_sealed(db)
            if not (incomplete or beside_sealed):
                break
            staging.cancel()
            last_kept = max(incomplete + beside_sealed)
            is_sealed = last_kept not in incomplete
    if len(replaced) < len(landings):
        (report.beside_sealed if is_sealed else report.kept).append(
            f"The older part of {topic.address}"
        )


def first_lines(project: HasSettings, source: Source, most: int) -> pl.DataFrame | None:
    """The topic's oldest lines as parsed, each with its message as its `file`. Writes nothing."""
    topic = topic_of(project, source)
    topic_id, partitions = topic.describe()
    held = topic.held(partitions)
    spans = {
        n: range(first, held[n].stop) for n, first in first_offsets(source, topic, held).items()
    }
    frames = []
    for messages in read_spans(topic, topic_id, group_prefix(project), spans):
        if messages.values:
            frames.append(parse_messages(messages, source))
        if sum(map(len, frames)) >= most:
            break
    if not frames:
        return None
    return pl.concat(frames).head(most).with_columns(file=message_address(source))


def _buffers(batches: Iterable[Messages], source: Source, advance: Advance) -> Iterator[LineBuffer]:
    buffer = LineBuffer()
    for messages in batches:
        buffer.add(messages, parse_messages(messages, source) if messages.values else None)
        advance(sum(map(len, messages.spans.values())))
        if buffer.is_full:
            yield buffer
            buffer = LineBuffer()
    if buffer.spans:
        yield buffer
