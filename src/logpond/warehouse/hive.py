"""Apache Hive 4."""

import logging
from functools import cached_property
from typing import Any

from logpond.base.errors import SettingsError
from logpond.catalog.builds import Build
from logpond.warehouse.cluster import ClusterEngine
from logpond.warehouse.hiveserver import Product, StatementError, plain_password
from logpond.warehouse.metastore import DdlSyntax

log = logging.getLogger(__name__)

# How many days' Parquet files one task may have open, each with its buffers.
OPEN_FILES = 31

HIVE = Product(
    "Apache Hive",
    oldest=(4, 0),
    way_out="cannot read the 64-bit timestamps in Logpond's Parquet. Use Hive 4, or run Spark "
    "Thrift Server on the same metastore and set `engine: spark`.",
)


class HiveEngine(ClusterEngine):
    name = "hive"
    dialect = DdlSyntax("hive", HIVE, timestamp="timestamp", name_column=0)

    def session_values(self) -> dict[str, str]:
        """Secured servers let a client set only certain names. All of these are among them."""
        values = {
            # Logged text may hold ${...}, which Hive would fill in even between quotes.
            "hive.variable.substitute": "false",
            "hive.resultset.use.unique.column.names": "false",
        }
        if self.settings.queue:
            values["tez.queue.name"] = self.settings.queue
        return values | self.settings.session

    def dbt_variables(self, build: Build) -> dict[str, Any]:
        days = len({day.dt for day in build.days})
        most_partitions = str(max(days, 1000))
        values = {
            # Left alone, Hive writes INT96 timestamps, shifted by its own time zone.
            "hive.parquet.write.int64.timestamp": "true",
            "hive.parquet.timestamp.time.unit": "micros",
            "hive.exec.dynamic.partition.mode": "nonstrict",
            "hive.exec.max.dynamic.partitions": most_partitions,
            "hive.exec.max.dynamic.partitions.pernode": most_partitions,
            # Left alone, it sorts by partition before writing, so that one task writes a whole
            # day. That suits only a build of many days, which are then small ones.
            "hive.optimize.sort.dynamic.partition.threshold": "1" if days > OPEN_FILES else "-1",
            # Each branch of a union would get a subfolder, and a partition holds only files.
            "hive.tez.union.flatten.subdirectories": "true",
        }
        return {"session": values | self._time_limit | self.session_values()}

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

    @cached_property
    def _time_limit(self) -> dict[str, str]:
        """dbt-hive has no limit of its own, and a secured server may not let a client set one."""
        limit = {"hive.query.timeout.seconds": f"{self.settings.query_timeout.total_seconds():.0f}"}
        try:
            self._in_session(lambda metastore: metastore.session.set(limit))
        except StatementError as error:
            log.warning("hive.query_timeout does not hold for dbt's models. %s", error)
            return {}
        return limit
