"""Spark Thrift Server, from the `pyspark` wheel."""

import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from services.engine_ports import engine_port
from services.errors import ServiceError
from services.hdfs import HDFS_URL
from services.hiveserver2 import runs_statements
from services.java import JVM_OPTIONS, classpath
from services.layout import CONF, HOST, data_folder, folder
from services.process import Launch
from services.service import Service

VERSION = "4.3.0"


def spark_home() -> Path:
    """Fetch Spark into a folder of its own.

    In the environment, Great Expectations would import it on every run.
    """
    target = folder() / f"pyspark-{VERSION}"
    if not target.exists():
        with TemporaryDirectory(dir=folder()) as partial:
            fetched = Path(partial) / "packages"
            pip = (sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile")
            done = subprocess.run(
                (*pip, "--target", str(fetched), f"pyspark=={VERSION}"),
                capture_output=True,
                text=True,
            )
            if done.returncode:
                raise ServiceError(f"pip could not fetch pyspark {VERSION}:\n{done.stderr[-2000:]}")
            fetched.rename(target)
    return target / "pyspark"


def _launches(port: int) -> dict[str, Launch]:
    home, data = spark_home(), data_folder("spark")
    # spark-submit replaces itself with the JVM, so the recorded pid is the server's.
    command = (
        *("bash", str(home / "bin" / "spark-submit")),
        *("--properties-file", str(CONF / "spark-defaults.conf")),
        *("--driver-java-options", shlex.join(JVM_OPTIONS)),
        *("--driver-class-path", classpath("spark")),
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
    fetch=lambda: (spark_home(), classpath("spark")),
    launches=_launches,
    answers=runs_statements,
    needs=("hdfs",),
    movable=True,
)
