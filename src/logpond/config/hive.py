"""How to reach a cluster."""

import re
from datetime import timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from logpond.config.jdbc_url import settings_of
from logpond.config.remote import ENDPOINT_URL
from logpond.config.section import Duration, Section

# The settings that say where the tables are. When one changes, they are declared again.
PLACE = {"host", "port", "connection", "location", "databases", "reader_group"}
# So do these, where they are set. A gateway's path chooses the cluster.
WAY_IN = {"zookeeper", "zookeeper_namespace", "http_path"}
# A load balancer may drop a connection that has been silent for longer.
IDLE_SESSION_SECONDS = 300


def _database(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,127}", name):
        raise ValueError(f"'{name}' cannot name a database. Use a letter, then letters, digits, _.")
    return name.lower()


def _location(location: str) -> str:
    server = r"(hdfs|viewfs)://[\w.:-]*|s3a?://[\w.-]+"
    if not re.fullmatch(rf"({server})?(/[\w=-][\w.=-]*)+/?", location, re.ASCII):
        raise ValueError(
            "this is not a folder on HDFS or S3. Write /data/logpond, hdfs://cluster/data/logpond "
            "or s3://bucket/logpond, with only letters, digits and . _ - = in its names."
        )
    return re.sub("^s3:", "s3a:", location.rstrip("/"))


def _ensemble(hosts: object) -> str:
    joined = ",".join(map(str, hosts)) if isinstance(hosts, list) else str(hosts).replace(" ", "")
    if not all(re.fullmatch(r"[\w.-]+(:\d{1,5})?", each) for each in joined.split(",")):
        raise ValueError("write ZooKeeper's servers as zk1:2181,zk2:2181.")
    return joined


def _web_address(address: str) -> str:
    if not all(re.fullmatch(r"https?://[^\s@]+", each) for each in address.split(";")):
        raise ValueError("write the name node's web address, such as http://namenode:9870.")
    return address


_LOWER_CASE = BeforeValidator(lambda name: str(name).lower())
Database = Annotated[str, AfterValidator(_database)]
Auth = Annotated[
    Literal["NONE", "NOSASL", "LDAP", "KERBEROS"], BeforeValidator(lambda name: str(name).upper())
]
SessionValue = Annotated[
    str, BeforeValidator(lambda value: str(value).lower() if isinstance(value, bool) else value)
]


class Databases(Section):
    landed: Database = "landed"
    """The database of the landed tables. It must differ from `marts`, because it holds unchecked
    rows."""
    marts: Database = "marts"
    """The database of the published marts and views."""
    raw: Database = "raw"
    """The database of the tables that `raw_table` makes."""
    scratch: Database = "logpond_scratch"
    """The database of the temporary tables that builds use."""

    @model_validator(mode="after")
    def _keep_apart(self) -> Self:
        if self.landed == self.marts:
            raise ValueError("landed holds unchecked rows, so give it and marts different names.")
        return self


class S3Settings(Section):
    """What is left open, the AWS libraries look for in their usual places."""

    connection: str | None = None
    """The id of an Airflow connection of type `aws`."""
    user: str | None = None
    """The id of an access key."""
    password: SecretStr | None = None
    """The secret of that access key."""
    endpoint_url: str | None = Field(None, pattern=ENDPOINT_URL)
    """The address of an S3 server other than Amazon's."""
    region: str | None = None
    """The bucket's region."""
    profile: str | None = None
    """The AWS profile to use."""
    ca_file: str | None = None
    """The certificate of the authority to trust for TLS."""


