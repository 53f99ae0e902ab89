"""SASL and TLS, against a broker of the test's own that demands both."""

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
from services.java import java_command
from tests.services.needs import free_port, need_module, need_program
from tests.services.topics import eventually
from tests.support import flow_line, logpond, make_project, rows

LOGIN = {"tls": True, "ca_file": "ca.pem", "sasl": "plain", "user": "me", "password": "hunter2"}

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
org.apache.kafka.common.security.plain.PlainLoginModule required user_me="hunter2";
"""


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """The broker's folder, and the address of its topic `logs`, which holds one line."""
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
    settings = folder / "broker.properties"
    settings.write_text(BROKER.format(folder=folder, **ports))
    formatting = ("format", "--cluster-id", "Z3VhcmRlZC10ZXN0LWthZg", "--config", settings)
    subprocess.run(java_command("kafka", "kafka.tools.StorageTool", *formatting), check=True)
    with subprocess.Popen(java_command("kafka", "kafka.Kafka", settings), cwd=folder) as broker:
        try:
            inner = {"bootstrap.servers": f"127.0.0.1:{ports['inner']}", "log_level": 0}
            producer = kafka.Producer(inner)
            producer.produce("logs", flow_line())
            eventually(lambda: broker.poll() is not None or not producer.flush(1))
            yield folder, f"kafka://127.0.0.1:{ports['port']}"
        finally:
            broker.kill()


def guarded_project(guarded, login):
    folder, server = guarded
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
