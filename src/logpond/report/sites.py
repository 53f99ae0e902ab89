"""The two documentation sites, side by side in one folder."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from logpond.base.errors import InputError
from logpond.pipeline.plugins import HasPipeline
from logpond.report.health import chosen_statuses
from logpond.report.lineage import write_lineage

DEFAULT_DAYS = 14
# Marks a folder as one that may be emptied.
MARKER = ".logpond-docs"


def write_sites(
    project: HasPipeline, folder: Path, first: str | None = None, last: str | None = None
) -> list[Path]:
    """Build both sites afresh, and return their front pages."""
    statuses = chosen_statuses(project, first, last, DEFAULT_DAYS)
    lineage, data_docs = folder / "lineage.html", folder / "data-docs"
    if folder.is_file() or (data_docs.exists() and not (data_docs / MARKER).exists()):
        raise InputError(f"{folder} holds something else in the sites' place. Name another folder.")
    if data_docs.exists():
        shutil.rmtree(data_docs)
    data_docs.mkdir(parents=True)
    (data_docs / MARKER).touch()

    with ThreadPoolExecutor() as pool:
        dbt = pool.submit(write_lineage, project, lineage)
        # Importing Great Expectations takes about as long as dbt does.
        from logpond.report.data_docs import write_data_docs

        write_data_docs(project, statuses, data_docs)
        dbt.result()
    return [lineage, data_docs / "index.html"]
