"""`logpond stream`, between a real Flume agent, a real Kafka and a real build."""

import os
import shlex
import signal
import subprocess
import sys
from collections import Counter
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from random import Random
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from xxhash import xxh3_128_hexdigest

import services
from logpond.catalog.rules import Rule
from logpond.demo import interests, traffic, world
from logpond.interests.tree import to_json, train
from logpond.interests.versions import save_tree
from logpond.knowledge.rule_base import save_rules
from logpond.landing.land import land_source
from logpond.pipeline.status import day_statuses, stream_statuses
from logpond.warehouse.sync import hold_warehouse
from services.java import java_command
from tests.services.needs import need_module
from tests.services.topics import (
    Broker,
    address,
    eventually,
    landed_subscribers,
    streaming,
    topic_project,
)
from tests.support import flow_line, flow_lines, logpond, make_project, rows

# They share one broker, which a test kills.
pytestmark = pytest.mark.xdist_group("kafka")

DAY = "2024-03-01"
KAFKA_ONLY = {
    "logpond.channels": "for-kafka",
    "logpond.sinks": "kafka",
    "logpond.sources.tail.channels": "for-kafka",
}


@pytest.fixture(scope="module")
def broker():
    with closing(Broker()) as started:
        yield started


def quick(output, **more):
    return {"output": address(output), "land_every": "1s", "session_timeout": "6s"} | more


def subscriber_of(line):
    return line.split("\t")[1]


@contextmanager
def paused(stream, project):
    # Not while it holds a lock: the others would then wait for the lease to run out.
    with hold_warehouse(project), project.catalog.write():
        stream.process.send_signal(signal.SIGSTOP)
    yield
    stream.process.send_signal(signal.SIGCONT)


def flume_env(folder, topic):
    return {
        "FLUME_LOG_FILES": str(folder / "access.log"),
        "FLUME_STATE_DIR": str(folder / "flume"),
        "FLUME_TOPIC": topic,
    }


def gateway_day(folder, people):
    """A day of the demo's traffic, in the order in which a build thins it."""
    midnight = datetime.fromisoformat(DAY).replace(tzinfo=ZoneInfo("Asia/Shanghai"))
    traffic.write_gateway_logs(folder, Random(1), people, [midnight])
    lines = [line for file in folder.rglob("Flume*") for line in file.read_text().splitlines()]
    return sorted(lines, key=lambda line: (line.split("\t")[0], xxh3_128_hexdigest(line.encode())))


def plant_tree(project):
    """A tree that asks about the user, the device and the hour, and has a sensitive class."""
    random = Random(2)
    examples = pl.DataFrame(
        {
            "age": [random.uniform(15, 70) for _ in range(2000)],
            "device_brand": random.choices(["apple", "huawei", "xiaomi"], k=2000),
            "event_hour": random.choices(range(24), k=2000),
        }
    ).with_columns(
        category=pl.when(pl.col("age") < 30)
        .then(pl.lit("games"))
        .when(pl.col("device_brand") == "apple")
        .then(pl.lit("health"))
        .when(pl.col("event_hour") < 12)
        .then(pl.lit("news"))
        .otherwise(pl.lit("video"))
    )
    save_tree(project.catalog, to_json(train(examples, "category")), DAY, DAY, spread_missing=False)


