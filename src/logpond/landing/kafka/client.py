"""Reaching a Kafka topic: the client's settings, and what the brokers know about the topic."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from logpond.base.errors import SettingsError, SourceError
from logpond.base.fingerprints import fingerprint
from logpond.config.project import HasSettings, Source
from logpond.config.stream import KafkaSettings, TopicAddress
from logpond.landing.kafka.offsets import Offsets, Spans

try:
    from confluent_kafka import (
        Consumer,
        ConsumerGroupTopicPartitions,
        IsolationLevel,
        KafkaError,
        KafkaException,
        TopicCollection,
        TopicPartition,
        admin,
    )
except ModuleNotFoundError:
    raise SettingsError("Kafka needs more libraries. Install logpond[kafka].") from None

T = TypeVar("T")

# librdkafka repeats every failed attempt to connect. We report the failure once, in our words.
_CLIENT_LOG = logging.Logger("librdkafka")
_CLIENT_LOG.addHandler(logging.NullHandler())

# The client gives this class no types.
_OFFSET: Any = admin.OffsetSpec  # type: ignore[attr-defined]

_CONSUMER = {
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    # Never jump over missing offsets unasked.
    "auto.offset.reset": "error",
    "isolation.level": "read_committed",
    # It also says where a partition ends when its last offsets are not messages.
    "enable.partition.eof": True,
}
_TUNING = {
    "client.id": "logpond",
    "reconnect.backoff.max.ms": 1000,
    "topic.metadata.refresh.interval.ms": 5000,
    # The default rests for a second whenever the client's own queue is full.
    "fetch.queue.backoff.ms": 20,
    "fetch.wait.max.ms": 100,
}


def client_settings(address: TopicAddress, given: KafkaSettings, root: Path) -> dict[str, Any]:
    transport = "ssl" if given.tls else "plaintext"
    files = {"ca": given.ca_file, "certificate": given.cert_file, "key": given.key_file}
    settings: dict[str, Any] = _TUNING | {
        "bootstrap.servers": address.servers,
        "security.protocol": f"sasl_{transport}" if given.sasl else transport,
        **{f"ssl.{name}.location": str(root / file) for name, file in files.items() if file},
    }
    if given.sasl and given.password:
        settings["sasl.mechanism"], settings["sasl.username"] = given.sasl, given.user
        settings["sasl.password"] = given.password.get_secret_value()
    return settings | given.properties


class Topic:
    def __init__(self, address: TopicAddress, given: KafkaSettings, root: Path) -> None:
        self.address = address
        self.timeout = given.timeout.total_seconds()
        self._settings = client_settings(address, given, root)
        self._last_error = ""
        self._admin = self.client(admin.AdminClient, {"error_cb": self._note})

    def client(self, kind: Callable[[dict[str, Any]], T], own: Mapping[str, Any]) -> T:
        """`own` outranks the user's properties, since the promises rest on it."""
        try:
            return kind({**self._settings, **own, "logger": _CLIENT_LOG})
        except KafkaException as error:
            raise SettingsError(
                f"The 'kafka' settings for {self.address} cannot be used: {error.args[0].str()}"
            ) from None

    def consumer(self, group: str, own: Mapping[str, Any] | None = None) -> Consumer:
        return self.client(Consumer, {**_CONSUMER, "group.id": group, **(own or {})})

    def describe(self, timeout: float | None = None) -> tuple[str, list[int]]:
        """The topic's id, which changes if it is deleted and made again, and its partitions."""
        seconds = timeout or self.timeout
        asked = self._admin.describe_topics(
            TopicCollection([self.address.name]), request_timeout=seconds
        )
        [found] = self._answers(asked.values(), seconds)
        return fingerprint(found.name, str(found.topic_id)), sorted(p.id for p in found.partitions)

    def held(self, partitions: Iterable[int], timeout: float | None = None) -> Spans:
        """The offsets that each partition still has, up to its first open transaction."""
        numbers = list(partitions)
        firsts = self._offsets(numbers, _OFFSET.earliest(), timeout)
        ends = self._offsets(numbers, _OFFSET.latest(), timeout)
        return {number: range(firsts[number], ends[number]) for number in numbers}

    def first_from(self, moment: datetime, held: Spans) -> Offsets:
        """In each partition, the first message that was sent at `moment` or later."""
        since = _OFFSET.for_timestamp(round(moment.timestamp() * 1000))
        found = self._offsets(list(held), since, None)
        return {n: offset if offset >= 0 else held[n].stop for n, offset in found.items()}

    def committed(
        self, group: str, partitions: Iterable[int], timeout: float | None = None
    ) -> list[TopicPartition]:
        seconds = timeout or self.timeout
        wanted = ConsumerGroupTopicPartitions(group, self._named(partitions))
        asked = self._admin.list_consumer_group_offsets([wanted], request_timeout=seconds)
        [found] = self._answers(asked.values(), seconds)
        return [each for each in found.topic_partitions if each.offset >= 0]

    def at(self, offsets: Offsets) -> list[TopicPartition]:
        return [TopicPartition(self.address.name, *place) for place in offsets.items()]

    def failure(self, error: KafkaError, group: str | None = None) -> SourceError:
        if error.code() == KafkaError.GROUP_AUTHORIZATION_FAILED:
            named = f" '{group}'" if group else ""
            return SourceError(
                f"The 'kafka' login may not use the consumer group{named}. Give "
                "it the ACL Read on that group, or set 'stream.group' to a prefix that it may use."
            )
        if error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
            return SourceError(
                f"The 'kafka' login may not read or write {self.address}. It needs the ACL Read on "
                "a source's topic, and Write on the output."
            )
        if error.code() in (KafkaError.UNKNOWN_TOPIC_OR_PART, KafkaError._UNKNOWN_TOPIC):
            return SourceError(f"There is no topic {self.address}. Check its name, or create it.")
        if error.code() == KafkaError._AUTO_OFFSET_RESET:
            return SourceError(f"{self.address} no longer has the offset that was to be read next.")
        if error.code() in (
            KafkaError._TIMED_OUT,
            KafkaError._MSG_TIMED_OUT,
            KafkaError._TRANSPORT,
        ):
            return self.silence()
        return SourceError(
            f"{self.address} cannot be used: {error.str()}. Check the broker, and what the "
            "'kafka' login may do."
        )

    def silence(self) -> SourceError:
        self._admin.poll(0)
        return SourceError(
            f"{self.address} does not answer{self._last_error and f' ({self._last_error})'}. "
            "Check the address, that the broker is up, and the 'kafka' settings for TLS and login."
        )

    def _named(self, partitions: Iterable[int]) -> list[TopicPartition]:
        return [TopicPartition(self.address.name, number) for number in partitions]

    def _offsets(self, numbers: list[int], spec: Any, timeout: float | None) -> Offsets:
        seconds = timeout or self.timeout
        asked = self._admin.list_offsets(
            dict.fromkeys(self._named(numbers), spec),
            isolation_level=IsolationLevel.READ_COMMITTED,
            request_timeout=seconds,
        )
        found = self._answers(asked.values(), seconds)
        return {key.partition: each.offset for key, each in zip(asked, found, strict=True)}

    def _answers(self, futures: Iterable[Future[Any]], seconds: float) -> list[Any]:
        deadline = time.monotonic() + seconds
        try:
            answers = [future.result(max(0, deadline - time.monotonic())) for future in futures]
        except TimeoutError:
            raise self.silence() from None
        except KafkaException as error:
            raise self.failure(error.args[0]) from None
        self._admin.poll(0)
        self._last_error = ""
        return answers

    def _note(self, error: KafkaError) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            # What follows is the attempt's timing, which would make every message a new one.
            self._last_error = error.str().partition(" (after ")[0]


def topic_of(project: HasSettings, source: Source) -> Topic:
    assert source.settings.topic
    return Topic(source.settings.topic, source.settings.kafka, project.root)
