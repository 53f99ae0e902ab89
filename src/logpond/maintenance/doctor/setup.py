"""Whether the files that people edit can be loaded."""

import grp
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import gettempdir

import polars as pl

from logpond.base.errors import InputError, LogpondError
from logpond.base.findings import Finding
from logpond.catalog.database import Catalog, HasCatalog
from logpond.config.project import HasSettings, Source
from logpond.landing.preview import preview_source
from logpond.parsing.countries import countries_of
from logpond.pipeline.held_up import refusals
from logpond.pipeline.plugins import DescribesHosts, HasPipeline
from logpond.pipeline.references import references_for
from logpond.pipeline.suites import load_checks
from logpond.storage.warehouse_files import LocalStorage
from logpond.warehouse.engine import HasWarehouse

FIX_FILE = "Fix that file, then check again."


def check_settings(project: HasPipeline) -> Iterator[Finding]:
    # Each suite is checked against the models, so this loads those too.
    load_checks(project)
    if (dbt := project.settings.dbt.executable) and not shutil.which(dbt):
        yield Finding(
            f"'dbt.executable' is {dbt}, which cannot be run.",
            "Give dbt's full path, or remove the setting to use Logpond's own dbt.",
        )
    else:
        yield from (Finding(refusal, FIX_FILE) for refusal in refusals(project))
    if (group := project.settings.privacy.group) and isinstance(project.storage, LocalStorage):
        yield from _check_group(group)


def _check_group(group: str) -> Iterator[Finding]:
    remedy = "Make this user a member of such a group, or name one of those that `id -Gn` lists."
    try:
        gid = grp.getgrnam(group).gr_gid
    except KeyError:
        yield Finding(f"'privacy.group' is {group}, which is no group on this computer.", remedy)
        return
    # Only root can give a file to a group that it is not in.
    if os.geteuid() != 0 and gid not in (os.getegid(), *os.getgroups()):
        yield Finding(f"'privacy.group' is {group}, which this user is not in.", remedy)


def check_references(project: HasPipeline) -> Iterator[Finding]:
    """Read what a build would. Before the first run, an empty catalog in memory stands in."""
    if geoip := project.settings.site.geoip:
        try:
            countries_of(pl.Series(dtype=pl.String), project.root / geoip)
        except InputError as error:
            yield Finding(str(error), f"{FIX_FILE} Until then, no day with a site is built.")
    catalog = project.catalog if project.has_catalog else Catalog("sqlite://")
    with catalog.read() as db:
        for each in references_for(project, project.datasets):
            for reference in each.tables:
                try:
                    list(reference.rows(project, db))
                except InputError as error:
                    waiting = f"Until then, no day of {each.dataset} is built."
                    yield Finding(str(error), f"{FIX_FILE} {waiting}")
        for feature in (each for each in project.features if isinstance(each, DescribesHosts)):
            try:
                feature.host_describer(project, db)
            except InputError as error:
                yield Finding(str(error), f"{FIX_FILE} Until then, no day of http is built.")


MIB = 1024**2

LEAST_FREE_BYTES = 1024 * MIB

RESTORE_CATALOG = (
    "If it is damaged or lost, restore it from a backup, then run `logpond doctor --repair --yes`."
)


def check_disk(project: HasSettings) -> Iterator[Finding]:
    folders = (project.root / project.settings.warehouse, project.state_dir, Path(gettempdir()))
    by_disk: dict[int, Path] = {}
    for folder in folders:
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
        by_disk.setdefault(nearest.stat().st_dev, nearest)
    for folder in by_disk.values():
        if (free := shutil.disk_usage(folder).free) < LEAST_FREE_BYTES:
            yield Finding(
                f"The disk that holds {folder} has only {free // MIB:,} MiB free.",
                f"Keep at least {LEAST_FREE_BYTES // MIB:,} MiB free. A shorter 'keep_replaced' "
                "lets the next run delete replaced versions sooner.",
            )


def check_catalog(project: HasCatalog) -> Iterator[Finding]:
    if not project.has_catalog:
        return
    with project.catalog.read() as db:
        # A database server watches over its own files.
        is_file = db.dialect.name == "sqlite"
        verdict = db.exec_driver_sql("pragma quick_check(1)").scalar() if is_file else "ok"
    if verdict != "ok":
        yield Finding(f"The catalog is damaged: {verdict}", RESTORE_CATALOG)


def check_engine(project: HasWarehouse) -> list[Finding]:
    project.engine.ping()
    project.storage.names("")
    return []


def check_sources(project: HasSettings) -> Iterator[Finding]:
    if not project.sources:
        yield Finding(
            "There are no sources.", "Add one under 'sources:' in logpond.yml.", "warning"
        )
    for source in project.sources.values():
        yield from _check_source(project, source)


def _check_source(project: HasSettings, source: Source) -> Iterator[Finding]:
    name = source.name
    try_it = f"try it with `logpond preview {name}`"
    try:
        found = preview_source(project, name, limit=1)
    except (LogpondError, OSError) as error:
        yield Finding(f"{name}: {error}", f"Fix that, and {try_it}.")
        return
    for problem in found.problems:
        yield Finding(f"{name}: {problem}", f"Fix that, and {try_it}.")

    records, rejected = (found.counts.get(count, 0) for count in ("rows_landed", "rejected"))
    # Some rejects are the data's fault, and the gate judges those. This many are the settings'.
    if rejected > records:
        example = found.rejects[0]
        yield Finding(
            f"{name}: {rejected:,} of its first {records + rejected:,} records are rejected, such "
            f"as {example['file']}, line {example['line_no']}: {example['reason']}",
            f"Fix its format or encoding, and {try_it}. If it has landed, follow with "
            f"`logpond land --redo {name}`.",
        )
    elif not (records or found.problems or source.is_retired):
        yield Finding(
            f"{name}: "
            + ("its first lines are all skipped." if found.counts else "it has no lines."),
            f"Deliver its logs or fix its settings, and {try_it}.",
            "problem" if source.settings.required else "warning",
        )