def test_a_log_goes_through_flume_to_live_events_that_equal_the_published_day(broker, tmp_path):
    topic, output = broker.topic(3), broker.topic()
    people = world.make_subscribers(Random(1))
    lines = gateway_day(tmp_path / "made", people)
    project = make_project(
        tmp_path,
        timezone="Asia/Shanghai",
        sources={
            "gw": {"format": "operator_http", "path": address(topic), "kafka": {"wrapper": "flume"}}
        },
        reference=interests.write_references(tmp_path, Random(3), people),
        interests={"sensitive": ["health", "shopping"], "thin_within": "5m"},
        stream=quick(output),
    )
    save_rules(project.catalog, world.rules()[::2])
    plant_tree(project)
    avro = KAFKA_ONLY | {"logpond.sinks.kafka.useFlumeEventFormat": "true"}
    env = flume_env(tmp_path, topic) | {"FLUME_KEY": r"^(?:[^\t]*\t){6}([^\t]*)"}

    def append(some, total):
        with (tmp_path / "access.log").open("a") as log:
            log.writelines(f"{line}\n" for line in some)
        stream.wait_until(lambda: sum(d["rows_landed"] for d in day_statuses(project)) == total)

    with services.flume_agent(properties=avro, env=env, instance="stream"):
        broker.send(topic, [b"\x00\xfe\xff not Avro"])
        # The second process must thin as if it had seen what the first one did.
        for some, total in ((lines[:3000], 3000), (lines[3000:], len(lines))):
            with streaming(project) as stream:
                append(some, total)
                stream.stop()
    logpond(tmp_path, "run", "--date", DAY)

    events = broker.events(output)
    assert len({event["event_id"] for event in events}) == len(events)
    assert all(event["key"] == event["subscriber"] for event in events)
    visits, volume = Counter(), Counter()
    for event in events:
        group = event["subscriber"], event["category"], event["basis"]
        visits[group] += 1
        volume[group] += event["total_bytes"]
    published = (
        "select subscriber, category, basis, visits, total_bytes from marts.subscriber_interest"
    )
    assert {(*group, visits[group], volume[group]) for group in visits} == set(
        rows(project, published)
    )

    labels = ["url", "site", "topic", "author", "label_source"]
    enriched = rows(project, f"select distinct {', '.join(labels)} from marts.http_enriched")
    live = {tuple(event[name] for name in labels) for event in events}
    assert live <= set(enriched)
    assert any(site for _, site, *_ in live)

    # Each step had work to do, or the comparison would prove little.
    steps = "thinned, opted_out, sensitive_visits, labelled_visits, unlabelled_visits"
    assert all(rows(project, f"select {steps} from marts.behaviour_steps")[0])
    assert {e["category"] for e in events if e["basis"] == "predicted"} == {
        "games",
        "news",
        "video",
    }
    assert rows(project, "select count(*) from marts.http_enriched") == [(len(lines),)]
    [(reason,)] = rows(project, "select reason from landed.rejects")
    assert "not a Flume Avro event" in reason


def test_a_kill_a_pause_and_a_broker_restart_land_every_record_once(broker, tmp_path):
    topic, output = broker.topic(4), broker.topic()
    project = topic_project(tmp_path, topic, stream=quick(output, land_every="2s"))
    sent = []

    def send():
        lines = flow_lines(DAY, 2000, first=len(sent))
        broker.send(topic, lines, subscriber_of)
        sent.extend(map(subscriber_of, lines))

    def is_done():
        [status] = stream_statuses(project)
        return status["landing_lag"] == status["live_lag"] == 0

    with streaming(project) as killed, streaming(project) as survivor:
        eventually(lambda: "(s) 2, 3." in killed.said + survivor.said)
        send()
        survivor.wait_until(is_done)
        assert stream_statuses(project)[0]["consumers"] == 2
        for _ in range(3):
            send()
        killed.process.kill()
        send()
        services.kill("kafka")
        services.start("kafka")
        send()
        survivor.wait_until(is_done)

        # It stops with lines in hand. Another reader lands them, and more, before it wakes.
        send()
        eventually(lambda: stream_statuses(project)[0]["live_lag"] == 0)
        with paused(survivor, project):
            send()
            logpond(tmp_path, "land")
        send()
        survivor.wait_until(is_done)
        survivor.stop()

    assert landed_subscribers(project) == sent
    assert day_statuses(project)[0]["records_read"] == len(sent)
    events = broker.events(output)
    assert (
        sorted(subscriber for _, subscriber in {(e["event_id"], e["key"]) for e in events}) == sent
    )


