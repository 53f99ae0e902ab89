"""Time one `logpond stream` on the local Kafka: how fast it lands, and how soon it publishes.

Usage: python benchmarks/stream.py [--events N] [--rate N] [--seconds N] [--wrapper flume]

Both figures are for 49-field gateway lines, with rules, context and a tree, and with landing and
live events both on. The delay runs from handing a line to the producer until this process has read
its event from the output topic. The broker and this process share the consumer's cores.
"""

import argparse
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np
import polars as pl
import psutil
import yaml
from confluent_kafka import Consumer, Message, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from fastavro import schemaless_writer

from logpond.api.project import Project
from logpond.catalog.rules import Rule
from logpond.demo import interests, traffic, world
from logpond.interests.tree import SQL_SIZED, to_json, train
from logpond.interests.versions import save_tree
from logpond.knowledge.rule_base import save_rules
from logpond.landing.kafka.avro import FLUME_EVENT

sys.path.insert(0, str(Path(__file__).parents[1]))
import services

KAFKA = {"bootstrap.servers": services.KAFKA_ADDRESS, "log_level": 0}
PARTITIONS = 4
SUBSCRIBERS = 200_000
MORE_RULES = 10_000
STEP_SECONDS = 0.02
DAY = "2024-03-01"


class Traffic:
    """The demo's lines, spread over many subscribers, so that thinning leaves most of them."""

    def __init__(self, folder: Path, wrapper: str) -> None:
        self.people = world.make_subscribers(Random(1))
        midnight = datetime.fromisoformat(DAY).replace(tzinfo=UTC)
        traffic.write_gateway_logs(folder, Random(2), self.people, [midnight])
        lines = [line for f in folder.rglob("Flume*") for line in f.read_bytes().splitlines()]
        self._tails = [line.split(b"\t", 7)[7] for line in lines]
        self._random = np.random.default_rng(3)
        self._wrapper = wrapper

    def send(self, producer: Producer, topic: str, count: int) -> None:
        now = b"%.6f" % time.time()
        tails = self._random.integers(len(self._tails), size=count).tolist()
        for tail, number in zip(tails, self._random.integers(SUBSCRIBERS, size=count), strict=True):
            phone = b"137%08d" % number
            line = b"%b\t%b\t%b\t%b\t0\t0\t%b\t%b" % (now, now, now, now, phone, self._tails[tail])
            if self._wrapper == "flume":
                schemaless_writer(event := BytesIO(), FLUME_EVENT, {"headers": {}, "body": line})
                line = event.getvalue()
            producer.produce(topic, line, phone)


@contextmanager
def topics() -> Iterator[list[str]]:
    admin, names = AdminClient(KAFKA), [f"benchmark-{uuid4().hex[:8]}" for _ in range(2)]
    for made in admin.create_topics([NewTopic(name, PARTITIONS) for name in names]).values():
        made.result()
    try:
        yield names
    finally:
        for deleted in admin.delete_topics(names).values():
            deleted.result()


