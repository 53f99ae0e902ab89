"""The top level of `logpond.yml`."""

import os
import re
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, SecretStr, field_validator, model_validator

from logpond.base.errors import SettingsError
from logpond.config.datasets import Dataset
from logpond.config.formats import Format
from logpond.config.hive import HiveSettings
from logpond.config.interests import InterestSettings
from logpond.config.knowledge import CrawlSettings, RecogniseSettings
from logpond.config.section import (
    ONE_OR_MANY,
    ByteSize,
    Duration,
    Name,
    Section,
    TimeZone,
    read_yaml,
)
from logpond.config.site import SiteSettings
from logpond.config.sources import SourceSettings
from logpond.config.stream import StreamSettings
from logpond.config.subscriber_ids import SHORTEST_KEY

SETTINGS_FILE = "logpond.yml"
Level = Literal["failure", "warning"]
Levels = Annotated[tuple[Level, ...], ONE_OR_MANY]


class NotifierSettings(Section):
    use: str = Field(pattern=r"^\w+(\.\w+)+$")
    """The import path of an Airflow notifier's class. Its provider must be installed."""
    # They may hold a token.
    arguments: dict[str, Any] = Field(default_factory=dict, alias="with", repr=False)
    """The arguments that the class is called with. Their templates can use `notice.title` and
    `notice.text`."""
    when: Levels = ("failure", "warning")
    """Which kinds of notice it sends."""


class NotifySettings(Section):
    """A place that Apprise sends notices to."""

    url: SecretStr
    """An Apprise URL, such as `mailtos://...` or `slack://...`. An entry can be the URL alone."""
    when: Levels = ("failure", "warning")
    """Which kinds of notice are sent to it."""

    @property
    def scheme(self) -> str:
        return self.url.get_secret_value().partition("://")[0].lower()

    @model_validator(mode="before")
    @classmethod
    def _from_url_alone(cls, given: object) -> object:
        # The message about an unknown key would show it.
        if isinstance(given, dict) and any("://" in str(key) for key in given):
            raise ValueError("a URL is used as a key. Write `{url: URL, when: [failure]}`.")
        return {"url": given} if isinstance(given, str) else given

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: SecretStr) -> SecretStr:
        if not re.match(r"[A-Za-z0-9]{1,32}://", text := url.get_secret_value().strip()):
            raise ValueError("it is not an Apprise URL, such as mailtos://... or slack://...")
        return SecretStr(text)


class AirflowSettings(Section):
    dag_prefix: str = Field("", pattern=r"^[\w.-]*$")
    """Text that is put before each DAG's id."""
    catch_up_every: Duration = Field(timedelta(minutes=5), ge=timedelta(seconds=10))
    """How often the DAG `logpond_catch_up` runs."""
    retries: int = Field(2, ge=0)
    """How many times Airflow retries a task that fails."""
    retry_delay: Duration = timedelta(minutes=2)
    """How long Airflow waits before it retries a task."""
    task_timeout: Duration = timedelta(hours=6)
    """How long any one task may run."""
    notifiers: tuple[NotifierSettings, ...] = ()
    """Airflow notifiers that DAG runs send their notices to."""
    repeat_notices_after: Duration = timedelta(hours=6)
    """The same notice is not sent again within this time. This applies to `logpond run` too."""
    metrics_token: SecretStr | None = Field(None, min_length=16, exclude=True)
    """The bearer token that Prometheus must send to read the metrics from Airflow's plugin."""


