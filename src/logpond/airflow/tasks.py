"""The steps of `logpond.api` as Airflow tasks."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import wraps
from importlib.util import find_spec
from inspect import signature
from typing import Any

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import TriggerRule, get_current_context, task, task_group
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from logpond.airflow import assets, lineage, notices, this_run
from logpond.airflow.run_days import FIRST, FIRST_DAY, Request, request_of
from logpond.airflow.run_notes import OPEN_DAYS
from logpond.airflow.this_run import add_to_note, no_retry_on, origin, was_cleared
from logpond.api import learning, maintenance, steps
from logpond.api.project import Project
from logpond.base.days import describe
from logpond.base.errors import InputError, LogpondError, SettingsError
from logpond.catalog.days import is_derived
from logpond.landing.reports import LandingReport
from logpond.pipeline.reports import BuildReport, describe_outcome, describe_waits, remedy
from logpond.pipeline.waits import describe_open_days, open_days

log = logging.getLogger(__name__)


def dag_settings(project: Project, name: str) -> dict[str, Any]:
    """What all of Logpond's DAGs have in common."""
    settings = project.settings.airflow
    notices.check_notifiers(project)
    return {
        "dag_id": f"{settings.dag_prefix}{name}",
        # No event is older than this, so any day can be backfilled.
        "start_date": datetime.fromisoformat(FIRST_DAY).replace(tzinfo=project.settings.zone),
        "catchup": False,
        "tags": ["logpond"],
        "default_args": {
            "owner": "logpond",
            "retries": settings.retries,
            "retry_delay": settings.retry_delay,
            "execution_timeout": settings.task_timeout,
            "on_failure_callback": [*this_run.ON_FAILURE],
        },
    }


def _task(step: Callable[..., object], **options: Any) -> Any:
    """A task with the step's name and arguments, but for the project, which it opens as it runs."""

    @wraps(step)
    def call(*args: Any, **kwargs: Any) -> object:
        return step(Project.from_environment(), *args, **kwargs)

    _, *others = signature(step).parameters.values()
    call.__signature__ = signature(step).replace(parameters=others)  # type: ignore[attr-defined]
    return task(**options)(call)


plan_landing = _task(steps.plan_landing)
land_batch = _task(steps.land_batch)
add_partitions = _task(steps.add_partitions, trigger_rule=TriggerRule.ALL_DONE)
validate = _task(steps.validate)
send_exports = _task(steps.send_exports, trigger_rule=TriggerRule.ALL_DONE)

retrain = _task(learning.retrain)
recognise = _task(learning.recognise)
report_coverage = _task(learning.report_coverage, trigger_rule=TriggerRule.NONE_FAILED)

finish_erasures = _task(maintenance.finish_erasures)
expire = _task(maintenance.expire, trigger_rule=TriggerRule.ALL_DONE)
compact = _task(maintenance.compact, trigger_rule=TriggerRule.ALL_DONE)


def _request(project: Project) -> Request:
    context = get_current_context()
    return request_of(context["dag_run"], context["params"], project.settings.zone)


def _valid_request(project: Project) -> Request | None:
    """For the tasks around `plan_builds`, which alone fails on a form that is filled in wrongly."""
    with suppress(SettingsError):
        return _request(project)
    return None


# The wait ends by itself, however long `settle` and `wait_for_required` are.
@task.sensor(mode="reschedule", poke_interval=300, timeout=timedelta(days=3650).total_seconds())
def wait_until_ready() -> bool:
    """Wait until the day has ended and settled, and its required sources have delivered."""
    project = Project.from_environment()
    if not ((request := _valid_request(project)) and request.waits):
        return True
    return steps.has_settled(project, request.days[-1]) and steps.have_arrived(
        project, request.days
    )


