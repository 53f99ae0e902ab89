"""Telling people about failures and warnings, through the Airflow notifiers in the settings."""

import json
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from html import escape
from pkgutil import resolve_name
from typing import Any, cast

from airflow.sdk import BaseNotifier, Context
from airflow.sdk.log import redact  # type: ignore[attr-defined]
from sqlalchemy import Connection

from logpond.api.project import Project
from logpond.base.days import describe
from logpond.base.errors import LogpondError, SettingsError
from logpond.base.fingerprints import fingerprint
from logpond.catalog.checks import CheckResult
from logpond.catalog.database import mark, set_mark
from logpond.config.settings import SETTINGS_FILE, Level, NotifierSettings
from logpond.pipeline.reports import BuildReport, describe_check
from logpond.report.masking import observation_mask

log = logging.getLogger(__name__)

CHECKS_QUOTED = 10
# Chat services refuse long messages.
LONGEST_TEXT = 2500
_SENT = "notices_sent"


@dataclass(frozen=True)
class Notice:
    """What a notifier's templates know as `notice`."""

    level: Level
    title: str
    text: str

    @property
    def html(self) -> str:
        return f"<pre>{escape(self.text)}</pre>"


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
    published = set(report.published)
    if results := [each for each in report.objections if (each.dataset, each.dt) in published]:
        days = describe(each.dt for each in results)
        title = f"{context['ti'].dag_id}: published with warnings: {days}"
        send(project, "warning", title, "\n".join(_quoted(results)), context)


def why_held_back(report: BuildReport) -> str:
    failed = set(report.failed)
    results = [each for each in report.objections if (each.dataset, each.dt) in failed]
    heading = [f"{describe(dt for _, dt in failed)} failed checks."] if failed else []
    return "\n".join([*heading, *_quoted(results), *report.errors])


def send(project: Project, level: Level, title: str, text: str, context: Context) -> None:
    """A notifier that breaks is logged. It stops neither the others nor the task."""
    wanted = [each for each in project.settings.airflow.notifiers if level in each.when]
    if not wanted:
        return
    text = observation_mask(project)(str(redact(text)))
    notice = Notice(level, title, text[:LONGEST_TEXT])
    for settings in wanted:
        key = fingerprint(settings.use, settings.arguments, title, text)
        if _was_sent(project, key):
            log.info("%s has had this notice already.", settings.use)
            continue
        try:
            # The notice is a variable and never part of a template, so logged text cannot run.
            _notifier(project, settings)(cast(Context, {**context, "notice": notice}))
        except Exception:
            log.exception("%s could not send the notice '%s'.", settings.use, title)
        else:
            _note_sent(project, key)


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


def _quoted(results: Sequence[CheckResult]) -> list[str]:
    ordered = sorted(results, key=lambda each: each.outcome != "failed")
    lines = [describe_check(each) for each in ordered[:CHECKS_QUOTED]]
    if rest := len(ordered) - len(lines):
        lines.append(f"There are {rest:,} more in `logpond status`.")
    return lines


def _was_sent(project: Project, key: str) -> bool:
    """A broken source fails every few minutes. A catalog that is down must still be reported."""
    with suppress(LogpondError), project.catalog.read() as db:
        return key in _recently_sent(project, db)
    return False


def _note_sent(project: Project, key: str) -> None:
    with suppress(LogpondError), project.catalog.write() as db:
        set_mark(db, _SENT, json.dumps(_recently_sent(project, db) | {key: time.time()}))


def _recently_sent(project: Project, db: Connection) -> dict[str, float]:
    since = time.time() - project.settings.airflow.repeat_notices_after.total_seconds()
    return {key: at for key, at in json.loads(mark(db, _SENT) or "{}").items() if at > since}
