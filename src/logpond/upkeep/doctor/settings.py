"""Whether the files that people edit can be loaded."""

import grp
import os
import shutil
from collections.abc import Iterator

from logpond.catalog.database import Catalog
from logpond.errors import InputError
from logpond.pipeline.references import REFERENCE_SETS
from logpond.pipeline.suites import load_checks
from logpond.project import Project
from logpond.upkeep.doctor.findings import Finding
from logpond.warehouse.storage import LocalStorage

MEND_FILE = "Mend that file, then check again."


def check_settings(project: Project) -> Iterator[Finding]:
    # Each suite is checked against the models, so this loads those too.
    load_checks(project)
    if (dbt := project.settings.dbt.executable) and not shutil.which(dbt):
        yield Finding(
            f"'dbt.executable' is {dbt}, which cannot be run.",
            "Give dbt's full path, or remove the setting to use Logpond's own dbt.",
        )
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


def check_references(project: Project) -> Iterator[Finding]:
    """Read what a build would. Before the first run, an empty catalog in memory stands in."""
    catalog = project.catalog if project.has_catalog else Catalog("sqlite://")
    with catalog.read() as db:
        for each in REFERENCE_SETS:
            for reference in each.tables:
                try:
                    list(reference.rows(project, db))
                except InputError as error:
                    waiting = f"Until then, no day of {each.dataset} is built."
                    yield Finding(str(error), f"{MEND_FILE} {waiting}")
