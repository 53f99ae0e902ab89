"""Published tables as Airflow assets, for other teams' DAGs to wait on.

`publish` cannot emit the events itself: it fails when any of its days does, and Airflow drops a
failed task's events. So a task of its own announces every version that is published and has not
been announced. That also covers days published by `logpond run`, or just before a crash.
"""

import logging
from collections.abc import Collection
from typing import Any

from airflow.sdk import Asset, AssetAlias, Context, TriggerRule, get_current_context, task

from logpond.api.project import Project
from logpond.base.days import describe
from logpond.catalog.days import is_derived, load_days, note_announced, unannounced
from logpond.warehouse.tables import COLLECTED_PAGES, DERIVED_STATUS, Table

log = logging.getLogger(__name__)


def asset_name(project: Project, table: str) -> str:
    return f"{project.settings.airflow.dag_prefix}logpond.{table}"


def announcement(project: Project) -> Any:
    """The task. A plain outlet has an event on every run; an alias has only those added to it."""
    return announce.override(outlets=[_alias(project)])()


def _alias(project: Project) -> AssetAlias:
    return AssetAlias(asset_name(project, "marts"))


def _note_announced(context: Context) -> None:
    """Called once Airflow has the events, so that a crash can repeat one but not lose it."""
    versions = context["ti"].xcom_pull(task_ids=context["ti"].task_id)
    if versions:
        with Project.from_environment().catalog.write() as db:
            note_announced(db, versions)


@task(
    trigger_rule=TriggerRule.ALL_DONE, max_active_tis_per_dag=1, on_success_callback=_note_announced
)
def announce() -> list[list[Any]]:
    """Emit one asset event for each mart that has newly published days, naming those days."""
    from logpond.warehouse.sync import add_partitions

    project = Project.from_environment()
    with project.catalog.read() as db:
        versions = unannounced(db, derived=True)
        published = load_days(db, {dt for _, dt, _ in versions}, derived=True)
    if not versions:
        return []
    # Another run may have published them a moment ago, and not yet shown them to the engine.
    add_partitions(project)
    events = get_current_context()["outlet_events"][_alias(project)]
    partial = _days_by_table(project, [each for each in versions if published[each[:2]].is_partial])
    for table, days in _days_by_table(project, versions).items():
        log.info("%s: %s.", table, describe(days))
        extra: dict[str, Any] = {"days": days}
        extra |= {"partial": partial[table]} if table in partial else {}
        events.add(Asset(asset_name(project, table)), extra=extra)
    return [list(version) for version in versions]


def _days_by_table(
    project: Project, versions: Collection[tuple[str, str, int]]
) -> dict[str, list[str]]:
    def is_in(table: Table, dataset: str) -> bool:
        if table.dataset is None:
            return is_derived(dataset) == (table == DERIVED_STATUS)
        return table.dataset == dataset

    days = {
        name: sorted({dt for dataset, dt, _ in versions if is_in(table, dataset)})
        for name, table in project.tables.items()
        if table.schema == "marts" and table != COLLECTED_PAGES
    }
    return {name: found for name, found in days.items() if found}
