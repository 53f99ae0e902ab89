"""Changing a model: what is outdated, what would differ, and going back."""

import getpass
import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from logpond.api.project import Project
from logpond.api.results import RunResult, run_result
from logpond.base.progress import Progress
from logpond.catalog.days import Day, Origin
from logpond.catalog.derived import Windows
from logpond.pipeline import run
from logpond.pipeline.changes.outdated import OutdatedDays, outdated_days
from logpond.pipeline.selection import chosen_derived

if TYPE_CHECKING:
    from logpond.maintenance.deleted_tables import DeletedTable
    from logpond.pipeline.changes.diff import Diff

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """How what is published differs from the project as it is now."""

    outdated: list[OutdatedDays]
    # Days that an earlier release published, and that are not known to be outdated.
    unrecorded: list[OutdatedDays]
    deleted_tables: list["DeletedTable"]
    # Why each broken model cannot be built.
    broken_models: dict[str, str]


@dataclass(frozen=True)
class RollbackResult:
    """The datasets that were put back, and how the derived marts and exports followed."""

    day: str
    datasets: list[str]
    followed: RunResult

    @property
    def ok(self) -> bool:
        return self.followed.ok


def plan(project: Project, days: Collection[str] | None) -> Plan:
    from logpond.maintenance.deleted_tables import deleted_tables

    project.require_readable_warehouse()
    found = outdated_days(project, days)
    return Plan(
        outdated=[each for each in found if each.changes],
        unrecorded=[each for each in found if not each.changes],
        deleted_tables=deleted_tables(project),
        broken_models=dict(project.graph.broken),
    )


def masked(project: Project, diff: "Diff") -> "Diff":
    """With phone numbers hidden, as the report hides them."""
    from logpond.report.masking import mask, observation_mask

    def hidden(table: str, row: dict[str, Any] | None) -> dict[str, Any] | None:
        ids = {column.name for column in project.tables[table].columns if column.identity}
        return row and {
            name: _masked_value(mask, value, is_id=name in ids) for name, value in row.items()
        }

    marts = [
        replace(
            mart,
            examples=[
                each | {side: hidden(mart.mart, each[side]) for side in ("before", "after")}
                for each in mart.examples
            ],
        )
        for mart in diff.marts
    ]
    clean = observation_mask(project)
    checks = [check | {"observed": clean(check["observed"])} for check in diff.checks]
    return replace(diff, marts=marts, checks=checks)


def _masked_value(mask: Callable[[str], str], value: object, *, is_id: bool) -> object:
    is_text = isinstance(value, str) or (is_id and value is not None)
    return mask(str(value)) if is_text else value


def roll_back(
    project: Project,
    day: str,
    dataset: str | None,
    by: str | None,
    reason: str | None,
    progress: Progress,
    origin: Origin | None = None,
) -> RollbackResult:
    from logpond.maintenance import rollback

    days = rollback.roll_back(project, day, dataset, by or getpass.getuser(), reason, origin)
    for each in days:
        log.info("Rolled back %s: %s.", each.dataset, day)
        if each.state == "stale":
            log.warning(
                "%s has input for %s that is not built yet, so the next run builds the day again. "
                "Fix the models before then.",
                each.dataset,
                day,
            )

    def made_stale(windows: Windows) -> list[Day]:
        reached = windows.reach([day]) - {each.key for each in days}
        return [each for each in chosen_derived(project, windows, None) if each.key in reached]

    derived = run.build_derived(project, made_stale, progress=progress, origin=origin)
    report = run.RunReport(derived=derived)
    report.export_problems = run.after_publishing(project, progress)
    return RollbackResult(day, [each.dataset for each in days], run_result(report))
