"""A Kafka source's consumer group, rate and lag. It answers quickly even if the broker does not."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from uuid import uuid4

from sqlalchemy import Connection, select

from logpond.base.errors import LogpondError
from logpond.catalog.database import Catalog, HasCatalog, mark, put, set_mark
from logpond.catalog.schema import kafka_consumers
from logpond.config.project import HasSettings, Source
from logpond.landing.kafka.offsets import LandedOffsets, Offsets, Spans, lost_offsets

PATIENCE_SECONDS = 3.0
REPORT_SECONDS = 5.0
# A member that has not reported for this long was killed.
SILENT_SECONDS = 6 * REPORT_SECONDS
_GROUP_MARK = "consumer_group"


def group_prefix(project: HasSettings) -> str:
    return project.settings.stream.group or "logpond"


def known_group(project: HasSettings, db: Connection, source: str) -> str | None:
    """By default the catalog's own, or two projects would each land half of a shared topic."""
    prefix = project.settings.stream.group or mark(db, _GROUP_MARK)
    return prefix and f"{prefix}.{source}"


def name_group(project: HasCatalog, source: str) -> str:
    with project.catalog.write() as db:
        while (name := known_group(project, db, source)) is None:
            set_mark(db, _GROUP_MARK, f"logpond.{uuid4().hex[:8]}")
    return name


def report_rates(catalog: Catalog, member: str, rates: Mapping[str, float]) -> None:
    """Say that `member` is alive, and how many messages a second it reads from each source."""
    now = time.time()
    rows = [
        {"source": source, "member": member, "rate": rate, "seen_at": now}
        for source, rate in rates.items()
    ]
    with catalog.write() as db:
        db.execute(kafka_consumers.delete().where(kafka_consumers.c.seen_at < now - SILENT_SECONDS))
        put(db, kafka_consumers, rows)


def report_leaving(catalog: Catalog, member: str) -> None:
    with catalog.write() as db:
        db.execute(kafka_consumers.delete().filter_by(member=member))


def member_rates(db: Connection, source: str) -> list[float]:
    is_alive = kafka_consumers.c.seen_at >= time.time() - SILENT_SECONDS
    return list(db.scalars(select(kafka_consumers.c.rate).filter_by(source=source).where(is_alive)))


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
