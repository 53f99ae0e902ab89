"""The list of checks. To add one, write a function that yields findings, and name it here."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from logpond.api.project import Project
from logpond.base.errors import LogpondError, SettingsError
from logpond.base.findings import Finding, Outcome
from logpond.export.pending import check_exports
from logpond.maintenance.doctor.cluster import check_cluster
from logpond.maintenance.doctor.setup import (
    FIX_FILE,
    RESTORE_CATALOG,
    check_catalog,
    check_disk,
    check_engine,
    check_references,
    check_settings,
    check_sources,
)
from logpond.maintenance.doctor.warehouse import check_warehouse
from logpond.maintenance.retention import check_retention
from logpond.monitoring.apprise_urls import check_urls
from logpond.monitoring.checks import check_deliveries, last_records
from logpond.privacy.pending import check_erasures

FIX_THAT = "Fix that, then check again."


@dataclass(frozen=True)
class Check:
    name: str
    look: Callable[[Project], Iterable[Finding]]
    # It is skipped if one of these earlier checks found a problem.
    needs: tuple[str, ...] = ()
    # The remedy for an error that stops the check, other than a wrong setting.
    if_stopped: str = FIX_THAT


CHECKS = (
    Check("settings", check_settings),
    Check("disk", check_disk),
    Check("catalog", check_catalog, if_stopped=RESTORE_CATALOG),
    Check("engine", check_engine, if_stopped="Start the server, or fix the settings that name it."),
    Check("cluster", check_cluster, needs=("engine",)),
    Check("reference files", check_references, needs=("catalog",)),
    Check("sources", check_sources),
    Check("warehouse", check_warehouse, needs=("settings", "catalog", "engine")),
    Check("exports", check_exports, needs=("settings", "catalog")),
    Check("notices", check_urls),
    Check("erasures", check_erasures, needs=("catalog",)),
    Check("retention", check_retention, needs=("settings", "catalog")),
)


def examine(folder: Path, *, deep: bool = False) -> list[Outcome]:
    """Run every check on the project in `folder`. It is safe beside a run, and changes nothing.

    With `deep`, every file in the warehouse is read to its end.
    """
    try:
        project = Project(folder)
    except LogpondError as error:
        broken = Outcome(CHECKS[0].name, (Finding(str(error), FIX_FILE),))
        return [
            broken,
            *(
                Outcome(check.name, skipped=True)
                for check in CHECKS[1:]
                if check.look not in (check_cluster, check_urls)
            ),
        ]
    outcomes: dict[str, Outcome] = {}
    for check in CHECKS:
        if check.look is check_cluster and project.settings.engine == "duckdb":
            continue
        if check.look is check_urls and not project.settings.notify:
            continue
        if deep and check.look is check_warehouse:
            check = replace(check, look=partial(check_warehouse, deep=True))
        if any(outcomes[name].state in ("problem", "skipped") for name in check.needs):
            outcomes[check.name] = Outcome(check.name, skipped=True)
        else:
            outcomes[check.name] = Outcome(check.name, tuple(_findings(check, project)))
    if outcomes["catalog"].state != "problem":
        outcomes["sources"] = _with_deliveries(outcomes["sources"], project)
    return list(outcomes.values())


def _with_deliveries(sources: Outcome, project: Project) -> Outcome:
    """The sources' files can be checked without the catalog, but what has arrived cannot."""
    with suppress(LogpondError):
        sources = replace(sources, notes=tuple(last_records(project)))
    found = _findings(Check(sources.check, check_deliveries), project)
    return replace(sources, findings=(*sources.findings, *found))


def _findings(check: Check, project: Project) -> Iterator[Finding]:
    try:
        yield from check.look(project)
    except SettingsError as error:
        yield Finding(str(error), FIX_THAT)
    except (LogpondError, OSError) as error:
        yield Finding(str(error), check.if_stopped)
