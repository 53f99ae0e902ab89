"""The output topic. A batch is acknowledged by the brokers before its offsets are committed."""

import logging
import time
from collections import deque
from dataclasses import dataclass
from itertools import repeat
from threading import Event
from typing import Self

import polars as pl

from logpond.base.errors import SourceError
from logpond.landing.kafka.client import Topic

# isort: split
from confluent_kafka import KafkaError, KafkaException, Message, Producer

log = logging.getLogger(__name__)

QUEUED_EVENTS = 100_000
# Kafka refuses about a megabyte by default, and would do so each time the event was tried.
LARGEST_EVENT = 900_000
GIVE_UP_SECONDS = 120
STOPPING_SECONDS = 5


class Output:
    def __init__(self, topic: Topic, stopping: Event) -> None:
        self._topic = topic
        self._stopping = stopping
        self._errors: list[KafkaError] = []
        settings = {
            "enable.idempotence": True,
            # Java's, so that the topic can be joined with others that are keyed by subscriber.
            "partitioner": "murmur2_random",
            "compression.type": "lz4",
            "linger.ms": 50,
            "queue.buffering.max.messages": QUEUED_EVENTS,
            "message.timeout.ms": GIVE_UP_SECONDS * 1000,
            "delivery.report.only.error": True,
            "on_delivery": self._note,
        }
        self._producer = topic.client(Producer, settings)

    def publish(self, events: pl.DataFrame) -> None:
        size = pl.sum_horizontal(pl.col("key", "value").str.len_bytes())
        fitting = events.filter(size <= LARGEST_EVENT)
        for some in fitting.iter_slices(QUEUED_EVENTS):
            values, keys = (some[name].cast(pl.Binary).to_list() for name in ("value", "key"))
            try:
                deque(
                    map(self._producer.produce, repeat(self._topic.address.name), values, keys), 0
                )
            except KafkaException as error:
                raise self._topic.failure(error.args[0]) from None
            self._flush()
        errors, self._errors = self._errors, []
        for refusal in errors:
            if refusal.code() != KafkaError.MSG_SIZE_TOO_LARGE:
                raise self._topic.failure(refusal)
        if too_large := len(events) - len(fitting) + len(errors):
            log.warning(
                "%d event(s) are too large for %s, and were not published.",
                *(too_large, self._topic.address),
            )

    def _flush(self) -> None:
        began, has_warned = time.monotonic(), False
        while self._producer.flush(1):
            waited = time.monotonic() - began
            if self._stopping.is_set() and waited > STOPPING_SECONDS:
                self._producer.purge(blocking=False)
                raise SourceError(
                    f"{self._topic.address} has not taken the last events. They will be published "
                    "after the next start."
                )
            if waited > self._topic.timeout and not has_warned:
                log.warning("%s Still trying.", self._topic.silence())
                has_warned = True

    def _note(self, error: KafkaError | None, _: Message) -> None:
        if error:
            self._errors.append(error)


@dataclass(frozen=True, order=True)
class Checkpoint:
    """How far live events have been published, as the consumer group's own offset."""

    offset: int
    # Messages from here on are read again, unpublished, to restore what thinning remembers.
    recall_from: int

    def metadata(self, topic_id: str) -> str:
        return f"{topic_id} {self.recall_from}"

    @classmethod
    def committed(cls, offset: int, metadata: str | None, topic_id: str) -> Self | None:
        """None if it belongs to an earlier life of the topic. Kafka's tools write no metadata."""
        owner, _, recall_from = (metadata or "").partition(" ")
        if not recall_from.isdecimal():
            return cls(offset, offset)
        return cls(offset, int(recall_from)) if owner == topic_id else None

    def within(self, held: range) -> Self:
        offset = min(max(self.offset, held.start), held.stop)
        return type(self)(offset, min(max(self.recall_from, held.start), offset))
