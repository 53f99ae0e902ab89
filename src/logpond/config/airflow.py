"""The `airflow:` block."""

from datetime import timedelta
from typing import Any, Literal

from pydantic import Field

from logpond.config.section import Duration, Section

Level = Literal["failure", "warning"]


class NotifierSettings(Section):
    # The import path of an Airflow notifier's class.
    use: str = Field(pattern=r"^\w+(\.\w+)+$")
    # They may hold a token.
    arguments: dict[str, Any] = Field(default_factory=dict, alias="with", repr=False)
    when: tuple[Level, ...] = ("failure", "warning")


class AirflowSettings(Section):
    dag_prefix: str = Field("", pattern=r"^[\w.-]*$")
    catch_up_every: Duration = Field(timedelta(minutes=5), ge=timedelta(seconds=10))
    retries: int = Field(2, ge=0)
    retry_delay: Duration = timedelta(minutes=2)
    task_timeout: Duration = timedelta(hours=6)
    notifiers: tuple[NotifierSettings, ...] = ()
    repeat_notices_after: Duration = timedelta(hours=6)