def make_project(folder: Path, made: Traffic, topic: str, output: str, wrapper: str) -> Project:
    address = f"kafka://{services.KAFKA_ADDRESS}/"
    source = {"format": "operator_http", "path": address + topic, "kafka": {"wrapper": wrapper}}
    settings = {
        "sources": {"gateway": source},
        "reference": interests.write_references(folder, Random(4), made.people),
        "stream": {"output": address + output},
    }
    (folder / "logpond.yml").write_text(yaml.safe_dump(settings))
    project = Project(folder)
    others = (Rule(f"site{n}.example.net/a/*", "news") for n in range(MORE_RULES))
    save_rules(project.catalog, [*world.rules(), *others])
    random = np.random.default_rng(5)
    hours, ages = random.integers(24, size=50_000), random.integers(15, 70, 50_000)
    examples = pl.DataFrame({"event_hour": hours, "age": ages, "category": (hours + ages // 8) % 9})
    tree = train(examples.cast({"category": pl.String}), "category", SQL_SIZED)
    save_tree(project.catalog, to_json(tree), DAY, DAY, spread_missing=False)
    return project


def stream_command(project: Project) -> list[str]:
    return [sys.executable, "-m", "logpond", "-C", str(project.root), "stream"]


def require_landed(project: Project, events: int) -> None:
    with project.engine.query("select count(*) from landed.http") as result:
        [(landed,)] = result.rows
    if landed != events:
        raise SystemExit(f"{landed:,} rows landed, of {events:,} events")


def child_cpu() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def throughput(project: Project, made: Traffic, topic: str, events: int) -> None:
    producer = Producer(KAFKA | {"enable.idempotence": True})
    for sent in range(0, events, 10_000):
        made.send(producer, topic, min(10_000, events - sent))
        producer.flush()
    wall, cpu = time.perf_counter(), child_cpu()
    subprocess.run([*stream_command(project), "--until-idle", "0"], check=True)
    wall, cpu = time.perf_counter() - wall, child_cpu() - cpu
    require_landed(project, events)
    print(
        f"landed {events:,} events in {wall:.1f} s ({cpu:.1f} s of CPU), start-up included: "
        f"{events / wall:,.0f} a second"
    )


def delay(project: Project, made: Traffic, names: list[str], rate: int, seconds: int) -> None:
    topic, output = names
    producer = Producer(KAFKA | {"enable.idempotence": True, "linger.ms": 20})
    arrivals: list[tuple[float, list[bytes]]] = []

    def receive(patience: float) -> int:
        if values := list(map(Message.value, reader.consume(100_000, patience))):
            arrivals.append((time.time(), values))
        return len(values)

    cpu = child_cpu()
    with (
        closing(Consumer(KAFKA | {"group.id": "benchmark", "fetch.wait.max.ms": 50})) as reader,
        subprocess.Popen(stream_command(project)) as consumer,
    ):
        try:
            reader.assign([TopicPartition(output, n, 0) for n in range(PARTITIONS)])
            made.send(producer, topic, sent := 100)
            while not receive(1) and consumer.poll() is None:
                pass
            began = time.time()
            while (elapsed := time.time() - began) < seconds:
                made.send(producer, topic, due := 100 + round(elapsed * rate) - sent)
                sent += due
                producer.poll(0)
                receive(STEP_SECONDS)
            producer.flush()
            while time.time() - arrivals[-1][0] < 10:
                receive(STEP_SECONDS)
        finally:
            consumer.send_signal(signal.SIGTERM)
    require_landed(project, sent)
    moment = (
        pl.col("event").cast(pl.String).str.json_path_match("$.event_time").str.to_datetime("%+")
    )
    delays = (
        pl.DataFrame(arrivals, ["arrived", "event"], orient="row")
        .explode("event")
        .select("arrived", sent=moment.dt.epoch("us") / 1e6)
        .filter(pl.col("sent") >= began)
        .select(pl.col("arrived") - pl.col("sent"))
    )
    median, p99, worst = np.percentile(delays.to_series().to_numpy(), [50, 99, 100])
    print(
        f"at {sent / seconds:,.0f} events a second for {seconds} s, {len(delays):,} published: "
        f"median {median:.2f} s, 99th percentile {p99:.2f} s, worst {worst:.2f} s "
        f"({child_cpu() - cpu:.1f} s of CPU)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=3_000_000, help="for the landing rate")
    parser.add_argument("--rate", type=int, default=10_000, help="events a second, for the delay")
    parser.add_argument("--seconds", type=int, default=130, help="long enough for two landings")
    parser.add_argument("--wrapper", choices=("none", "flume"), default="none")
    given = parser.parse_args()
    services.start("kafka")
    for size in ("events", "seconds"):
        if not getattr(given, size):
            continue
        with TemporaryDirectory() as folder, topics() as names:
            made = Traffic(Path(folder, "demo"), given.wrapper)
            project = make_project(Path(folder), made, *names, given.wrapper)
            if size == "events":
                throughput(project, made, names[0], given.events)
            else:
                delay(project, made, names, given.rate, given.seconds)


if __name__ == "__main__":
    main()
