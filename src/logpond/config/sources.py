"""One place that logs arrive in."""

import codecs
from datetime import date, timedelta
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_serializer, field_validator, model_validator

from logpond.base.errors import SettingsError
from logpond.config.formats import Format, Position, Role, as_fingerprinted
from logpond.config.log_format.compiler import compiled
from logpond.config.remote import (
    BUCKET_SCHEMES,
    HDFS_SCHEMES,
    Address,
    RemoteSettings,
    parse_address,
)
from logpond.config.section import ONE_OR_MANY, PASTING, Duration, Section, TimeZone
from logpond.config.stream import KafkaSourceSettings, TopicAddress, parse_topic

OneOrMany = Annotated[tuple[str, ...], ONE_OR_MANY]
Wrapper = Literal["syslog", "docker", "cri"]
Network = IPv4Network | IPv6Network

MAX_EXPANSION = 5000
UTF_16 = ("utf-16", "utf-16-le", "utf-16-be")


def line_encoding(encoding: str) -> str:
    """What a source's lines are in once they have been read."""
    return "utf-8" if encoding in UTF_16 else encoding


class SourceSettings(Section):
    # One of these two is given: a format's name, or nginx's or Apache's own setting.
    format: str = ""
    # Fingerprints have it in the format's place.
    log_format: str | None = Field(None, exclude=True, max_length=10_000)
    path: str = Field(min_length=1, repr=False)
    # It changes what is built and not what lands, so fingerprints leave it out.
    role: Role | None = Field(None, exclude=True)
    exclude: OneOrMany = ()
    since: date | None = None
    # Its last day. Like `expect_every`, it changes no line, so fingerprints leave it out.
    until: date | None = Field(None, exclude=True)
    required: bool = False
    # How long it may go without a new record before it counts as silent.
    expect_every: Duration | None = Field(None, exclude=True, ge=timedelta(seconds=1))
    # Whether it is normal for all its files to be gone. It is left out of fingerprints.
    may_be_empty: bool = Field(False, exclude=True)
    # A file whose arrival says that a day is complete; strftime codes stand for the day.
    marker: str | None = None
    raw_table: bool = False
    remote: RemoteSettings = RemoteSettings()
    kafka: KafkaSourceSettings = KafkaSourceSettings()
    # False for a topic whose lines also land from files: it then only gives live events.
    land: bool = True
    # Limits on one file. They do not change what a line becomes, so fingerprints leave them out.
    max_expansion: int = Field(MAX_EXPANSION, gt=0, exclude=True)
    max_days_per_file: int = Field(2000, gt=0, exclude=True)

    encoding: str = "utf-8"
    timezone: TimeZone | None = None
    region: str | None = None
    host: str | None = None
    logger: str | None = None
    drop_params: OneOrMany = ("utm_*",)
    # Fingerprints have these through `delivery`, and only where they are set.
    wrapper: Wrapper | None = Field(None, exclude=True)
    # Whose lines count: a program's by its syslog tag, or one of a container's streams.
    program: str | None = Field(None, exclude=True)
    stream: Literal["stdout", "stderr"] | None = Field(None, exclude=True)
    trusted_proxies: tuple[Network, ...] = Field((), exclude=True)

    # These replace the format's own values.
    dedupe: bool | None = None
    delimiter: str | None = None
    field_count: int | None = None
    time_formats: OneOrMany | None = None
    fields: dict[str, Position] = Field(default_factory=dict)
    # Fingerprints have this one through the format.
    zeek_path: OneOrMany | None = Field(None, exclude=True)

    @property
    def address(self) -> Address | None:
        """Where the files are, if they are on a server."""
        return parse_address(self.path)

    @property
    def topic(self) -> TopicAddress | None:
        return parse_topic(self.path)

    @property
    def is_on_hdfs(self) -> bool:
        return self.address is not None and self.address.scheme in HDFS_SCHEMES

    @property
    def is_in_bucket(self) -> bool:
        return self.address is not None and self.address.scheme in BUCKET_SCHEMES

    @property
    def delivery(self) -> dict[str, Any]:
        """What is set about the way that requests reached the server, and lines the file."""
        keys = {"wrapper": self.wrapper, "program": self.program, "stream": self.stream}
        proxies = {"trusted_proxies": sorted(map(str, set(self.trusted_proxies)))}
        return {key: value for key, value in (keys | proxies).items() if value}

    def is_expected_on(self, dt: str) -> bool:
        return str(self.since or date.min) <= dt <= str(self.until or date.max)

    def marker_for(self, dt: str) -> str | None:
        return self.marker and date.fromisoformat(dt).strftime(self.marker)

    @field_validator("log_format", mode="before")
    @classmethod
    def _check_is_text(cls, setting: object) -> object:
        if isinstance(setting, dict | list):
            raise ValueError(f"YAML has not read it as text. {PASTING}")
        return setting

    @field_validator("log_format")
    @classmethod
    def _check_log_format(cls, setting: str) -> str:
        compiled(setting)
        return setting.strip()

    @model_validator(mode="after")
    def _check_format(self) -> Self:
        if self.format and self.log_format:
            raise ValueError("'format' and 'log_format' both say how to read lines. Remove one.")
        if not (self.format or self.log_format):
            raise ValueError(
                "give 'format', such as `format: combined`, or 'log_format' with nginx's or "
                "Apache's own setting. `logpond detect PATH` finds the format of a file."
            )
        if self.log_format and self.fields:
            raise ValueError("with 'log_format', the variables name the fields. Remove 'fields'.")
        return self

    @field_validator("path")
    @classmethod
    def _check_path(cls, path: str) -> str:
        parse_address(path)
        parse_topic(path)
        return path

    @field_serializer("path")
    def _without_login(self, path: str) -> str:
        """Settings are fingerprinted into the catalog, where not even a password's hash belongs."""
        return self.address.server + self.address.path if self.address else path

    @field_validator("marker")
    @classmethod
    def _check_marker(cls, marker: str) -> str:
        if "://" in marker or len({date(2024, 3, day).strftime(marker) for day in (1, 2)}) == 1:
            raise ValueError(
                "a marker is a path, with no server, that names the day, such as "
                "'%Y-%m-%d/_SUCCESS'."
            )
        return marker

    @model_validator(mode="after")
    def _check_server(self) -> Self:
        named_elsewhere = self.remote.connection or (self.is_on_hdfs and self.remote.webhdfs_url)
        if self.address and not (self.address.host or named_elsewhere):
            raise ValueError("'path' names no host. Add one, or set 'remote: {connection: ID}'.")
        scheme, given = self.address and self.address.scheme, self.remote.model_fields_set
        if scheme != "s3" and (extra := given & {"endpoint_url", "region", "profile"}):
            raise ValueError(f"'remote.{min(extra)}' is for an s3:// path. Remove it.")
        if scheme != "s3" and self.is_in_bucket and (extra := given - {"retries"}):
            raise ValueError(
                f"{scheme}:// takes its settings from fsspec, not 'remote.{min(extra)}'. Remove it."
            )
        return self

    @model_validator(mode="after")
    def _check_days(self) -> Self:
        if self.since and self.until and self.until < self.since:
            raise ValueError(f"'until' is {self.until}, before 'since'. Swap them.")
        return self

    @model_validator(mode="after")
    def _check_raw_table(self) -> Self:
        if self.raw_table and self.encoding in UTF_16:
            raise ValueError("Hive cannot split UTF-16 into lines. Take 'raw_table' out.")
        return self

    @model_validator(mode="after")
    def _check_topic(self) -> Self:
        given = self.model_fields_set
        if not self.topic and ("kafka" in given or not self.land):
            raise ValueError("'kafka' and 'land: false' are for a kafka:// path. Remove them.")
        for_files = {"exclude", "marker", "may_be_empty", "raw_table", "remote"}
        if self.topic and (extra := given & {*for_files, "max_expansion", "max_days_per_file"}):
            raise ValueError(f"'{min(extra)}' is for files, and this is a Kafka topic. Remove it.")
        if self.required and not self.land:
            raise ValueError("a source with 'land: false' cannot be 'required'. Remove one.")
        if self.expect_every and not self.land:
            raise ValueError("a source with 'land: false' cannot have 'expect_every'. Remove one.")
        return self

    @model_validator(mode="after")
    def _check_wrapper(self) -> Self:
        if self.program and self.wrapper != "syslog":
            raise ValueError("'program' is for 'wrapper: syslog'. Add that, or remove it.")
        if self.stream and self.wrapper not in ("docker", "cri"):
            raise ValueError("'stream' is for 'wrapper: docker' or 'cri'. Add one, or remove it.")
        if self.wrapper == "docker" and not self.encoding.startswith("utf-"):
            raise ValueError("Docker stores all text as UTF-8. Remove 'encoding'.")
        return self

    @field_validator("wrapper", "stream", "role", mode="before")
    @classmethod
    def _in_lower_case(cls, name: object) -> object:
        return name.strip().lower() if isinstance(name, str) else name

    @field_validator("trusted_proxies", mode="before")
    @classmethod
    def _as_networks(cls, given: object) -> list[Network]:
        listed = given if isinstance(given, list | tuple) else [given]
        networks = []
        for each in " ".join(map(str, listed)).replace(",", " ").split():
            try:
                networks.append(ip_network(each, strict=False))
            except ValueError:
                raise ValueError(
                    f"'{each}' is not an address or a network. Write 10.0.0.5 or 10.0.0.0/8, "
                    "and an IPv6 one in quotes."
                ) from None
        return networks

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str) -> str:
        try:
            newline = b"\n".decode(name, "replace")
        except LookupError:
            raise ValueError(f"'{name}' is not an encoding. Try utf-8 or gb18030.") from None
        if newline != "\n" and codecs.lookup(name).name not in UTF_16:
            raise ValueError(
                f"{name} does not end lines with a newline byte. Convert the files to UTF-8."
            )
        return codecs.lookup(name).name

    def fingerprinted(self, adapted: Format) -> dict[str, Any]:
        """A `log_format` counts as written, so that a better regex for it is no change."""
        if self.log_format:
            return {"log_format": self.log_format, "time_formats": self.time_formats}
        return as_fingerprinted(self.format, adapted)

    def adapt(self, declared: Format, origin: str) -> Format:
        """`declared`, with this source's overrides."""
        overrides = self.model_dump(
            include={"dedupe", "delimiter", "field_count", "time_formats"}, exclude_none=True
        )
        if self.zeek_path:
            overrides["zeek_path"] = self.zeek_path
        if self.time_formats:
            overrides["any_date_order"] = False
        fields = {"fields": declared.fields | self.fields}
        adapted = Format.parse(declared.model_dump() | overrides | fields, origin)
        if self.trusted_proxies and "forwarded_for" not in adapted.supplied:
            raise SettingsError(
                f"{origin}: 'trusted_proxies' needs the X-Forwarded-For header, which lines of "
                "this format do not have. Have the server log it, or remove the key."
            )
        if self.topic and adapted.needs_header and not self.kafka.header:
            raise SettingsError(
                f"{origin}: '{self.format}' finds its columns in a header row, which a topic does "
                "not have. Give that row as 'kafka: {header: ...}'."
            )
        return adapted
