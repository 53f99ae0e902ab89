"""A Kafka source's consumers, rate and lag. It answers quickly even when the broker does not."""

import time
from dataclasses import dataclass, replace

from logpond.base.errors import LogpondError
from logpond.catalog.database import HasCatalog
from logpond.config.project import Source
from logpond.landing.kafka.group import known_group, member_rates
from logpond.landing.kafka.offsets import LandedOffsets, Offsets, Spans, lost_offsets

PATIENCE_SECONDS = 3.0


@dataclass(frozen=True)
class TopicStatus:
    source: str
    topic: str
    consumers: int = 0
    # Messages a second, over the last few seconds.
    rate: int = 0
    # Offsets that `stream` has not read, and offsets that have not landed. None if unknown.
    live_lag: int | None = None
    landing_lag: int | None = None
    lost: int = 0
    problem: str | None = None


def topic_status(project: HasCatalog, source: Source) -> TopicStatus:
    status = TopicStatus(source.name, str(source.settings.topic))
    if project.has_catalog:
        with project.catalog.read() as db:
            rates, lost = member_rates(db, source.name), lost_offsets(db, source.name)
        status = replace(status, consumers=len(rates), rate=round(sum(rates)), lost=lost)
    try:
        return _with_lag(project, source, status)
    except LogpondError as error:
        return replace(status, problem=str(error))


def _with_lag(project: HasCatalog, source: Source, status: TopicStatus) -> TopicStatus:
    from logpond.landing.kafka.client import topic_of

    topic, deadline = topic_of(project, source), time.monotonic() + PATIENCE_SECONDS

    def time_left() -> float:
        return max(deadline - time.monotonic(), 0.5)

    topic_id, partitions = topic.describe(time_left())
    held = topic.held(partitions, time_left())
    landed: Offsets = {}
    read: Offsets = {}
    if project.has_catalog:
        with project.catalog.read() as db:
            landed = LandedOffsets(source.name, topic_id).load(db)
            group = known_group(project, db, source.name)
        if group:
            committed = topic.committed(group, partitions, time_left())
            read = {each.partition: each.offset for each in committed}
    gone = sum(max(held[partition].start - offset, 0) for partition, offset in landed.items())
    return replace(
        status,
        live_lag=_lag(held, landed | read),
        landing_lag=_lag(held, landed) if source.settings.land else None,
        lost=status.lost + gone,
    )


def _lag(held: Spans, reached: Offsets) -> int:
    return sum(
        len(range(max(reached.get(n, 0), span.start), span.stop)) for n, span in held.items()
    )