class HiveSettings(Section):
    connection: str | None = None
    """The id of an Airflow connection. Its host, port, login, password and the extras
    `auth_mechanism` and `kerberos_service_name` replace the settings here."""
    url: SecretStr | None = Field(None, exclude=True)
    """A `jdbc:hive2://` URL, which supplies the settings that you do not set here. If there is a
    password and no other login is named, `auth` becomes `LDAP`."""
    host: str = "127.0.0.1"
    """The host of HiveServer2 or Spark Thrift Server, or of a gateway in front of it."""
    port: int = Field(10000, ge=1, le=65535)
    """That server's port."""
    zookeeper: Annotated[str, BeforeValidator(_ensemble)] | None = None
    """ZooKeeper's servers, such as `zk1:2181,zk2:2181`, in place of `host` and `port`."""
    zookeeper_namespace: str = "hiveserver2"
    """The ZooKeeper namespace in which the servers register."""
    transport: Annotated[Literal["binary", "http"], _LOWER_CASE] = "binary"
    """The Thrift transport that the server uses."""
    http_path: str = "cliservice"
    """The path for the `http` transport. Behind Knox it looks like `gateway/default/hive`."""
    auth: Auth = "NONE"
    """The kind of login, as in the server's `hive.server2.authentication`."""
    user: str | None = None
    """The user for the server and for WebHDFS. The default is the account that runs Logpond."""
    password: SecretStr | None = None
    """That user's password."""
    kerberos_service: str = "hive"
    """The first part of the server's Kerberos principal, if `server_principal` is not given."""
    server_principal: str | None = None
    """The server's whole Kerberos principal, such as `hive/_HOST@EXAMPLE.COM`."""
    keytab: str | None = None
    """A keytab from which Logpond gets and renews its own tickets. Without it, the ticket that
    `kinit` left is used."""
    principal: str | None = None
    """The principal that Logpond logs in as. The default is the first in the keytab."""
    tls: bool = False
    """Whether to connect to the server over TLS. Its certificate and name are always verified."""
    ca_file: str | None = None
    """A PEM file with the certificate authority to trust, for the server and for WebHDFS."""

    webhdfs: Annotated[str, AfterValidator(_web_address)] = "http://127.0.0.1:9870"
    """The name node's web address. Join several with `;`, and Logpond follows a failover."""
    webhdfs_connection: str | None = None
    """The id of an Airflow connection, in place of `webhdfs`."""
    location: Annotated[str, AfterValidator(_location)] = "/logpond/warehouse"
    """The warehouse's folder on HDFS, or `s3://bucket/folder`. Each project needs its own."""
    reader_group: str | None = None
    """The HDFS group that may read the warehouse. Logpond's account must be in it. The default is
    `privacy.group`."""
    s3: S3Settings = S3Settings()
    """The credentials for a `location` on S3."""
    timestamps: Annotated[Literal["auto", "int64", "int96"], _LOWER_CASE] = "auto"
    """How Parquet files store timestamps. `auto` chooses INT96 if the warehouse began on Hive 2 or
    3, which cannot read `int64`. Set `int96` when Spark or Hive 4 builds and an older Hive
    reads."""

    databases: Databases = Databases()
    """The names of the databases."""
    take_over: bool = False
    """Whether to replace tables of the same names that another Logpond project declared. Their
    files stay. Tables that Logpond did not make are never replaced."""
    queue: str | None = Field(None, pattern=r"^[\w.-]+$")
    """On Hive, the YARN queue. On Spark, whose server chose its queue when it started, the
    scheduler pool."""
    session: dict[str, SessionValue] = Field(default_factory=dict)
    """More settings for every session and model, such as `{hive.tez.container.size: 4096}`."""

    # A server holds a poll for five seconds before it answers.
    timeout: Duration = Field(timedelta(minutes=2), ge=timedelta(seconds=6))
    """How long to wait for an answer from the server or from HDFS."""
    query_timeout: Duration = Field(timedelta(hours=4), ge=timedelta(seconds=1))
    """How long one statement may run before it is cancelled."""
    retries: int = Field(3, ge=0)
    """How many times to try again when a server drops out or a gateway answers 502, 503 or 504. A
    refused login is not tried again."""
    retry_delay: Duration = timedelta(seconds=2)
    """The pause before the first retry. It doubles each time."""

    @model_validator(mode="before")
    @classmethod
    def _read_url(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not given.get("url"):
            return given
        try:
            found = settings_of(str(given["url"]))
        except ValueError as error:
            raise ValueError(f"url: {error}") from None
        merged = found | {name: value for name, value in given.items() if value is not None}
        if given.get("host") and not given.get("zookeeper"):
            merged.pop("zookeeper", None)
        if isinstance(session := merged.get("session"), dict):
            merged["session"] = found.get("session", {}) | session
        # A URL does not say that its server wants a password.
        return {"auth": "LDAP"} | merged if merged.get("password") else merged

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_on_s3(self) -> bool:
        return self.location.startswith("s3a:")

    def with_default_group(self, group: str | None) -> Self:
        return self.model_copy(update={"reader_group": self.reader_group or group})