class ExportSettings(Section):
    """A database that published marts are sent to."""

    url: SecretStr | None = None
    """The database, as `mysql://`, `mariadb://`, `postgresql://` or `sqlite:///file.db`. Driver
    options follow a `?`. Write an `@` in the password as `%40`."""
    connection: str | None = None
    """In place of `url`, the id of an Airflow connection of type `mysql`, `postgres` or `sqlite`.
    Of its extras, `options` and those that start with `ssl` are used."""
    tables: tuple[str, ...] = ()
    """The marts to send, which can include your own. A view cannot be sent: send its mart, and
    define the view in the target database."""
    rules: bool = False
    """Whether to also send the rules that label URLs, as the table `rule_base`."""
    prefix: str = Field("", pattern=r"^([a-z][a-z0-9_]{0,23})?$")
    """Text that is put before each table's name in the target database."""
    since: date | None = None
    """Days before this one are not sent. Those that were sent earlier are still kept up to date."""
    timeout: Duration = Field(timedelta(minutes=5), ge=timedelta(seconds=1))
    """How long to wait for a lock. On MySQL it also limits each statement, so raise it if deleting
    a day takes longer."""

    @field_validator("tables", mode="before")
    @classmethod
    def _one_or_many(cls, given: object) -> object:
        return [name.strip() for name in given.split(",")] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _says_where_and_what(self) -> Self:
        if bool(self.url) == bool(self.connection):
            raise ValueError("give either 'url' or 'connection', the id of an Airflow connection.")
        if not self.tables and not self.rules:
            raise ValueError("nothing is chosen. Add 'tables: [host_traffic]' or 'rules: true'.")
        return self


class PrivacySettings(Section):
    hash_key: SecretStr | None = Field(None, min_length=SHORTEST_KEY)
    """With this key, landing replaces subscriber ids, device ids and client addresses by keyed
    hashes. Decide before the first run: afterwards, a project whose key was added, changed or
    removed is refused."""
    group: str | None = None
    """The Unix group that may read the warehouse's files. The account that runs Logpond must be in
    it."""


class Ranking(Section):
    by: Literal["total_bytes", "up_bytes", "down_bytes", "requests"] = "total_bytes"
    """The measure that URLs and domains are ranked by."""
    head_share: float = Field(0.8, gt=0, le=1)
    """The share of a day's traffic that its top URLs, which are marked `is_head`, carry
    together."""
    head_limit: int = Field(100_000, ge=1)
    """The most URLs of one day that are marked `is_head`."""


class Reference(Section):
    contacts: str | None = None
    """A file that gives names to the phone numbers in calls, with a number and a name on each row.
    If it has other columns, it needs a header that names `phone` and `name`."""
    users: str | None = None
    """A CSV file with a `subscriber` column and any of `age`, `gender`, `occupation` and
    `education`."""
    devices: str | None = None
    """A CSV file with a `device_id` or `user_agent` column and any of `kind`, `brand` and
    `size`."""
    cells: str | None = None
    """A CSV file with the columns `cell` and `place`."""
    opt_out: str | None = None
    """The subscribers who must not be profiled, in a `subscriber` column or one on each line."""
    encoding: str = "utf-8-sig"
    """The encoding of these files. The default is UTF-8, with or without a byte order mark."""


class DbtSettings(Section):
    executable: str | None = None
    """The path of a `dbt` command in another Python environment. By default, the dbt that is
    installed with Logpond is used."""
    threads: int = Field(2, ge=1)
    """How many models dbt runs at once."""


