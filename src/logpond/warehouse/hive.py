"""Apache Hive 4."""

from typing import Any

from logpond.errors import SettingsError
from logpond.warehouse.cluster import ClusterEngine
from logpond.warehouse.hiveserver import Product, plain_password
from logpond.warehouse.metastore import Dialect

HIVE = Product(
    "Apache Hive",
    oldest=(4, 0),
    way_out="cannot read the 64-bit timestamps in Logpond's Parquet. Use Hive 4, or run Spark "
    "Thrift Server on the same metastore and set `engine: spark`.",
)


class HiveEngine(ClusterEngine):
    dialect = Dialect("hive", HIVE, timestamp="timestamp", name_column=0)

    def session_values(self) -> dict[str, str]:
        settings = self.settings
        days = str(max(self._project.settings.days_per_build, 1000))
        values = {
            # Left alone, Hive writes INT96 timestamps, shifted by its own time zone.
            "hive.parquet.write.int64.timestamp": "true",
            "hive.parquet.timestamp.time.unit": "micros",
            "parquet.compression": "snappy",
            "hive.exec.dynamic.partition.mode": "nonstrict",
            "hive.exec.max.dynamic.partitions": days,
            "hive.exec.max.dynamic.partitions.pernode": days,
            "hive.resultset.use.unique.column.names": "false",
            "hive.query.timeout.seconds": str(int(settings.query_timeout.total_seconds())),
        }
        return (
            values
            | ({"tez.queue.name": settings.queue} if settings.queue else {})
            | settings.session
        )

    def dbt_output(self) -> dict[str, Any]:
        settings = self.settings
        if settings.auth == "NOSASL":
            raise SettingsError(
                "dbt-hive cannot log in with NOSASL. Use a HiveServer2 whose "
                "hive.server2.authentication is NONE, LDAP or KERBEROS, or `engine: spark`."
            )
        output = {"type": "hive", "use_http_transport": False, "use_ssl": settings.tls}
        if settings.auth == "KERBEROS":
            return output | {
                "auth_type": "GSSAPI",
                "kerberos_service_name": settings.kerberos_service,
                "ca_cert": settings.ca_file,
            }
        # Told NONE, dbt-hive would send the name of whoever runs it in place of the user's.
        login = {"username": settings.user, "password": plain_password(settings)}
        return output | {"auth_type": "LDAP", **login}
