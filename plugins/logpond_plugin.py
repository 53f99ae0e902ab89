"""Logpond's Airflow plugin: two macros, the report, the review page and the template editor."""

# ruff: noqa: RUF012 (Airflow declares these lists on the class)

from airflow.plugins_manager import AirflowPlugin

from logpond.airflow.plugin import PREFIX, day_state, local_day, menu_entry, serve_pages


class LogpondPlugin(AirflowPlugin):
    name = "logpond"
    macros = [local_day, day_state]
    fastapi_apps = [{"name": "Logpond", "app": serve_pages, "url_prefix": PREFIX}]
    external_views = [
        menu_entry("Logpond report", "report"),
        menu_entry("Label URLs", "review"),
        menu_entry("Page templates", "templates"),
    ]
