"""How to reach Kafka, and the `stream:` block."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, Self

from pydantic import Field, SecretStr, field_validator, model_validator

from logpond.config.section import Duration, Section

_SERVER = r"(?:\[[0-9A-Fa-f:.]+\]|[\w.-]+)(?::\d{1,5})?"
_ADDRESS = re.compile(rf"(?i:kafka)://({_SERVER}(?:, *{_SERVER})*)/([A-Za-z0-9._-]{{1,249}})/?")


@dataclass(frozen=True)
class TopicAddress:
    servers: str
    name: str

    def __str__(self) -> str:
        return f"kafka://{self.servers}/{self.name}"


def parse_topic(text: str) -> TopicAddress | None:
    """None unless it is a `kafka://` address."""
    if not text.lower().startswith("kafka://"):
        return None
    if "@" in text:
        raise ValueError("give Kafka's login as 'kafka: {user: ..., password: ...}'.")
    if not (match := _ADDRESS.fullmatch(text)):
        raise ValueError(
            "write the address as kafka://host:port/topic, with commas between several servers."
        )
    return TopicAddress(match[1].replace(" ", ""), match[2])


class KafkaSettings(Section):
    tls: bool = False
    """Whether to connect over TLS."""
    ca_file: str | None = None
    """The certificate of a private authority to trust."""
    cert_file: str | None = None
    """A client certificate."""
    key_file: str | None = None
    """The client certificate's private key."""
    sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None
    """The SASL mechanism. It needs `user` and `password`."""
    user: str | None = None
    """The SASL user."""
    password: SecretStr | None = None
    """The SASL password."""
    timeout: Duration = Field(timedelta(seconds=15), ge=timedelta(seconds=1))
    """How long to wait for a broker's answer."""
    # Many of them hold secrets.
    properties: dict[str, str | bool] = Field(default_factory=dict, repr=False, exclude=True)
    """Any other librdkafka settings. Those on which exactly-once landing depends cannot be
    changed."""

    @field_validator("sasl", mode="before")
    @classmethod
    def _in_upper_case(cls, given: object) -> str:
        return str(given).upper()

    @model_validator(mode="after")
    def _check_login(self) -> Self:
        if len({self.sasl is None, self.user is None, self.password is None}) > 1:
            raise ValueError("'sasl', 'user' and 'password' go together. Give all three.")
        if not self.tls and (self.ca_file or self.cert_file or self.key_file):
            raise ValueError("certificates are used only with 'tls: true'. Add it.")
        return self


class KafkaSourceSettings(KafkaSettings):
    wrapper: Literal["none", "flume"] = "none"
    """Use `flume` if each message is one of Flume's Avro events, as `useFlumeEventFormat` and the
    Kafka channel write them."""
    header: str | None = None
    """The header row, for a format that finds its columns by name, since a topic does not have
    one."""


class StreamSettings(Section):
    output: str | None = Field(None, repr=False)
    """The topic for live events, as `kafka://host:port/topic`. Without it, `logpond stream` only
    lands records."""
    kafka: KafkaSettings = KafkaSettings()
    """The login for the `output` topic."""
    group: str | None = Field(None, min_length=1)
    """The start of each source's consumer group, which continues with a dot and the source's name.
    The default is `logpond.` and the catalog's id. Two projects must not share one."""
    land_every: Duration = Field(timedelta(minutes=1), ge=timedelta(seconds=1))
    """How often the messages that have been read are landed. They land sooner once there are 128
    MiB or a million lines."""
    session_timeout: Duration = Field(
        timedelta(seconds=10), ge=timedelta(seconds=1), le=timedelta(minutes=5)
    )
    """How long a consumer that has died keeps its partitions."""

    @property
    def output_topic(self) -> TopicAddress | None:
        return parse_topic(self.output or "")

    @field_validator("output")
    @classmethod
    def _check_output(cls, output: str) -> str:
        if parse_topic(output) is None:
            raise ValueError("write the address as kafka://host:port/topic.")
        return output
