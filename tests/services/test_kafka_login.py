"""SASL, TLS and ACLs, against a broker of the test's own that demands them all."""

import shutil
import subprocess

import pytest
import trustme
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from logpond.landing.land import land_source
from logpond.pipeline.status import stream_statuses
from services.java import java_command
from tests.services.needs import free_port, need_module, need_program
from tests.services.topics import eventually, streaming
from tests.support import command, flow_line, logpond, make_project, rows

LOGIN = {"tls": True, "ca_file": "ca.pem", "sasl": "plain", "user": "me", "password": "hunter2"}
# Users who may do only what a test allows them.
LIMITED = ("batch", "groupless", "onlooker", "late", "documented")

BROKER = """
process.roles=broker,controller
node.id=1
log.dirs={folder}/topics
listeners=SASL_SSL://127.0.0.1:{port},INNER://127.0.0.1:{inner},CONTROLLER://127.0.0.1:{controller}
listener.security.protocol.map=SASL_SSL:SASL_SSL,INNER:PLAINTEXT,CONTROLLER:PLAINTEXT
inter.broker.listener.name=INNER
controller.listener.names=CONTROLLER
controller.quorum.voters=1@127.0.0.1:{controller}
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
ssl.keystore.type=PEM
ssl.keystore.location={folder}/broker.pem
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config=\
org.apache.kafka.common.security.plain.PlainLoginModule required user_me="hunter2" {others};
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS;User:me
"""


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """The broker's folder and address, and a client that may do anything. `logs` has one line."""
    need_program("java")
    kafka = need_module("confluent_kafka")
    folder = tmp_path_factory.mktemp("guarded")
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    own = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    # Kafka reads a key only as PKCS #8.
    key = load_pem_private_key(own.private_key_pem.bytes(), None)
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (folder / "broker.pem").write_bytes(pem + own.cert_chain_pems[0].bytes())
    ports = {name: free_port() for name in ("port", "inner", "controller")}
    others = " ".join(f'user_{name}="hunter2"' for name in LIMITED)
    settings = folder / "broker.properties"
    settings.write_text(BROKER.format(folder=folder, others=others, **ports))
    formatting = ("format", "--cluster-id", "Z3VhcmRlZC10ZXN0LWthZg", "--config", settings)
    subprocess.run(java_command("kafka", "kafka.tools.StorageTool", *formatting), check=True)
    with subprocess.Popen(java_command("kafka", "kafka.Kafka", settings), cwd=folder) as broker:
        try:
            inner = {"bootstrap.servers": f"127.0.0.1:{ports['inner']}", "log_level": 0}
            producer = kafka.Producer(inner)
            producer.produce("logs", flow_line())
            eventually(lambda: broker.poll() is not None or not producer.flush(1))
            admin = need_module("confluent_kafka.admin").AdminClient(inner)
            yield folder, f"kafka://127.0.0.1:{ports['port']}", admin
        finally:
            broker.kill()


def guarded_project(guarded, login):
    folder, server, _ = guarded
    source = {"format": "operator_flow", "path": f"{server}/logs", "kafka": login}
    return make_project(
        folder, sources={"gw": source}, stream={"output": f"{server}/out", "kafka": login}
    )


def test_the_right_login_reads_and_publishes(guarded):
    project = guarded_project(guarded, LOGIN)
    done = logpond(project.root, "stream", "--until-idle", 0)
    assert rows(project, "select count(*) from landed.http") == [(1,)]
    assert "hunter2" not in done.stderr


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [({"password": "hunter3"}, "Authentication failed"), ({"ca_file": None}, "certificate")],
)
def test_a_wrong_login_or_an_unknown_certificate_is_named(guarded, mistake, cause):
    project = guarded_project(guarded, LOGIN | mistake | {"timeout": "3s"})
    [problem] = land_source(project, "gw").problems
    assert cause in problem
    assert "hunter" not in problem


def allow(guarded, user, operation, kind, name, pattern="LITERAL"):
    api, admin = need_module("confluent_kafka.admin"), guarded[2]
    rule = (kind, name, pattern, f"User:{user}", "*", operation, "ALLOW")
    for done in admin.create_acls([api.AclBinding(*rule)]).values():
        done.result()
    eventually(lambda: admin.describe_acls(api.AclBindingFilter(*rule)).result())


def limited_project(guarded, folder, user, output=None):
    shutil.copy(guarded[0] / "ca.pem", folder)
    login = LOGIN | {"user": user, "timeout": "3s"}
    source = {"format": "operator_flow", "path": f"{guarded[1]}/logs", "kafka": login}
    stream = {"output": f"{guarded[1]}/{output}", "kafka": login} if output else {}
    return make_project(folder, sources={"gw": source}, stream=stream)


def until_idle(project):
    arguments = command(project.root, "stream", "--until-idle", 0)
    return subprocess.run(arguments, capture_output=True, text=True, timeout=60)


def test_landing_in_batch_needs_no_right_to_a_group(guarded, tmp_path):
    allow(guarded, "batch", "READ", "TOPIC", "logs")
    report = land_source(limited_project(guarded, tmp_path, "batch"), "gw")
    assert (report.problems, report.total("rows_landed")) == ([], 1)


@pytest.mark.parametrize(
    ("user", "topic", "group", "cause"),
    [
        ("groupless", "READ", "another.", "may not use the consumer group 'logpond."),
        ("onlooker", "DESCRIBE", "logpond.", "may not read"),
    ],
)
def test_a_refusal_is_named_and_ends_a_run_until_idle(guarded, tmp_path, user, topic, group, cause):
    allow(guarded, user, topic, "TOPIC", "logs")
    allow(guarded, user, "READ", "GROUP", group, "PREFIXED")
    done = until_idle(limited_project(guarded, tmp_path, user))
    assert done.returncode == 1
    assert cause in done.stderr


def test_stream_says_that_it_may_not_join_and_goes_on_once_it_may(guarded, tmp_path):
    allow(guarded, "late", "READ", "TOPIC", "logs")
    allow(guarded, "late", "DESCRIBE", "GROUP", "logpond.", "PREFIXED")
    project = limited_project(guarded, tmp_path, "late")
    with streaming(project) as stream:
        stream.wait_for("may not use the consumer group")
        allow(guarded, "late", "READ", "GROUP", "logpond.", "PREFIXED")
        stream.wait_for("reading partition(s) 0")
        stream.stop()


def test_the_acls_in_the_manual_are_enough(guarded, tmp_path):
    events = need_module("confluent_kafka.admin").NewTopic("events", 1)
    guarded[2].create_topics([events])["events"].result()
    allow(guarded, "documented", "READ", "TOPIC", "logs")
    allow(guarded, "documented", "READ", "GROUP", "logpond.", "PREFIXED")
    allow(guarded, "documented", "WRITE", "TOPIC", "events")
    project = limited_project(guarded, tmp_path, "documented", output="events")
    done = until_idle(project)
    assert done.returncode == 0, done.stderr
    assert rows(project, "select count(*) from landed.http") == [(1,)]
    assert [each["live_lag"] for each in stream_statuses(project)] == [0]