def test_changes_are_picked_up_while_it_runs(broker, tmp_path):
    topic, actions, output = broker.topic(), broker.topic(), broker.topic()
    (tmp_path / "opt_out.csv").write_text("subscriber\n7\n")
    project = make_project(
        tmp_path,
        sources={
            "gw": {"format": "operator_flow", "path": address(topic)},
            "app": {"format": "user_action", "path": address(actions), "land": False},
        },
        reference={"opt_out": "opt_out.csv"},
        stream=quick(output, land_every="1h"),
    )
    action = '{"actionTime":"2024-03-02 09:10:19","param":{"action":"read","userId":"%d"}}'

    def publishes(count, *phones):
        broker.send(topic, [flow_line(phone=phone) for phone in phones])
        stream.wait_until(lambda: len(broker.events(output)) == count)

    with streaming(project) as stream:
        broker.send(actions, [action % 7, action % 8])
        publishes(1)
        publishes(2, "1")
        save_rules(project.catalog, [Rule("a.cn", "news")])
        stream.wait_for("Loaded the rules")
        publishes(3, "2")

        (tmp_path / "opt_out.csv").unlink()
        stream.wait_for("Messages wait in Kafka")
        publishes(3, "3", "4")
        (tmp_path / "opt_out.csv").write_text("subscriber\n3\n")
        publishes(4)

        broker.delete(topic)
        broker.topic(name=topic)
        publishes(10, *"abcdef")
        assert "deleted and made again" in stream.said
        assert landed_subscribers(project) == list("1234")
        stream.stop()

    assert [(e["kind"], e["key"], e.get("category")) for e in broker.events(output)[:4]] == [
        ("action", "8", None),
        ("visit", "1", None),
        ("visit", "2", "news"),
        ("visit", "4", "news"),
    ]
    assert landed_subscribers(project) == list("1234abcdef")
    assert rows(project, "select count(*) from landed.user_action") == [(0,)]


def test_until_idle_publishes_what_a_batch_has_landed_meanwhile(broker, tmp_path):
    topic, output = broker.topic(2), broker.topic()
    project = topic_project(tmp_path, topic, stream=quick(output))
    broker.send(topic, flow_lines(DAY, 3))
    logpond(tmp_path, "stream", "--until-idle", 0)
    broker.send(topic, flow_lines(DAY, 3, first=3))
    assert land_source(project, "gw").total("rows_landed") == 3
    logpond(tmp_path, "stream", "--until-idle", 0)
    assert sorted(event["key"] for event in broker.events(output)) == landed_subscribers(project)
    assert len(landed_subscribers(project)) == 6

    topic_project(tmp_path, "misspelt", {"kafka": {"timeout": "1s"}})
    assert "There is no topic" in logpond(tmp_path, "stream", "--until-idle", 0, status=1).stderr


def test_supervisor_restarts_the_consumers_and_flume(broker, tmp_path_factory):
    need_module("supervisor")
    # A socket's path must be short.
    folder, topic = tmp_path_factory.mktemp("s"), broker.topic(2)
    project = topic_project(folder, topic, stream={"land_every": "1s", "session_timeout": "6s"})
    overrides = "".join(f"{key} = {value}\n" for key, value in KAFKA_ONLY.items())
    (folder / "agent.properties").write_text(services.FLUME_CONFIG.read_text() + overrides)
    # The Flume here is Maven's jars, without the script that starts them.
    java = shlex.join(java_command("flume", "org.apache.flume.node.Application"))
    (folder / "bin").mkdir()
    (folder / "bin" / "flume-ng").write_text(f'#!/bin/sh\nshift 3\nexec {java} "$@"\n')
    (folder / "bin" / "flume-ng").chmod(0o755)
    scripts = Path(sys.executable).parent
    env = os.environ | flume_env(folder, topic)
    env |= {"LOGPOND_PROJECT": str(folder), "FLUME_HOME": str(folder)}
    env |= {"FLUME_CONFIG": str(folder / "agent.properties"), "PATH": f"{scripts}:{env['PATH']}"}
    configuration = ["--configuration", services.FLUME_CONFIG.with_name("supervisord.conf")]

    def lands(count):
        with (folder / "access.log").open("a") as log:
            log.write(flow_line(phone=str(count)) + "\n")
        eventually(lambda: project.has_catalog and str(count) in landed_subscribers(project))

    supervisor = subprocess.Popen([scripts / "supervisord", "-n", *configuration], env=env)
    try:
        lands(1)
        kill = [scripts / "supervisorctl", *configuration, "signal", "KILL", "all"]
        subprocess.run(kill, env=env, check=True)
        lands(2)
    finally:
        supervisor.terminate()
        supervisor.wait(90)
    history = (folder / "supervisord.log").read_text()
    assert [history.count(f"spawned: '{name}'") for name in ("stream-0", "flume")] == [2, 2]
