"""Spark Thrift Server."""

from typing import Any

from logpond.warehouse.cluster import ClusterEngine
from logpond.warehouse.hiveserver import Product, plain_password
from logpond.warehouse.metastore import DdlSyntax

SPARK = Product(
    "Spark SQL",
    oldest=(3, 4),
    way_out="has no timestamp without a time zone, and would shift those in Logpond's Parquet. "
    "Run the Thrift Server of Spark 3.4 or later; it can use the same metastore.",
)


class SparkEngine(ClusterEngine):
    name = "spark"
    dialect = DdlSyntax("spark", SPARK, timestamp="timestamp_ntz", name_column=1)
    # dbt-spark opens its sessions with PyHive too.
    dbt_setup = "from logpond.warehouse.pyhive_connection import install; install()"

    def session_values(self) -> dict[str, str]:
        values = {
            # A model that casts to plain `timestamp` then moves no clock, and meets no summer time.
            "spark.sql.session.timeZone": "UTC",
            # Logged text may hold ${...}, which Spark would fill in even between quotes.
            "spark.sql.variable.substitute": "false",
        }
        if self.settings.queue:
            # The server took its YARN queue when it started. Its pools share that out.
            values["spark.sql.thriftserver.scheduler.pool"] = self.settings.queue
        return values | self.settings.session

    def dbt_output(self) -> dict[str, Any]:
        settings = self.settings
        output: dict[str, Any] = {
            "type": "spark",
            "method": "thrift",
            "user": settings.user,
            "auth": settings.auth,
            "use_ssl": settings.tls,
            "server_side_parameters": {
                f"set:hiveconf:{name}": value for name, value in self.session_values().items()
            },
            "query_timeout": int(settings.query_timeout.total_seconds()),
            # The server holds each poll until the query ends, or for five seconds.
            "poll_interval": 0,
        }
        if settings.auth == "LDAP":
            output["password"] = plain_password(settings)
        if settings.auth == "KERBEROS":
            output["kerberos_service_name"] = settings.kerberos_service
        return output