@task(trigger_rule=TriggerRule.ALL_DONE, map_index_template="{{ task.op_kwargs['source'] }}")
def land(source: str) -> None:
    """Land whatever is still new in one source, and commit it."""
    project = Project.from_environment()

    def report(landing: LandingReport) -> None:
        if landing.days:
            lineage.report_landing(project, project.source(source))

    steps.land(project, source, report)


@task(trigger_rule=TriggerRule.ALL_DONE)
def check_silence() -> None:
    """Send a notice for each source that has gone silent or has returned."""
    notices.notify_silence(Project.from_environment(), get_current_context())


@task(task_id="plan_builds")
@no_retry_on(SettingsError)
def plan_requested_builds() -> list[int]:
    """Pin the days that this run is for. A triggered run fails if there is nothing to build."""
    project = Project.from_environment()
    request = _request(project)
    if request.waits and not steps.has_settled(project, request.days[-1]):
        raise AirflowFailException("The day has not settled yet. Clear wait_until_ready.")
    log.info("This run is for %s.", describe(request.days))
    unless_current = request.unless_current and not was_cleared()
    named = steps.named_days(project, request.days, request.dataset, unless_current=unless_current)
    if not named.to_build and (named.sealed or not request.waits):
        raise AirflowFailException(
            f"Nothing was built. {' '.join(named.passed_over)} Browse > Logpond days shows which "
            f"days there are. Trigger the DAG again with one of them as '{FIRST}'."
        )
    for line in named.passed_over:
        log.info("%s", line)
    add_to_note(named.passed_over)
    landed = {key for key in named.to_build if not is_derived(key[0])}
    return steps.start_builds(project, landed, request.accept, origin())


@task(task_id="plan_builds")
def plan_ready_builds() -> list[int]:
    """Pin the stale days that are ready. Once cleared, it also tries the failed days again."""
    return steps.plan_ready_builds(Project.from_environment(), origin(), again=was_cleared())


@task(max_active_tis_per_dagrun=2)
def dbt_build(number: int) -> int:
    """Run and test the models on the pinned files, with dbt's output in the task's log."""
    logging.getLogger("logpond.pipeline.transform").setLevel(logging.DEBUG)
    steps.dbt_build(Project.from_environment(), number)
    return number


@task
def publish(number: int) -> None:
    """Publish the days that passed, then fail if any did not."""
    project = Project.from_environment()
    _report(project, [steps.publish(project, number)])


@task(trigger_rule=TriggerRule.ALL_DONE, max_active_tis_per_dag=1)
def build_derived(*, for_request: bool = False, following: list[list[str]] | None = None) -> None:
    """Build, check and publish the derived days that are stale and wait for nothing."""
    project = Project.from_environment()
    this_run.notice_killed_builds(project)
    request = (for_request and _valid_request(project)) or Request(
        [dt for _, dt in following or ()]
    )
    only = request.dataset if is_derived(request.dataset) else None
    accept = request.accept if request.dataset == only else None
    logging.getLogger("logpond.pipeline.transform").setLevel(logging.DEBUG)
    report = steps.build_derived(
        project, request.days, accept, origin(), only=only, again=was_cleared() and not accept
    )
    waiting = {key: why for key, why in report.waiting.items() if key[1] in request.days}
    # A wait is a failure only for the mart that the form names.
    refused = {key: waiting.pop(key) for key in list(waiting) if key[0] == only}
    errors = [*report.errors, *describe_waits(refused)]
    _report(project, report.builds, errors, list(describe_waits(waiting)))


def _report(
    project: Project,
    builds: list[BuildReport],
    errors: Sequence[str] = (),
    waits: Sequence[str] = (),
) -> None:
    """Tell people and lineage what was published, and fail if anything was not."""
    lineage.report_publishing(project, [key for each in builds for key in each.published])
    add_to_note([*(line for each in builds for line in describe_outcome(each)), *waits])
    reasons = []
    for report in builds:
        notices.notify_warnings(project, report, get_current_context())
        why = notices.why_held_back(report).splitlines()
        if report.failed:
            # Before the checks, which a note or a chat message may cut short.
            why.insert(1, remedy(*report.failed[0], in_airflow=True))
        reasons += why
    if reasons or errors:
        raise AirflowFailException("\n".join([*reasons, *errors]))


