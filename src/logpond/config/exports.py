"""A database that published marts are sent to."""

from datetime import date, timedelta
from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from logpond.config.section import Duration, Section


class ExportSettings(Section):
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
