"""Topics on the local Kafka, and `logpond stream` as a real process."""

import json
import signal
import subprocess
import time
from contextlib import closing, contextmanager
from uuid import uuid4

import services
from tests.services.needs import need_module, need_program
from tests.support import command, make_project, rows

SERVERS = {"bootstrap.servers": services.KAFKA_ADDRESS, "log_level": 0}


def eventually(check, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.2)
    return result


class Broker:
    """Makes topics with names of their own, and deletes them afterwards."""

    def __init__(self):
        need_program("java")
        self.kafka = need_module("confluent_kafka")
        self.admin_api = need_module("confluent_kafka.admin")
        services.start("kafka")
        self.admin = self.admin_api.AdminClient(SERVERS)
        self.made = set()

    def topic(self, partitions=1, name=None, config=()):
        name = name or f"test-{uuid4().hex[:12]}"
        topic = self.admin_api.NewTopic(name, partitions, config=dict(config))
        self.admin.create_topics([topic])[name].result()
        self.made.add(name)
        eventually(lambda: self._is_led(name, partitions))
        return name

    def delete(self, name):
        self.admin.delete_topics([name])[name].result()
        self.made.discard(name)

    def unset(self, name, setting):
        api = self.admin_api
        entry = api.ConfigEntry(setting, None, incremental_operation=api.AlterConfigOpType.DELETE)
        topic = api.ConfigResource("topic", name, incremental_configs=[entry])
        self.admin.incremental_alter_configs([topic])[topic].result()

    def expire(self, name, before):
        """What retention does: drop partition 0's messages below an offset."""
        for done in self.admin.delete_records(
            [self.kafka.TopicPartition(name, 0, before)]
        ).values():
            done.result()

    def producer(self, **settings):
        return self.kafka.Producer(SERVERS | {"enable.idempotence": True} | settings)

    def send(self, name, values, key=lambda value: None, **message):
        producer = self.producer()
        for value in values:
            producer.produce(name, value, key(value), **message)
        assert producer.flush(60) == 0

    def events(self, name):
        """Everything on a topic of one partition, each with its message's `key`."""
        settings = SERVERS | {"group.id": "tests", "enable.auto.commit": False}
        with closing(self.kafka.Consumer(settings | {"fetch.wait.max.ms": 20})) as consumer:
            start = self.kafka.TopicPartition(name, 0, 0)
            _, count = consumer.get_watermark_offsets(start, timeout=30)
            consumer.assign([start])
            found = consumer.consume(count, 60) if count else []
        return [json.loads(m.value()) | {"key": m.key() and m.key().decode()} for m in found]

    def first_offset(self, name):
        """That of the oldest message in partition 0, which compaction may have moved on."""
        with closing(self.kafka.Consumer(SERVERS | {"group.id": "tests"})) as consumer:
            consumer.assign([self.kafka.TopicPartition(name, 0, 0)])
            return consumer.poll(60).offset()

    def close(self):
        for name in list(self.made):
            self.delete(name)

    def _is_led(self, name, partitions):
        asked = {
            self.kafka.TopicPartition(name, n): self.admin_api.OffsetSpec.latest()
            for n in range(partitions)
        }
        # A client that has once seen the topic with no leader remembers that for five minutes.
        fresh = self.admin_api.AdminClient(SERVERS)
        return not any(each.exception() for each in fresh.list_offsets(asked).values())


def address(topic):
    return f"kafka://{services.KAFKA_ADDRESS}/{topic}"


def topic_project(folder, topic, source=(), **settings):
    """A project with one `operator_flow` source, `gw`, on this topic."""
    gateway = {"format": "operator_flow", "path": address(topic), **dict(source)}
    return make_project(folder, sources={"gw": gateway}, **settings)


def landed_subscribers(project):
    return sorted(each for (each,) in rows(project, "select subscriber from landed.http"))


class Stream:
    def __init__(self, process, log):
        self.process = process
        self._log = log

    @property
    def said(self):
        return self._log.read_text()

    def wait_until(self, check):
        eventually(lambda: self.process.poll() is not None or check())
        assert self.process.poll() is None, self.said

    def wait_for(self, text):
        self.wait_until(lambda: text in self.said)

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(60) == 0, self.said


@contextmanager
def streaming(project):
    log = project.root / f"stream-{uuid4().hex[:6]}.log"
    with log.open("w") as output:
        process = subprocess.Popen(command(project.root, "stream"), stderr=output)
    try:
        yield Stream(process, log)
    finally:
        process.kill()
        process.wait()
        print(log.read_text())
