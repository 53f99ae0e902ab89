"""Logpond's Airflow plugin: its pages, two macros, the daily timetable, and the runs' notes."""

# ruff: noqa: RUF012 (Airflow declares these lists on the class)

from airflow.plugins_manager import AirflowPlugin

from logpond.airflow import plugin, run_notes
from logpond.airflow.plugin import PREFIX, day_state, local_day, menu_entry, serve_pages
from logpond.airflow.timetable import LocalDays


class LogpondPlugin(AirflowPlugin):
    name = "logpond"
    macros = [local_day, day_state]
    timetables = [LocalDays]
    listeners = [run_notes]
    fastapi_apps = [
        {"name": "Logpond", "app": serve_pages, "url_prefix": PREFIX},
        {
            "name": "Logpond's script",
            "app": plugin.serve_backfill_script,
            "url_prefix": plugin.SCRIPT_PREFIX,
        },
    ]
    react_apps = [plugin.backfill_script()]
    external_views = [
        menu_entry("Logpond days", "days"),
        menu_entry("Logpond report", "report"),
        menu_entry("Label URLs", "review"),
        menu_entry("Page templates", "templates"),
    ]
