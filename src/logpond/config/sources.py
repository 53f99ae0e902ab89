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
    format: str = ""
    """The name of a built-in format or of one under `formats`. `logpond detect PATH` finds it. Give
    either this or `log_format`."""
    # Fingerprints have it in the format's place.
    log_format: str | None = Field(None, exclude=True, max_length=10_000)
    """nginx's `log_format` or Apache's `LogFormat` setting, pasted in place of `format`. Inside it,
    `${name}` is nginx's variable and is not read from the environment."""
    path: str = Field(min_length=1, repr=False)
    """A file, a folder (read recursively), a glob, or an address that starts with `s3://`, `gs://`,
    `abfs://`, `ftp://`, `ftps://`, `sftp://`, `hdfs://`, `webhdfs://`, `swebhdfs://` or
    `kafka://`."""
    # It changes what is built and not what lands, so fingerprints leave it out.
    role: Role | None = Field(None, exclude=True)
    """`site` feeds the marts of visitors and pages, and `network` does not. The default is the
    format's role, or `site` with `log_format`."""
    exclude: OneOrMany = ()
    """Globs for files or folders to leave out, at any depth below `path`. A glob with a `/` inside
    is also tried on the whole path. `logpond land --redo` removes rows that such files have already
    landed."""
    since: date | None = None
    """The source's first day. Folders, and objects in a bucket, whose names hold an earlier date
    are not read, and the source is not required before it. Kafka is first read from this day."""
    # Like `expect_every`, it changes no line, so fingerprints leave it out.
    until: date | None = Field(None, exclude=True)
    """The source's last day. After it the source is retired: it is not required, it is never
    reported as silent, and its folder may be gone."""
    required: bool = False
    """Whether a day with no records from this source fails, instead of being skipped or built
    without it. Each such day among the last 31, up to `until`, fails once it has ended and `settle`
    and `wait_for_required` have passed."""
    expect_every: Duration | None = Field(None, exclude=True, ge=timedelta(seconds=1))
    """How long the source may go without a new record. After that it counts as silent, and a notice
    is sent."""
    # It is left out of fingerprints.
    may_be_empty: bool = Field(False, exclude=True)
    """Set this if the source's files are removed after landing. Otherwise a source that had files
    and now has none fails, because a lost mount looks the same."""
    marker: str | None = None
    """A file whose arrival says that a day is complete, such as `%Y-%m-%d/_SUCCESS`, where strftime
    codes stand for the day. Scheduled runs and backfills wait for it, for at most
    `wait_for_required`."""
    raw_table: bool = False
    """For a folder on the cluster's own HDFS, whether to show its files, unparsed, as the table
    `raw.SOURCE`."""
    remote: RemoteSettings = RemoteSettings()
    """The login and timeouts for a `path` on a server or in a bucket."""
    kafka: KafkaSourceSettings = KafkaSourceSettings()
    """The login and message format for a `kafka://` path."""
    land: bool = True
    """With `false`, a Kafka topic only gives live events. Use that when the same lines also land
    from files, or they would count twice."""
    # These two limits do not change what a line becomes, so fingerprints leave them out.
    max_expansion: int = Field(MAX_EXPANSION, gt=0, exclude=True)
    """How many times its compressed size a file may expand to, beyond its first 100 MB. Beyond its
    first million lines, it may have a hundredth as many lines for each compressed byte."""
    max_days_per_file: int = Field(2000, gt=0, exclude=True)
    """The most days that the lines of one file may belong to."""

    encoding: str = "utf-8"
    """The files' encoding: `utf-16`, `utf-16-le`, `utf-16-be`, or any encoding that ends lines with
    a newline byte, such as `gb18030`."""
    timezone: TimeZone | None = None
    """The time zone of logged times that do not name one. The default is the format's zone, or else
    the project's."""
    region: str | None = None
    """A label that is copied to the `region` column of every row."""
    host: str | None = None
    """The host for web log lines that do not name one. The default is the source's name. It also
    decides how to read `combined` lines that start with two addresses."""
    logger: str | None = None
    """For a `log4j` format, the logger whose messages are read, such as `com.example.SearchLog`."""
    drop_params: OneOrMany = ("utm_*",)
    """Globs for the query parameters to drop from URLs, or `all`."""
    # Fingerprints have these through `delivery`, and only where they are set.
    wrapper: Wrapper | None = Field(None, exclude=True)
    """What syslog, Docker or Kubernetes (`cri`) has put around each line. It is taken off before
    the line is parsed."""
    program: str | None = Field(None, exclude=True)
    """With `wrapper: syslog`, only the lines with this tag are read, such as `nginx`."""
    stream: Literal["stdout", "stderr"] | None = Field(None, exclude=True)
    """With `wrapper: docker` or `cri`, only the lines of this output stream are read."""
    trusted_proxies: tuple[Network, ...] = Field((), exclude=True)
    """The addresses or networks of proxies whose `X-Forwarded-For` header is believed."""

    dedupe: bool | None = None
    """Whether identical lines of one day count once. It overrides the format's value."""
    delimiter: str | None = None
    """Overrides the format's `delimiter`."""
    field_count: int | None = None
    """Overrides the format's `field_count`."""
    time_formats: OneOrMany | None = None
    """Overrides the format's `time_formats`."""
    fields: dict[str, Position] = Field(default_factory=dict)
    """Overrides some of the format's `fields`, as in `{subscriber: 7}`."""
    # Fingerprints have this one through the format.
    zeek_path: OneOrMany | None = Field(None, exclude=True)
    """Overrides the format's `zeek_path`."""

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
