"""Real HDFS, Hive, Spark, Kafka and Flume on this computer, for tests and demos."""

from services.errors import ServiceError
from services.flume import FLUME_CONFIG, FlumeAgent, flume_agent
from services.hdfs import HDFS_URL, WEBHDFS_URL
from services.kafka import KAFKA_ADDRESS
from services.layout import HOST, log_file
from services.lifecycle import fetch, is_up, kill, port_of, start, stop

__all__ = [
    "FLUME_CONFIG",
    "HDFS_URL",
    "HOST",
    "KAFKA_ADDRESS",
    "WEBHDFS_URL",
    "FlumeAgent",
    "ServiceError",
    "fetch",
    "flume_agent",
    "is_up",
    "kill",
    "log_file",
    "port_of",
    "start",
    "stop",
]
