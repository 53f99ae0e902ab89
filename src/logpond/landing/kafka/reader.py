"""Reading partitions from given offsets, a batch at a time."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import compress, filterfalse
from operator import itemgetter, not_

import polars as pl

from logpond.base.errors import SourceError
from logpond.landing.kafka.client import Topic
from logpond.landing.kafka.messages import Messages
from logpond.landing.kafka.offsets import Offsets, Spans

# isort: split
from confluent_kafka import Consumer, KafkaError, Message

MOST_MESSAGES = 50_000
POLL_SECONDS = 0.25

_PLACE = {"partition": pl.Int64, "offset": pl.Int64, "sent_ms": pl.Int64}


class Reader:
    """Follows `starts` in one life of a topic. After a `SourceError`, start a new one."""

    def __init__(self, topic: Topic, topic_id: str, consumer: Consumer, starts: Offsets) -> None:
        self._topic = topic
        self._topic_id = topic_id
        self.positions = dict(starts)
        self._behind = set(starts)
        consumer.assign(topic.at(starts))

    @property
    def is_at_end(self) -> bool:
        return not self._behind

    def confirm(self) -> None:
        if self._topic.describe()[0] != self._topic_id:
            raise SourceError(f"{self._topic.address} was deleted and made again as it was read.")

    def accept(self, fetched: list[Message]) -> Messages:
        """Check what the consumer returned, and move on past it."""
        errors = list(map(Message.error, fetched))
        notices = list(compress(fetched, errors))
        for notice in notices:
            if (error := notice.error()) and error.code() != KafkaError._PARTITION_EOF:
                raise self._topic.failure(error)
        # Only an answer that comes after the messages proves which life of the topic they are from.
        if fetched:
            self.confirm()
        messages = list(compress(fetched, map(not_, errors))) if notices else fetched
        places = pl.DataFrame(
            [
                list(map(Message.partition, messages)),
                list(map(Message.offset, messages)),
                list(map(itemgetter(1), map(Message.timestamp, messages))),
            ],
            schema=_PLACE,
            orient="col",
        )
        reached = dict(places.group_by("partition").agg(pl.max("offset") + 1).iter_rows())
        self._behind |= reached.keys()
        for notice in notices:
            partition, end = notice.partition() or 0, notice.offset() or 0
            if end >= reached.get(partition, 0):
                reached[partition] = end
                self._behind.discard(partition)
        spans = {n: span for n, end in reached.items() if (span := range(self.positions[n], end))}
        self.positions |= {partition: span.stop for partition, span in spans.items()}
        return Messages([value or b"" for value in map(Message.value, messages)], places, spans)


def _is_group_refusal(message: Message) -> bool:
    error = message.error()
    return error is not None and error.code() == KafkaError.GROUP_AUTHORIZATION_FAILED


def read_spans(topic: Topic, topic_id: str, group: str, spans: Spans) -> Iterator[Messages]:
    """Read at least these offsets, without joining the group."""
    wanted = {partition: span for partition, span in spans.items() if span}
    if not wanted:
        return
    with closing(topic.consumer(group)) as consumer:
        reader = Reader(topic, topic_id, consumer, {n: span.start for n, span in wanted.items()})
        deadline = time.monotonic() + topic.timeout
        while any(reader.positions[n] < span.stop for n, span in wanted.items()):
            fetched = consumer.consume(MOST_MESSAGES, POLL_SECONDS)
            # The client looks its group up all the same, which the login need not be allowed.
            if any(map(Message.error, fetched)):
                fetched = list(filterfalse(_is_group_refusal, fetched))
            messages = reader.accept(fetched)
            if messages.spans:
                yield messages
                deadline = time.monotonic() + topic.timeout
            elif time.monotonic() > deadline:
                raise topic.silence()
