"""Logpond's Airflow plugin."""

from airflow.plugins_manager import AirflowPlugin

from logpond.airflow.macros import day_state, local_day


class LogpondPlugin(AirflowPlugin):
    name = "logpond"
    macros = [local_day, day_state]  # noqa: RUF012 (Airflow declares it on the class)
