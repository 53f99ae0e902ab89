"""How to reach a cluster."""

import re
from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from logpond.config.section import Duration, Section

# The settings that say where the tables are. When one changes, they are declared again.
PLACE = {"host", "port", "connection", "location", "databases", "reader_group"}


def _database(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,127}", name):
        raise ValueError(f"'{name}' cannot name a database. Use a letter, then letters, digits, _.")
    return name.lower()


def _location(location: str) -> str:
    if not re.fullmatch(r"((hdfs|viewfs)://[\w.:-]*)?(/[\w=-][\w.=-]*)+/?", location, re.ASCII):
        raise ValueError(
            "this is not a folder on HDFS. Write /data/logpond or hdfs://cluster/data/logpond, "
            "with only letters, digits and . _ - = in its names."
        )
    return location.rstrip("/")


def _web_address(address: str) -> str:
    if not all(re.fullmatch(r"https?://[^\s@]+", each) for each in address.split(";")):
        raise ValueError("write the name node's web address, such as http://namenode:9870.")
    return address


Database = Annotated[str, AfterValidator(_database)]
Auth = Annotated[
    Literal["NONE", "NOSASL", "LDAP", "KERBEROS"], BeforeValidator(lambda name: str(name).upper())
]
SessionValue = Annotated[
    str, BeforeValidator(lambda value: str(value).lower() if isinstance(value, bool) else value)
]


class Databases(Section):
    landed: Database = "landed"
    marts: Database = "marts"
    raw: Database = "raw"
    scratch: Database = "logpond_scratch"

    @model_validator(mode="after")
    def _keep_apart(self) -> Self:
        if self.landed == self.marts:
            raise ValueError("landed holds unchecked rows, so give it and marts different names.")
        return self


class HiveSettings(Section):
    # An Airflow connection. What it holds replaces the six settings after it.
    connection: str | None = None
    host: str = "127.0.0.1"
    port: int = Field(10000, ge=1, le=65535)
    auth: Auth = "NONE"
    user: str | None = None
    password: SecretStr | None = None
    kerberos_service: str = "hive"
    tls: bool = False
    ca_file: str | None = None

    webhdfs: Annotated[str, AfterValidator(_web_address)] = "http://127.0.0.1:9870"
    # An Airflow connection, in place of `webhdfs`.
    webhdfs_connection: str | None = None
    location: Annotated[str, AfterValidator(_location)] = "/logpond/warehouse"
    # By default, `privacy.group`.
    reader_group: str | None = None

    databases: Databases = Databases()
    # Whether to take over tables of the same names that another Logpond project declared.
    take_over: bool = False
    queue: str | None = Field(None, pattern=r"^[\w.-]+$")
    session: dict[str, SessionValue] = Field(default_factory=dict)

    # A server holds a poll for five seconds before it answers.
    timeout: Duration = Field(timedelta(minutes=2), ge=timedelta(seconds=6))
    query_timeout: Duration = Field(timedelta(hours=4), ge=timedelta(seconds=1))
    retries: int = Field(3, ge=0)
    retry_delay: Duration = timedelta(seconds=2)

    def with_default_group(self, group: str | None) -> Self:
        return self.model_copy(update={"reader_group": self.reader_group or group})
