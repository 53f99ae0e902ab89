"""A project as its settings describe it, with each source worked out."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Protocol
from zoneinfo import ZoneInfo

from logpond.base.errors import SettingsError, suggest
from logpond.config.datasets import Dataset
from logpond.config.formats import HTTP_PARTS, Format, builtin_formats
from logpond.config.log_format.compiler import compiled
from logpond.config.settings import SETTINGS_FILE, Settings
from logpond.config.sources import SourceSettings
from logpond.config.subscriber_ids import Pseudonyms, SubscriberIds


@dataclass(frozen=True)
class Source:
    """A source's settings, with its format, dataset and time zones worked out."""

    name: str
    settings: SourceSettings
    format: Format
    dataset: Dataset
    log_zone: ZoneInfo
    warehouse_zone: ZoneInfo
    numbering: SubscriberIds = field(default_factory=SubscriberIds)
    # The .mmdb file in which landing finds countries, where it hashes the addresses.
    geoip: Path | None = None

    @property
    def is_retired(self) -> bool:
        until = self.settings.until
        return until is not None and until < datetime.now(self.warehouse_zone).date()

    @property
    def is_site(self) -> bool:
        usual = "site" if self.settings.log_format else self.format.role
        return self.format.dataset == "http" and (self.settings.role or usual) == "site"

    @property
    def pseudonyms(self) -> Pseudonyms:
        return self.numbering.pseudonyms


class HasSettings(Protocol):
    """What `logpond.yml` says. Nothing here connects to anything."""

    root: Path
    settings: Settings
    datasets: dict[str, Dataset]
    sources: dict[str, Source]
    numbering: SubscriberIds

    @property
    def state_dir(self) -> Path:
        return self.root / ".logpond"

    @property
    def pseudonyms(self) -> Pseudonyms:
        return self.numbering.pseudonyms

    def source(self, name: str) -> Source:
        if name not in self.sources:
            raise SettingsError(f"There is no source '{name}'. {suggest(name, self.sources)}")
        return self.sources[name]


def resolve_source(project: HasSettings, name: str) -> Source:
    settings = project.settings.sources[name]
    origin = f"{project.root / SETTINGS_FILE}: sources.{name}"
    if settings.log_format:
        declared = settings.adapt(compiled(settings.log_format), origin)
    else:
        formats = builtin_formats() | project.settings.formats
        _require(origin, "format", settings.format, set(formats))
        declared = settings.adapt(formats[settings.format], origin)
    _require(origin, "dataset", declared.dataset, set(project.datasets))
    dataset = project.datasets[declared.dataset]
    _check_fit(origin, declared, dataset)
    if project.settings.privacy.hash_key:
        _check_hashable(origin, dataset)
    if declared.kind == "log4j" and not settings.logger:
        raise SettingsError(
            f"{origin}: '{settings.format}' needs 'logger', the name of the logger whose "
            "messages count, such as com.example.SearchLog."
        )
    log_zone = ZoneInfo(settings.timezone or declared.timezone or project.settings.timezone)
    if settings.role == "site" and declared.dataset != "http":
        raise SettingsError(
            f"{origin}: 'role: site' is for web requests, and this format feeds the dataset "
            f"'{declared.dataset}'. Remove the key."
        )
    source = Source(
        name, settings, declared, dataset, log_zone, project.settings.zone, project.numbering
    )
    if source.is_site and project.settings.privacy.hash_key and project.settings.site.geoip:
        return replace(source, geoip=project.root / project.settings.site.geoip)
    return source


def _check_fit(origin: str, declared: Format, dataset: Dataset) -> None:
    parts = HTTP_PARTS if declared.dataset == "http" else ()
    for name in declared.supplied:
        _require(origin, "column", name, {*dataset.field_names, *parts})
    for name in declared.optional:
        _require(origin, "optional column", name, set(declared.supplied))
    if "event_time" not in declared.supplied and declared.dated_by == "line":
        raise SettingsError(
            f"{origin}: the format does not say which field is 'event_time'. "
            "If its lines have no time, give it `dated_by: folder`."
        )
    for column in dataset.columns:
        if column.required and column.name not in declared.supplied:
            raise SettingsError(
                f"{origin}: the format does not say which field is '{column.name}'."
            )


def _check_hashable(origin: str, dataset: Dataset) -> None:
    for column in dataset.columns:
        if column.identity and column.type != "string":
            raise SettingsError(
                f"{origin}: 'privacy.hash_key' replaces '{column.name}' by a hash, which is text. "
                "Make that column a string, or mark it `identifies: nobody`."
            )


def _require(origin: str, kind: str, name: str, known: set[str]) -> None:
    if name not in known:
        raise SettingsError(f"{origin}: unknown {kind} '{name}'. {suggest(name, known)}")
