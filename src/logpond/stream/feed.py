"""One source, as one member of its consumer group reads it.

Whatever upsets reading (a rebalance, a lost broker, a gap, another process's landing) has the one
cure: land what is in hand, and begin again from what the catalog and the group have on record.
"""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import ExitStack, suppress

import polars as pl

from logpond.base.errors import SourceError
from logpond.config.project import Source
from logpond.landing.kafka.client import topic_of
from logpond.landing.kafka.messages import Messages, parse_messages
from logpond.landing.kafka.offsets import LandedOffsets, Offsets, OffsetsMovedError, Spans
from logpond.landing.kafka.positions import describe_gap, first_offsets, unlanded
from logpond.landing.kafka.reader import MOST_MESSAGES, Reader
from logpond.landing.kafka.status import name_group
from logpond.parsing.parser import IS_RECORD
from logpond.stream.lander import Lander
from logpond.stream.output import Checkpoint
from logpond.stream.thinning import Trail
from logpond.warehouse.engine import HasWarehouse

# isort: split
from confluent_kafka import Consumer, KafkaError, Message, TopicPartition

log = logging.getLogger(__name__)

CHECK_SECONDS = 5.0

# Starts publishing a source's records from these offsets on. It is also given the topic's id.
Publish = Callable[[Source, str, pl.DataFrame, Offsets], Future[None]]


