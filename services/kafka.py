"""Kafka: one node that is both broker and KRaft controller."""

import socket
import struct

from services import process
from services.java import classpath, java_command
from services.layout import CONF, HOST, data_folder, service_env
from services.process import Launch
from services.service import Service

PORT = 9092
KAFKA_ADDRESS = f"{HOST}:{PORT}"

_CLUSTER_ID = "bG9ncG9uZC1zZXJ2aWNlcw"
_SETTINGS = str(CONF / "kafka.properties")
# Metadata (key 3) version 4, correlation id 1, no client id, no topics, create none.
_METADATA_REQUEST = struct.pack(">hhihi?", 3, 4, 1, -1, 0, False)
# Size, correlation id, throttle time, number of brokers.
_METADATA_RESPONSE = struct.Struct(">iiii")


def _launch(main_class: str, *arguments: str) -> Launch:
    data = data_folder("kafka")
    env = service_env(data)
    return Launch(java_command("kafka", main_class, *arguments, options=("-Xmx1g",)), data, env)


def _launches(_port: int) -> dict[str, Launch]:
    if not (data_folder("kafka") / "topics" / "meta.properties").exists():
        arguments = ("format", "--cluster-id", _CLUSTER_ID, "--config", _SETTINGS)
        process.run("kafka", _launch("kafka.tools.StorageTool", *arguments))
    return {"kafka": _launch("kafka.Kafka", _SETTINGS)}


def _answers(port: int) -> bool:
    """Tell whether the cluster lists a broker, which it does once that broker may serve."""
    try:
        with socket.create_connection((HOST, port), timeout=10) as connection:
            connection.sendall(struct.pack(">i", len(_METADATA_REQUEST)) + _METADATA_REQUEST)
            with connection.makefile("rb") as response:
                brokers: int = _METADATA_RESPONSE.unpack(response.read(_METADATA_RESPONSE.size))[3]
    except (OSError, struct.error):
        return False
    return brokers > 0


KAFKA = Service(
    name="kafka",
    processes=("kafka",),
    default_port=lambda: PORT,
    fetch=lambda: classpath("kafka"),
    launches=_launches,
    answers=_answers,
)
