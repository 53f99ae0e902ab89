"""The `airflow:` block."""

from datetime import timedelta

from pydantic import Field

from logpond.config.section import Duration, Section


class AirflowSettings(Section):
    dag_prefix: str = Field("", pattern=r"^[\w.-]*$")
    catch_up_every: Duration = Field(timedelta(minutes=5), ge=timedelta(seconds=10))
    retries: int = Field(2, ge=0)
    retry_delay: Duration = timedelta(minutes=2)
    task_timeout: Duration = timedelta(hours=6)