class Feed:
    def __init__(
        self, project: HasWarehouse, source: Source, pool: Executor, publish: Publish | None
    ) -> None:
        self.source = source
        self.topic = topic_of(project, source)
        self.messages_read = 0
        # What was lost, and what keeps it from reading now.
        self.losses: list[str] = []
        self.trouble: str | None = None
        self._project = project
        self._pool = pool
        self._publish = publish
        self._publishing: Future[None] | None = None
        self._uncommitted: dict[int, Checkpoint] = {}
        self._group = name_group(project, source.name)
        self._topic_id = ""
        self._partitions: list[int] | None = None
        self._reader: Reader | None = None
        self._lander: Lander | None = None
        self._checkpoints: dict[int, Checkpoint] = {}
        self._trail = Trail(project.settings.interests.thin_within)
        self._checked = time.monotonic()

        session_ms = round(project.settings.stream.session_timeout.total_seconds() * 1000)
        membership = {
            "group.protocol": "classic",
            "partition.assignment.strategy": "range",
            "session.timeout.ms": session_ms,
            "heartbeat.interval.ms": min(session_ms // 4, 1000),
        }
        self._consumer = self.topic.consumer(self._group, membership)
        self._consumer.subscribe([self.topic.address.name], self._assigned, self._revoked)

    @property
    def is_at_end(self) -> bool:
        return self._reader is not None and self._reader.is_at_end

    def poll(self, seconds: float) -> None:
        """Read and parse one batch, while the one before it is being published."""
        messages = self._fetch(seconds)
        lines = parse_messages(messages, self.source) if messages and messages.values else None
        self._finish_publishing()
        if messages is None:
            return
        self.messages_read += len(messages.values)
        if self._lander:
            self._lander.add(messages, lines)
        if self._publish and lines is not None:
            records = lines.filter(IS_RECORD)
            firsts = {partition: each.offset for partition, each in self._checkpoints.items()}
            self._publishing = self._publish(self.source, self._topic_id, records, firsts)
            if self.source.format.dataset == "http":
                self._trail.follow(records)
        recall_from = self._trail.starts
        self._uncommitted = {
            partition: Checkpoint(span.stop, recall_from.get(partition, span.stop))
            for partition, span in messages.spans.items()
            if span.stop > self._checkpoints[partition].offset
        }

    def land_if_due(self) -> None:
        try:
            if self._lander:
                self._lander.land_if_due()
        except OffsetsMovedError:
            self._lander = None
            self._stop_reading()

    def close(self) -> None:
        with ExitStack() as steps:
            steps.callback(self._consumer.close)
            steps.callback(self._finish_landing)
            self._finish_publishing()

    def _fetch(self, seconds: float) -> Messages | None:
        fetched = self._consumer.consume(MOST_MESSAGES, seconds)
        if self._reader is None:
            self._finish_publishing()
            self._finish_landing()
        try:
            self._check_group(fetched)
            if self._reader is None:
                self._begin()
                return None
            if not fetched and time.monotonic() - self._checked > CHECK_SECONDS:
                self._reader.confirm()
                self._checked = time.monotonic()
            messages = self._reader.accept(fetched)
            # Beginning is no proof: a login may be allowed to see a topic, and not to read it.
            if self.trouble and (fetched or self._reader.is_at_end):
                self.trouble = None
                self._announce(self._reader)
            return messages
        except SourceError as error:
            if str(error) != self.trouble:
                log.warning("%s: %s Still trying.", self.source.name, error)
            self.trouble = str(error)
            self._stop_reading()
            return None

    def _check_group(self, fetched: list[Message]) -> None:
        """Until it has partitions, the consumer's errors say why it cannot join its group."""
        for message in fetched if self._partitions is None else ():
            if (error := message.error()) and error.code() != KafkaError._PARTITION_EOF:
                raise self.topic.failure(error, self._group)

    def _assigned(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        self._partitions = [each.partition for each in partitions]
        self._reader = None
        consumer.assign([])

    def _revoked(self, _: Consumer, __: list[TopicPartition]) -> None:
        self._partitions = self._reader = None

    def _stop_reading(self) -> None:
        if self._reader:
            self._reader = None
            self._consumer.assign([])

    def _finish_publishing(self) -> None:
        running, self._publishing = self._publishing, None
        reached, self._uncommitted = self._uncommitted, {}
        if running:
            running.result()
        self._commit(reached)

    def _finish_landing(self) -> None:
        lander, self._lander = self._lander, None
        # What could not land is read again, by us or by whoever has the partition next.
        with suppress(OffsetsMovedError):
            if lander:
                lander.finish()

    def _begin(self) -> None:
        topic_id, existing = self.topic.describe()
        if self._partitions is None:
            return
        if topic_id != self._topic_id:
            self._topic_id, self._checkpoints = topic_id, {}
        partitions = [partition for partition in self._partitions if partition in existing]
        starts = self._starts(partitions) if partitions else {}
        if self.source.settings.land:
            self._lander = Lander(
                self._project, LandedOffsets(self.source.name, topic_id), self._pool
            )
        self._trail = Trail(self._project.settings.interests.thin_within)
        self._reader = Reader(self.topic, topic_id, self._consumer, starts)
        if not self.trouble:
            self._announce(self._reader)

    def _announce(self, reader: Reader) -> None:
        shown = ", ".join(map(str, sorted(reader.positions))) or "none, as the others have them all"
        log.info("%s: reading partition(s) %s.", self.source.name, shown)

    def _starts(self, partitions: list[int]) -> Offsets:
        """Where to read from: the earlier of what landing and live events each still need."""
        known = self._known_checkpoints(partitions)
        held = self.topic.held(partitions)
        unread = self._unread(held)
        checkpoints = {}
        for partition, first in unread.items():
            found = known.get(partition, Checkpoint(first, first))
            checkpoints[partition] = (
                found if partition not in known else found.within(held[partition])
            )
            if checkpoints[partition].offset != found.offset and self._publish:
                where = f"Live events of {self.topic.address}/{partition}"
                self._report_loss(describe_gap(where, found.offset, held[partition]))
        self._commit(checkpoints)
        if not self.source.settings.land:
            return {partition: each.recall_from for partition, each in checkpoints.items()}
        if not self._publish:
            return unread
        return {n: min(first, checkpoints[n].recall_from) for n, first in unread.items()}

    def _unread(self, held: Spans) -> Offsets:
        if not self.source.settings.land:
            return first_offsets(self.source, self.topic, held)
        marks = LandedOffsets(self.source.name, self._topic_id)
        spans = unlanded(self._project, marks, self.topic, held, self._report_loss)
        return {partition: span.start for partition, span in spans.items()}

    def _known_checkpoints(self, partitions: list[int]) -> dict[int, Checkpoint]:
        """The group's, or our own where a rebalance cut off our last commit."""
        known = dict(self._checkpoints)
        for each in self.topic.committed(self._group, partitions):
            if found := Checkpoint.committed(each.offset, each.metadata, self._topic_id):
                known[each.partition] = max(found, known.get(each.partition, found))
        return known

    def _commit(self, checkpoints: dict[int, Checkpoint]) -> None:
        """A commit that fails only means that some events are published twice."""
        self._checkpoints |= checkpoints
        offsets = [
            TopicPartition(self.topic.address.name, n, each.offset, each.metadata(self._topic_id))
            for n, each in checkpoints.items()
        ]
        if offsets:
            self._consumer.commit(offsets=offsets, asynchronous=True)

    def _report_loss(self, problem: str) -> None:
        log.error("%s: %s", self.source.name, problem)
        self.losses.append(problem)
