"""The page on which an operator sees each day's state, and asks Airflow to act on it."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from urllib.parse import quote
from zoneinfo import ZoneInfo

from logpond.api.project import Project
from logpond.base.days import local_day, parse_day
from logpond.base.errors import InputError, LogpondError, suggest
from logpond.monitoring.freshness import freshness_of_sources
from logpond.pipeline.waits import open_days
from logpond.report.days.attention import concerns
from logpond.report.days.calendars import Calendars, load_calendars
from logpond.report.days.details import load_details
from logpond.report.days.rejects import reject_samples
from logpond.report.markup import own_script, render, render_part
from logpond.report.masking import mask

log = logging.getLogger(__name__)

_DAGS = {
    "rebuild": "logpond_daily",
    "compare": "logpond_compare",
    "rollback": "logpond_rollback",
    "withdraw": "logpond_withdraw",
}
_SCRIPTS = (
    "page_parts.js",
    "dag_runs.js",
    "days_navigation.js",
    "days_comparison.js",
    "days_runs.js",
    "days_actions.js",
)


@dataclass(frozen=True)
class Operator:
    name: str
    # Keys of `dag_ids`.
    may: Collection[str]
    # Where Airflow is on its host.
    airflow_path: str


def dag_ids(project: Project) -> dict[str, str]:
    """The DAG that carries out each action."""
    prefix = project.settings.airflow.dag_prefix
    return {action: f"{prefix}{name}" for action, name in _DAGS.items()}


def render_days(
    project: Project,
    operator: Operator,
    *,
    dataset: str | None = None,
    day: str | None = None,
    month: str | None = None,
) -> str:
    now, settings = datetime.now(UTC), project.settings
    dt, today = parse_day(day) if day else None, local_day(now, settings.zone)
    month = _parse_month(month) if month else dt and dt[:7]
    unsettled = open_days(project, now)
    calendars = load_calendars(project, month, today, unsettled)
    dataset = _chosen_dataset(calendars, dataset, dt) if dt and calendars.datasets else None
    wait = next((each for each in unsettled if (each.dataset, each.dt) == (dataset, dt)), None)
    of_day = (
        calendars
        if not dt or dt[:7] == month
        else load_calendars(project, dt[:7], today, unsettled)
    )
    return render(
        "days.html",
        ["\n".join(map(own_script, _SCRIPTS))],
        connect="'self'",
        project=project,
        operator=operator,
        dags=dag_ids(project),
        today=today,
        sources=sorted(freshness_of_sources(project), key=lambda each: each.state != "silent"),
        calendars=calendars,
        concerns=concerns(unsettled),
        dataset=dataset,
        dt=dt,
        marks=of_day.marks.get((dataset, dt), []) if dataset and dt else [],
        details=load_details(project, dataset, dt) if dataset and dt else None,
        wait=wait,
        mask=mask,
        moment=partial(_moment, settings.zone),
        run_link=partial(_run_link, operator.airflow_path),
    )


def render_rejects(project: Project, dataset: str, day: str) -> str:
    """Asked for apart, so that an engine that is down or slow holds up nothing else."""
    try:
        groups, problem = reject_samples(project, dataset, parse_day(day)), None
    except (LogpondError, OSError) as error:
        log.warning("The rejects of %s could not be read: %s", day, error)
        groups, problem = [], mask(str(error))
    return render_part("days_rejects.html", groups=groups, problem=problem)


def _parse_month(text: str) -> str:
    try:
        return date.fromisoformat(f"{text}-01").isoformat()[:7]
    except ValueError:
        raise InputError(f"'{text}' is not a month. Write it as YYYY-MM.") from None


def _chosen_dataset(calendars: Calendars, name: str | None, dt: str) -> str:
    known = calendars.datasets
    if not name:
        return next((each for each in known if (each, dt) in calendars.marks), known[0])
    if name not in known:
        raise InputError(f"No dataset '{name}' has days. {suggest(name, known)}")
    return name


def _moment(zone: ZoneInfo, when: datetime | str | float) -> str:
    if isinstance(when, str):
        when = datetime.fromisoformat(when)
    local = (
        when.astimezone(zone) if isinstance(when, datetime) else datetime.fromtimestamp(when, zone)
    )
    return f"{local.day} {local:%b %Y, %H:%M}"


def _run_link(airflow_path: str, run: dict[str, str]) -> str:
    dag_id, run_id = (quote(run[name], safe="") for name in ("dag_id", "run_id"))
    return f"{airflow_path}/dags/{dag_id}/runs/{run_id}"