@task(trigger_rule=TriggerRule.ALL_DONE)
def list_open_days() -> None:
    """List the days that are failed or waiting, and until when, here and in the run's note."""
    project = Project.from_environment()
    days = open_days(project, datetime.now(UTC))
    lines = [*describe_open_days(days, project.settings.zone)] or ["No day is failed or waiting."]
    log.info("%s", "\n".join(lines))
    add_to_note(lines, OPEN_DAYS)


@task
def crawl() -> None:
    """Fetch the URLs that are due, and read them with the templates. A retry carries on."""
    project = Project.from_environment()
    if not project.settings.crawl.enabled:
        raise AirflowSkipException("Crawling is off. Set crawl.enabled in logpond.yml.")
    with no_retry_on(SettingsError):
        learning.crawl(project, with_scheduled=False)


@task
def collect(template: str | None = None) -> None:
    """Collect with this template, or with the one that the form names. Red if it reads nothing."""
    name = template or get_current_context()["params"]["template"]
    with no_retry_on(InputError, SettingsError):
        if failed := learning.collect_with(Project.from_environment(), [name] if name else []):
            raise LogpondError("\n".join(failed))


@task(task_id="plan_builds")
def plan_relabelling() -> list[int]:
    """Pin the recent days that were built with an older knowledge base."""
    return learning.plan_relabelling(Project.from_environment(), origin())


@task(task_id="plan_builds")
def plan_requested_relabelling() -> list[int]:
    """Pin the recent days that were built with an older knowledge base, if the form asks."""
    is_wanted = get_current_context()["params"]["relabel"]
    return learning.plan_relabelling(Project.from_environment(), origin()) if is_wanted else []


@task
def train_tree() -> int:
    """Learn from the newest published days. Builds that start afterwards use the new version."""
    from logpond.interests.window import TooLittleDataError

    project = Project.from_environment()
    if not project.settings.interests.enabled:
        raise AirflowSkipException("Interests are switched off.")
    with no_retry_on(InputError, SettingsError):
        try:
            return learning.train_tree(project)
        except TooLittleDataError as error:
            raise AirflowSkipException(str(error)) from None


@task_group(prefix_group_id=False)
def build(number: int) -> None:
    """One batch of days: write, audit, publish."""
    publish(validate(dbt_build(number)))


def marker_sensors(project: Project) -> list[Any]:
    """One for each source with a marker on HDFS. `wait_until_ready` looks for all other markers."""
    sources = project.settings.sources
    names = [name for name, source in sources.items() if source.marker and source.is_on_hdfs]
    # Without the `hive` extra, landing that source says so, and the others still run.
    if not names or not find_spec("hdfs"):
        return []
    from logpond.airflow.hdfs_sensor import MarkerSensor

    return [MarkerSensor(task_id=f"wait_for_marker_{name}", source=name) for name in names]


def silence_check(project: Project, after: Any) -> list[Any]:
    """The task that notices silence, or none if no source has `expect_every`."""
    is_wanted = any(source.expect_every for source in project.settings.sources.values())
    return [after >> check_silence()] if is_wanted else []


def exports(project: Project, after: Any) -> list[Any]:
    """The task that sends exports, or none for a project without any."""
    return [after >> send_exports()] if project.settings.exports else []


def finish(after: Iterable[Any]) -> None:
    """Announce what is published, and end the run: as a failure, if any step before failed."""
    announced = assets.announcement(Project.from_environment())
    last = EmptyOperator(task_id="finish", trigger_rule=TriggerRule.NONE_FAILED)
    for each in after:
        each >> announced
        each >> last
    announced >> last
