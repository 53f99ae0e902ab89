"""Notices from DAG runs, to the settings' Airflow notifiers and to the URLs under `notify:`."""

import time
from copy import deepcopy
from functools import partial
from pkgutil import resolve_name
from typing import Any, cast

from airflow.sdk import BaseNotifier, Context
from airflow.sdk.log import redact  # type: ignore[attr-defined]

from logpond.api.project import Project
from logpond.base.errors import SettingsError
from logpond.config.settings import SETTINGS_FILE, Level, NotifierSettings
from logpond.monitoring import notices
from logpond.monitoring.apprise_urls import apprise_channels
from logpond.monitoring.runs import warnings_of
from logpond.monitoring.runs import why_held_back as why_held_back
from logpond.monitoring.silence import tell_of_silence
from logpond.pipeline.reports import BuildReport


def check_notifiers(project: Project) -> None:
    """Refuse a wrong notifier while the DAGs are parsed, and not on the night it is needed."""
    for settings in project.settings.airflow.notifiers:
        _notifier(project, settings)


def notify_failure(context: Context) -> None:
    """Every task's `on_failure_callback`, which Airflow calls once its retries are used up."""
    task = context["ti"]
    cause = str(context.get("exception") or "It was stopped from outside. See its log in Airflow.")
    title = f"{task.dag_id}: {task.task_id} failed"
    send(Project.from_environment(), "failure", title, cause, context)


def notify_warnings(project: Project, report: BuildReport, context: Context) -> None:
    """Tell of days that were published with a warning, or with an accepted failure."""
    if notice := warnings_of(report, context["ti"].dag_id):
        send(project, notice.level, notice.title, notice.text, context)


def notify_silence(project: Project, context: Context) -> None:
    """Call after landing. It tells of the sources that have gone quiet or returned."""
    started = getattr(context.get("dag_run"), "start_date", None)
    looked_at = started.timestamp() if started else time.time()
    tell_of_silence(project, _channels(project, context), looked_at)


def send(project: Project, level: Level, title: str, text: str, context: Context) -> None:
    """A notifier that breaks is logged. It stops neither the others nor the task."""
    notice = notices.Notice(level, title, str(redact(text)))
    notices.send(project, _channels(project, context), notice)


def _channels(project: Project, context: Context) -> list[notices.Channel]:
    def deliver(settings: NotifierSettings, notice: notices.Notice) -> None:
        # The notice is a variable and never part of a template, so logged text cannot run.
        _notifier(project, settings)(cast(Context, {**context, "notice": notice}))

    notifiers = (
        notices.Channel(each.use, notices.notifier_key(each), each.when, partial(deliver, each))
        for each in project.settings.airflow.notifiers
    )
    return [*notifiers, *apprise_channels(project)]


def _notifier(project: Project, settings: NotifierSettings) -> BaseNotifier:
    """A new one each time, since a notifier overwrites its templates as it renders them."""
    origin = f"{project.root / SETTINGS_FILE}: airflow.notifiers: {settings.use}"
    try:
        found: Any = resolve_name(settings.use)
    except (ImportError, AttributeError) as error:
        raise SettingsError(
            f"{origin} cannot be imported: {error}. Check the name, and install its provider."
        ) from None
    if not (isinstance(found, type) and issubclass(found, BaseNotifier)):
        raise SettingsError(f"{origin} is not a notifier. Name a subclass of BaseNotifier.")
    try:
        return found(**deepcopy(settings.arguments))
    except TypeError as error:
        raise SettingsError(f"{origin}: {error}. Fix the keys under 'with'.") from None
