"""What a task knows of its DAG run, and how it reports back to it."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from airflow.sdk import Context, get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowRuntimeError
from airflow.sdk.log import redact  # type: ignore[attr-defined]

from logpond.airflow import notices
from logpond.airflow.run_notes import DONE, PROBLEMS, leave_lines
from logpond.api import steps
from logpond.api.project import Project
from logpond.base.days import describe
from logpond.catalog.days import Origin
from logpond.report.masking import observation_mask

log = logging.getLogger(__name__)


def origin(context: Context | None = None) -> Origin:
    run = (context or get_current_context())["dag_run"]
    return Origin(dag_id=run.dag_id, run_id=run.run_id, by=run.triggering_user_name)


def was_cleared() -> bool:
    """Clearing a task gives it more tries than it was declared with. A retry does not."""
    context = get_current_context()
    return context["ti"].max_tries > (context["task"].retries or 0)


def add_to_note(lines: Iterable[str], key: str = DONE) -> None:
    leave_lines(get_current_context()["ti"], key, lines)


@contextmanager
def no_retry_on(*errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise AirflowFailException(str(error)) from None


def note_failure(context: Context) -> None:
    """Put the cause in the run's note."""
    if cause := context.get("exception"):
        masked = observation_mask(Project.from_environment())(str(redact(str(cause))))
        first, *more = masked.splitlines() or [type(cause).__name__]
        leave_lines(context["ti"], PROBLEMS, [f"{context['ti'].task_id} failed: {first}", *more])


def note_crash(context: Context) -> None:
    """A failed day is a result of its build, which has ended. Any other failure leaves it open."""
    if not isinstance(context.get("exception"), AirflowFailException):
        steps.note_crash(Project.from_environment(), origin(context))


def notice_killed_builds(project: Project) -> None:
    """Call once this run's builds are over. A task that is killed gets no callback."""
    context = get_current_context()
    for run, dts in steps.running_builds(project).items():
        if run == origin() or _has_ended(context, run):
            steps.note_crash(project, run)
            title = f"{run.dag_id}: the build of {describe(dts)} was stopped"
            text = f"In {run.run_id}, a task was killed or marked as failed. Clear it to carry on."
            notices.send(project, "failure", title, text, context)


def _has_ended(context: Context, run: Origin) -> bool:
    try:
        return context["ti"].get_dagrun_state(run.dag_id, run.run_id) in ("success", "failed")
    except AirflowRuntimeError as error:
        log.warning("Airflow did not say how %s of %s stands: %s", run.run_id, run.dag_id, error)
        return False


# Airflow calls each of them, even if one before it raises.
ON_FAILURE = [notices.notify_failure, note_failure, note_crash]