class Settings(Section):
    timezone: TimeZone = "UTC"
    """The time zone in which days begin and end. After a change, reload every source with `logpond
    land --redo SOURCE`."""
    engine: Literal["duckdb", "hive", "spark"] = "duckdb"
    """The SQL engine. DuckDB is embedded and needs no server. Hive and Spark need a `hive`
    block."""
    hive: HiveSettings = HiveSettings()
    """How to reach the cluster, for both Hive and Spark."""
    catalog: SecretStr | None = None
    """The SQLAlchemy URL of the database in which Logpond records files, days and builds. By
    default it is a SQLite file in `.logpond/`. Workers on several machines need PostgreSQL or
    MySQL."""
    warehouse: str = "warehouse"
    """The folder that holds the data on the DuckDB engine. Its file system must support symbolic
    and hard links."""
    memory_limit: ByteSize = Field(ByteSize(2 * 1024**3), ge=128 * 1024**2)
    """How much memory DuckDB may use in a build or a query before it spills to disk."""

    settle: Duration = timedelta(minutes=90)
    """How long Airflow waits for late files after a day ends, before it builds the day. It is also
    the least time between Airflow's rebuilds of one day."""
    wait_for_required: Duration = timedelta(hours=6)
    """How much longer than `settle` Airflow waits for a required source or a marker file."""
    keep_replaced: Duration = timedelta(hours=24)
    """How long replaced files are kept, for queries that are still reading them and for `logpond
    rollback`."""
    days_per_build: int = Field(400, ge=1)
    """The most days that one dbt run builds."""
    rows_per_build: int = Field(50_000_000, ge=1)
    """The most landed rows that one dbt run reads. A day with more rows is built alone."""
    landing_batch_size: ByteSize = Field(ByteSize(2 * 1024**3), ge=1)
    """How many bytes of log files one landing task takes. A file is never split."""

    retention: dict[str, Annotated[Duration, Field(ge=timedelta(days=1))]] = Field(
        default_factory=dict
    )
    """How long a table keeps a day after the day ends, which must be one day at least. A key is a
    table or a pattern such as `landed.*`. Other tables are kept for ever."""
    privacy: PrivacySettings = PrivacySettings()
    """Hashing of personal ids, and who may read the warehouse's files."""

    derived: dict[Name, bool] = Field(default_factory=dict)
    """Set a derived mart's name to `false` to switch it off. A derived mart is one that reads other
    marts, often over several days."""
    ranking: Ranking = Ranking()
    """How URLs are ranked."""
    site: SiteSettings = SiteSettings()
    """What the website marts count as a robot, a page, a visitor and a session."""
    sources: dict[Name, SourceSettings] = Field(default_factory=dict)
    """The places that logs arrive in, each under a name that you choose."""
    formats: dict[Name, Format] = Field(default_factory=dict)
    """Your own log formats."""
    datasets: dict[Name, Dataset] = Field(default_factory=dict)
    """Your own kinds of record, and columns to add to the built-in ones."""
    search_forms: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The fields of each search form, spelled as they are logged. A field that nobody uses then has
    a row in `marts.search_criteria` too, with 0 uses."""
    country: str | None = None
    """The home country of phone numbers, as an ISO code such as `CN` or a calling code such as
    `86`. A number is then the same person with or without its country code. After setting it,
    reload older logs with `logpond land --redo SOURCE`."""
    reference: Reference = Reference()
    """Look-up files that describe subscribers, devices and cells."""
    exports: dict[Name, ExportSettings] = Field(default_factory=dict)
    """The databases that published marts are copied to, each under a name that you choose."""
    crawl: CrawlSettings = CrawlSettings()
    """How the crawler fetches pages that have no label."""
    recognise: RecogniseSettings = RecogniseSettings()
    """How fetched pages are given labels."""
    interests: InterestSettings = InterestSettings()
    """How subscribers' interests are worked out."""
    stream: StreamSettings = StreamSettings()
    """How `logpond stream` reads Kafka and publishes live events."""
    airflow: AirflowSettings = AirflowSettings()
    """The DAGs' schedules, retries and notices."""
    dbt: DbtSettings = DbtSettings()
    """How dbt is run."""
    # Fingerprints leave it out: it holds secrets, and changes no day.
    notify: tuple[NotifySettings, ...] = Field((), exclude=True)
    """Where notices of failures, warnings and silent sources are sent."""

    @field_validator("notify", mode="before")
    @classmethod
    def _one_or_many(cls, given: object) -> object:
        return [given] if isinstance(given, str | dict) else given

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


def load_settings(folder: Path) -> Settings:
    path = folder / SETTINGS_FILE
    if not path.is_file():
        raise SettingsError(
            f"There is no {SETTINGS_FILE} in {folder}. Name the project with `logpond -C DIR`, "
            "or start one with `logpond init DIR`."
        )
    return Settings.parse(_with_environment(read_yaml(path) or {}, path), path)


def _with_environment(value: Any, path: Path) -> Any:
    """Fill in `${NAME}` after parsing, so that a secret's characters are never read as YAML."""

    def lookup(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise SettingsError(f"{path} uses {match[0]}, which is not set. Export it first.")
        return os.environ[match[1]]

    if isinstance(value, dict):
        return {
            key: item if _has_own_variables(key, item) else _with_environment(item, path)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_with_environment(item, path) for item in value]
    return re.sub(r"\$\{(\w+)\}", lookup, value) if isinstance(value, str) else value


def _has_own_variables(key: object, value: object) -> bool:
    """In a `log_format`, `${name}` is nginx's, unless it is the whole value."""
    return key == "log_format" and isinstance(value, str) and not re.fullmatch(r"\$\{\w+\}", value)
