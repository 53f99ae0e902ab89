"""Where landing goes on from, once the catalog has been compared with what the topic still has."""

from collections.abc import Iterable
from datetime import datetime, time
from typing import TYPE_CHECKING

from logpond.catalog.database import HasCatalog
from logpond.config.project import Source
from logpond.landing.history import former_sources, renamed_error
from logpond.landing.kafka.offsets import LandedOffsets, Offsets, Spans
from logpond.storage.source_files import Complain

if TYPE_CHECKING:
    from logpond.landing.kafka.client import Topic


def first_offsets(source: Source, topic: "Topic", held: Spans) -> Offsets:
    """Where to begin in partitions that have never been read."""
    if since := source.settings.since:
        return topic.first_from(datetime.combine(since, time(), source.warehouse_zone), held)
    return {partition: span.start for partition, span in held.items()}


def unlanded(
    project: HasCatalog,
    marks: LandedOffsets,
    topic: "Topic",
    partitions: Iterable[int],
    complain: Complain,
) -> Spans:
    """The offsets still to land. Those that Kafka has dropped are counted and reported."""
    # The catalog is read first, so that a landing in between cannot seem to be past the end.
    with project.catalog.read() as db:
        before = marks.load(db)
    held = topic.held(partitions)
    new = {partition: span for partition, span in held.items() if partition not in before}
    starts = first_offsets(project.source(marks.source), topic, new) if new else {}
    problems = []
    with project.catalog.write() as db:
        landed = marks.load(db)
        for former in former_sources(db, project) if starts else ():
            theirs = LandedOffsets(former, marks.topic_id).load(db)
            if any(start < theirs.get(n, 0) for n, start in starts.items()):
                raise renamed_error(str(topic.address), former, marks.source)
        if not landed and marks.follows_another_topic(db):
            problems.append(
                f"{topic.address} is not the topic that this source read before: it was deleted "
                "and made again, or 'path' has changed. It is read from its start. What had not "
                "landed from the old one is not counted; deliver that again if there was any."
            )
        marks.open(db, {n: offset for n, offset in starts.items() if n not in landed})
        for partition, span in held.items():
            offset = before.get(partition)
            if offset is None or offset != landed[partition] or span.start <= offset <= span.stop:
                continue
            lost = max(span.start - offset, 0)
            marks.move(db, partition, offset, span.start if lost else span.stop, lost)
            problems.append(describe_gap(f"{topic.address}/{partition}", offset, span))
        landed = marks.load(db)
    for problem in problems:
        complain(problem)
    return {partition: range(landed[partition], span.stop) for partition, span in held.items()}


def describe_gap(partition: str, offset: int, held: range) -> str:
    if offset < held.start:
        return (
            f"{partition}: Kafka deleted offsets {offset} to {held.start - 1} before they were "
            f"read, so up to {held.start - offset:,} message(s) are lost. Reading goes on after "
            "them. Lengthen the topic's retention, or read it more often."
        )
    return (
        f"{partition} now ends at offset {held.stop}, though it had been read up to {offset}: the "
        "broker has lost part of its log. Reading goes on from the end, and messages sent since "
        "the fault may be missed. Check the broker, and turn off unclean leader election."
    )
