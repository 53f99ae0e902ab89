"""Spark Thrift Server, from the `pyspark` wheel."""

import importlib.util
import shlex
from pathlib import Path

from services.engine_ports import engine_port
from services.errors import ServiceError
from services.hdfs import HDFS_URL
from services.hiveserver2 import runs_statements
from services.java import JVM_OPTIONS
from services.layout import CONF, HOST, data_folder
from services.process import Launch
from services.service import Service


def _spark_home() -> Path:
    spec = importlib.util.find_spec("pyspark")
    if spec is None or spec.origin is None:
        raise ServiceError("Spark comes from the pyspark package. Run: pip install pyspark")
    return Path(spec.origin).parent


def _launches(port: int) -> dict[str, Launch]:
    home, data = _spark_home(), data_folder("spark")
    # spark-submit replaces itself with the JVM, so the recorded pid is the server's.
    command = (
        *("bash", str(home / "bin" / "spark-submit")),
        *("--properties-file", str(CONF / "spark-defaults.conf")),
        *("--driver-java-options", shlex.join(JVM_OPTIONS)),
        *("--conf", f"spark.hadoop.fs.defaultFS={HDFS_URL}"),
        *("--conf", f"spark.local.dir={data / 'tmp'}"),
        *("--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"),
        "spark-internal",
    )
    env = {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": HOST,
        "HIVE_SERVER2_THRIFT_BIND_HOST": HOST,
        "HIVE_SERVER2_THRIFT_PORT": str(port),
        # Spark must not find Hive's hive-site.xml, or a real cluster's.
        "HADOOP_CONF_DIR": "",
        "SPARK_CONF_DIR": str(data),
    }
    return {"spark": Launch(command, data, env)}


SPARK = Service(
    name="spark",
    processes=("spark",),
    default_port=lambda: engine_port("spark"),
    fetch=_spark_home,
    launches=_launches,
    answers=runs_statements,
    needs=("hdfs",),
    movable=True,
)
