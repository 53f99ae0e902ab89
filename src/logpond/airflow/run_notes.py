"""A DAG run's note, which says what the run is for and what came of it.

A task cannot write the note. It leaves its lines in an XCom, and this module's listener, which
runs in the scheduler, gathers them when the run starts and when it ends.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from airflow.listeners import hookimpl

from logpond.airflow.note_text import LONGEST_NOTE, note_with
from logpond.airflow.run_days import request_of
from logpond.airflow.timetable import LocalDays
from logpond.base.days import describe
from logpond.base.errors import SettingsError

if TYPE_CHECKING:
    from airflow.models.dagrun import DagRun

# The XComs' keys, in the order that their lines have in the note.
KEYS = OPEN_DAYS, PROBLEMS, DONE = "logpond_open_days", "logpond_problems", "logpond_done"


def leave_lines(task_instance: Any, key: str, lines: Iterable[str]) -> None:
    if listed := [line[:LONGEST_NOTE] for line in lines][:LONGEST_NOTE]:
        task_instance.xcom_push(key, listed)


@hookimpl
def on_dag_run_running(dag_run: "DagRun", msg: str) -> None:
    _write(dag_run, has_ended=False)


@hookimpl
def on_dag_run_success(dag_run: "DagRun", msg: str) -> None:
    _write(dag_run, has_ended=True)


@hookimpl
def on_dag_run_failed(dag_run: "DagRun", msg: str) -> None:
    _write(dag_run, has_ended=True)


def _write(run: "DagRun", *, has_ended: bool) -> None:
    if "logpond_" not in run.dag_id:
        return
    try:
        lines = [*_purpose(run), *(_left_lines(run) if has_ended else ())]
    except SettingsError as error:
        lines = [str(error)]
    if (note := note_with(run.note, lines)) != (run.note or ""):
        if run.dag_run_note:
            run.dag_run_note.content = note
        else:
            run.note = note


def _purpose(run: Any) -> Iterator[str]:
    if isinstance(timetable := run.dag and run.dag.timetable, LocalDays):
        days = request_of(run, run.conf or {}, timetable.zone).days
        yield f"For {describe(days)} ({timetable.zone.key})."


def _left_lines(run: "DagRun") -> Iterator[str]:
    """A task that a later try has skipped or removed says nothing."""
    from airflow.models.taskinstance import TaskInstance
    from airflow.models.xcom import XComModel
    from sqlalchemy import select
    from sqlalchemy.orm import object_session

    session = object_session(run)
    assert session
    same_task = ("dag_id", "run_id", "task_id", "map_index")
    query = (
        select(XComModel)
        .where(XComModel.dag_run_id == run.id, XComModel.key.in_(KEYS))
        .where(*(getattr(XComModel, name) == getattr(TaskInstance, name) for name in same_task))
        .where(TaskInstance.state.in_(["success", "failed"]))
        .order_by(XComModel.timestamp)
    )
    xcoms = sorted(session.scalars(query), key=lambda xcom: KEYS.index(xcom.key))
    for xcom in xcoms:
        # An XCom backend of the user's own keeps only an address here.
        with suppress(ValueError):
            if isinstance(lines := XComModel.deserialize_value(xcom), list):
                yield from map(str, lines)
    explained = {xcom.task_id for xcom in xcoms if xcom.key == PROBLEMS}
    failed = select(TaskInstance.task_id).filter_by(dag_id=run.dag_id, run_id=run.run_id)
    for task_id in sorted(set(session.scalars(failed.filter_by(state="failed"))) - explained):
        yield f"{task_id} was stopped from outside, perhaps for want of memory. See its log."
