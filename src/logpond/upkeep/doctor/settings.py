"""Whether the files that people edit can be loaded."""

import shutil
from collections.abc import Iterator

from logpond.catalog.database import Catalog
from logpond.errors import InputError
from logpond.pipeline.references import REFERENCE_SETS
from logpond.pipeline.suites import load_checks
from logpond.project import Project
from logpond.upkeep.doctor.findings import Finding

MEND_FILE = "Mend that file, then check again."


def check_settings(project: Project) -> Iterator[Finding]:
    # Each suite is checked against the models, so this loads those too.
    load_checks(project)
    if (dbt := project.settings.dbt.executable) and not shutil.which(dbt):
        yield Finding(
            f"'dbt.executable' is {dbt}, which cannot be run.",
            "Give dbt's full path, or remove the setting to use Logpond's own dbt.",
        )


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
