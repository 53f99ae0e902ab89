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
    # The import path of an Airflow notifier's class.
    use: str = Field(pattern=r"^\w+(\.\w+)+$")
    # They may hold a token.
    arguments: dict[str, Any] = Field(default_factory=dict, alias="with", repr=False)
    when: Levels = ("failure", "warning")


class NotifySettings(Section):
    """A place that Apprise sends notices to."""

    url: SecretStr
    when: Levels = ("failure", "warning")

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
    catch_up_every: Duration = Field(timedelta(minutes=5), ge=timedelta(seconds=10))
    retries: int = Field(2, ge=0)
    retry_delay: Duration = timedelta(minutes=2)
    task_timeout: Duration = timedelta(hours=6)
    notifiers: tuple[NotifierSettings, ...] = ()
    repeat_notices_after: Duration = timedelta(hours=6)
    # What Prometheus sends to the plugin's route as its bearer token.
    metrics_token: SecretStr | None = Field(None, min_length=16, exclude=True)


class ExportSettings(Section):
    """A database that published marts are sent to."""

    url: SecretStr | None = None
    # An Airflow connection's id, in place of `url`.
    connection: str | None = None
    tables: tuple[str, ...] = ()
    rules: bool = False
    prefix: str = Field("", pattern=r"^([a-z][a-z0-9_]{0,23})?$")
    since: date | None = None
    timeout: Duration = Field(timedelta(minutes=5), ge=timedelta(seconds=1))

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
    group: str | None = None


class Ranking(Section):
    by: Literal["total_bytes", "up_bytes", "down_bytes", "requests"] = "total_bytes"
    head_share: float = Field(0.8, gt=0, le=1)
    head_limit: int = Field(100_000, ge=1)


class Reference(Section):
    contacts: str | None = None
    users: str | None = None
    devices: str | None = None
    cells: str | None = None
    opt_out: str | None = None
    encoding: str = "utf-8-sig"


class DbtSettings(Section):
    executable: str | None = None
    threads: int = Field(2, ge=1)


class Settings(Section):
    timezone: TimeZone = "UTC"
    engine: Literal["duckdb", "hive", "spark"] = "duckdb"
    hive: HiveSettings = HiveSettings()
    catalog: SecretStr | None = None
    warehouse: str = "warehouse"
    memory_limit: ByteSize = Field(ByteSize(2 * 1024**3), ge=128 * 1024**2)

    settle: Duration = timedelta(minutes=90)
    wait_for_required: Duration = timedelta(hours=6)
    keep_replaced: Duration = timedelta(hours=24)
    days_per_build: int = Field(400, ge=1)
    rows_per_build: int = Field(50_000_000, ge=1)
    landing_batch_size: ByteSize = Field(ByteSize(2 * 1024**3), ge=1)

    retention: dict[str, Annotated[Duration, Field(ge=timedelta(days=1))]] = Field(
        default_factory=dict
    )
    privacy: PrivacySettings = PrivacySettings()

    # A derived mart's name, and false to switch it off.
    derived: dict[Name, bool] = Field(default_factory=dict)
    ranking: Ranking = Ranking()
    site: SiteSettings = SiteSettings()
    sources: dict[Name, SourceSettings] = Field(default_factory=dict)
    formats: dict[Name, Format] = Field(default_factory=dict)
    datasets: dict[Name, Dataset] = Field(default_factory=dict)
    search_forms: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    country: str | None = None
    reference: Reference = Reference()
    exports: dict[Name, ExportSettings] = Field(default_factory=dict)
    crawl: CrawlSettings = CrawlSettings()
    recognise: RecogniseSettings = RecogniseSettings()
    interests: InterestSettings = InterestSettings()
    stream: StreamSettings = StreamSettings()
    airflow: AirflowSettings = AirflowSettings()
    dbt: DbtSettings = DbtSettings()
    # Fingerprints leave it out: it holds secrets, and changes no day.
    notify: tuple[NotifySettings, ...] = Field((), exclude=True)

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
