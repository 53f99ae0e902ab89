"""The pipeline's steps as Airflow tasks. They pass each other ids; the catalog holds the rest.

Steps are imported inside the tasks, so that parsing a DAG stays quick.
"""

import logging
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import TriggerRule, get_current_context, task, task_group
from airflow.sdk.exceptions import AirflowFailException

from logpond.airflow import assets, notices
from logpond.airflow.requests import Request, request_of
from logpond.api.project import Project
from logpond.base.days import describe
from logpond.base.errors import LogpondError, SettingsError
from logpond.catalog.days import DayKey

log = logging.getLogger(__name__)


def dag_settings(project: Project, name: str) -> dict[str, Any]:
    """What all of Logpond's DAGs have in common."""
    settings = project.settings.airflow
    notices.check_notifiers(project)
    return {
        "dag_id": f"{settings.dag_prefix}{name}",
        # No event is older than this, so any day can be backfilled.
        "start_date": datetime(1990, 1, 1, tzinfo=project.settings.zone),
        "catchup": False,
        "tags": ["logpond"],
        "default_args": {
            "owner": "logpond",
            "retries": settings.retries,
            "retry_delay": settings.retry_delay,
            "execution_timeout": settings.task_timeout,
            "on_failure_callback": notices.notify_failure,
        },
    }


def _request(project: Project) -> Request:
    context = get_current_context()
    try:
        return request_of(context["dag_run"], context["params"], project.settings.zone)
    except SettingsError as error:
        raise AirflowFailException(str(error)) from None


# The wait ends by itself, however long `settle` and `wait_for_required` are.
@task.sensor(mode="reschedule", poke_interval=300, timeout=timedelta(days=3650).total_seconds())
def wait_until_ready() -> bool:
    """Wait until the day has ended and settled, and its required sources have delivered."""
    from logpond.pipeline import run, selection

    project, now = Project.from_environment(), datetime.now(UTC)
    request = _request(project)
    if not request.waits:
        return True
    if now < (settled := selection.settled_at(project, request.days[-1])):
        log.info("Late files may arrive until %s.", settled)
        return False
    if missing := {each.name for each, _ in selection.awaited_sources(project, request.days, now)}:
        log.info("Looking for %s.", ", ".join(sorted(missing)))
        run.land(project, sorted(missing))
    return not selection.awaited_sources(project, request.days, now)


@task
def plan_landing() -> list[list[int]]:
    """Find the new files, and cut a large delivery into batches for several workers."""
    from logpond.landing.land import share_landing

    project = Project.from_environment()
    return [list(batch) for name in project.sources for batch in share_landing(project, name)]


@task
def land_batch(batch: list[int]) -> None:
    """Parse one batch of a large delivery."""
    from logpond.landing import land as landing

    landing.land_batch(Project.from_environment(), *batch)


@task(trigger_rule=TriggerRule.ALL_DONE, map_index_template="{{ task.op_kwargs['source'] }}")
def land(source: str) -> None:
    """Land whatever is still new in one source, and commit it."""
    from logpond.landing.land import land_source
    from logpond.landing.reports import log_landing

    report = land_source(Project.from_environment(), source)
    log_landing(report)
    if report.problems:
        raise LogpondError("\n".join(report.problems))


@task(trigger_rule=TriggerRule.ALL_DONE)
def add_partitions() -> None:
    """Show the landed days to the engine. It runs even if a source failed."""
    from logpond.warehouse import sync

    sync.add_partitions(Project.from_environment())


@task(task_id="plan_builds")
def plan_requested_builds() -> list[int]:
    """Pin the days that this run is for. A day with no logs is skipped."""
    from logpond.pipeline.selection import named_days, settled_at

    project = Project.from_environment()
    request = _request(project)
    if request.waits and datetime.now(UTC) < settled_at(project, request.days[-1]):
        raise AirflowFailException("The day has not settled yet. Clear wait_until_ready.")
    log.info("This run is for %s.", describe(request.days))
    keys = named_days(project, request.days, unless_current=request.unless_current)
    return start_builds(project, keys, request.accept)


@task(task_id="plan_builds")
def plan_ready_builds() -> list[int]:
    """Pin the stale days that are ready, and have not been built within `settle`."""
    from logpond.pipeline.selection import ready_days

    project = Project.from_environment()
    return start_builds(project, ready_days(project, datetime.now(UTC)))


def start_builds(project: Project, keys: set[DayKey], accept: str | None = None) -> list[int]:
    if not keys:
        log.info("There is nothing to build.")
        return []
    from logpond.pipeline.pinning import batches, start_build

    return [start_build(project, batch, accept) for batch in batches(project, keys)]


@task(max_active_tis_per_dagrun=2)
def dbt_build(number: int) -> int:
    """Run and test the models on the pinned files, under names of the build's own."""
    from logpond.pipeline.pinning import attach_inputs
    from logpond.pipeline.transform import transform

    logging.getLogger("logpond.pipeline.transform").setLevel(logging.DEBUG)
    project = Project.from_environment()
    attach_inputs(project, number)
    transform(project, number)
    return number


@task
def validate(number: int) -> int:
    """Judge each day with Great Expectations. A day that fails is held back by `publish`."""
    from logpond.pipeline import gate

    for result in gate.validate(Project.from_environment(), number):
        log.info("%s %s %s %s", result.dt, result.name, result.outcome, result.observed)
    return number


@task
def publish(number: int) -> None:
    """Publish the days that passed, then fail if any did not."""
    from logpond.pipeline import publish as publishing
    from logpond.pipeline.reports import log_build

    project = Project.from_environment()
    report = publishing.publish(project, number)
    log_build(report)
    notices.notify_warnings(project, report, get_current_context())
    if not report.ok:
        raise AirflowFailException(notices.why_held_back(report))


@task_group(prefix_group_id=False)
def build(number: int) -> None:
    """One batch of days: write, audit, publish."""
    publish(validate(dbt_build(number)))  # type: ignore[arg-type]


def finish(after: Iterable[Any]) -> None:
    """Announce what is published, and end the run: as a failure, if any step before failed."""
    announced = assets.announcement(Project.from_environment())
    last = EmptyOperator(task_id="finish", trigger_rule=TriggerRule.NONE_FAILED)
    for each in after:
        each >> announced
        each >> last
    announced >> last
