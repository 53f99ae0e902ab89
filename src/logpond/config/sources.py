"""One place that logs arrive in."""

import codecs
from datetime import date
from typing import Annotated

from pydantic import BeforeValidator, Field, field_validator

from logpond.config.formats import Format, Position
from logpond.config.remote import RemoteSettings
from logpond.config.section import Section, TimeZone

OneOrMany = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class SourceSettings(Section):
    format: str
    path: str = Field(min_length=1, repr=False)
    exclude: OneOrMany = ()
    since: date | None = None
    required: bool = False
    # A file whose arrival says that a day is complete; strftime codes stand for the day.
    marker: str | None = None
    raw_table: bool = False
    remote: RemoteSettings = RemoteSettings()

    encoding: str = "utf-8"
    timezone: TimeZone | None = None
    region: str | None = None
    host: str | None = None
    logger: str | None = None
    drop_params: OneOrMany = ("utm_*",)

    # These replace the format's own values.
    dedupe: bool | None = None
    delimiter: str | None = None
    field_count: int | None = None
    time_formats: OneOrMany | None = None
    fields: dict[str, Position] = Field(default_factory=dict)

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str) -> str:
        try:
            newline = b"\n".decode(name, "replace")
        except LookupError:
            raise ValueError(f"'{name}' is not an encoding. Try utf-8 or gb18030.") from None
        if newline != "\n":
            raise ValueError(
                f"{name} does not end lines with a newline byte. Convert the files to UTF-8."
            )
        return codecs.lookup(name).name

    def adapt(self, declared: Format, origin: str) -> Format:
        """`declared`, with this source's overrides."""
        overrides = self.model_dump(
            include={"dedupe", "delimiter", "field_count", "time_formats"}, exclude_none=True
        )
        fields = {"fields": declared.fields | self.fields}
        return Format.parse(declared.model_dump() | overrides | fields, origin)
