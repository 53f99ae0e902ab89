"""Copying everything that a build reads besides the logs into its own folder."""

from collections.abc import Iterator
from typing import Any

from logpond.calls import references as calls
from logpond.catalog.builds import Build
from logpond.datasets import search_forms
from logpond.errors import InputError
from logpond.interests import references as interests
from logpond.knowledge import references as knowledge
from logpond.project import Project
from logpond.warehouse.engine import ReferenceInput
from logpond.warehouse.parquet import frame_of, write_frame
from logpond.warehouse.references import ReferenceSet, input_table
from logpond.warehouse.tables import Table

REFERENCE_SETS = (
    knowledge.REFERENCES,
    interests.REFERENCES,
    calls.REFERENCES,
    search_forms.REFERENCES,
)
LEDGER = input_table(
    "ledger",
    "dt",
    "source",
    "dataset",
    records_read="bigint",
    skipped="bigint",
    erased="bigint",
    erased_rejects="bigint",
    recordless_files="bigint",
    usual_rows="double",
    dedupe="boolean",
    required="boolean",
)


def copy_references(project: Project, build: Build) -> Build:
    """Write the build's reference tables, and return it with what else it pinned."""
    ledger = (each.stored() | {"records_read": each.records_read} for each in build.pins.counts)
    frames = {LEDGER: frame_of(LEDGER, ledger)}
    versions: dict[str, dict[str, int]] = {dataset: {} for dataset in build.datasets}
    variables: dict[str, Any] = {}
    with project.catalog.read() as db:
        for needed in list(reference_sets(build)):
            try:
                frames |= {r.table: frame_of(r.table, r.rows(project, db)) for r in needed.tables}
                variables |= needed.variables(project, db)
                versions[needed.dataset] |= needed.versions(db)
            except InputError as error:
                build = build.with_broken({needed.dataset: str(error)})
    for table, frame in frames.items():
        with project.storage.writing(_folder(build, table)) as folder:
            write_frame(frame, folder)
    return build.changed(pins=build.pins.changed(reference_versions=versions, variables=variables))


def reference_inputs(build: Build) -> list[ReferenceInput]:
    tables = [
        LEDGER,
        *(reference.table for each in reference_sets(build) for reference in each.tables),
    ]
    return [ReferenceInput(table, _folder(build, table)) for table in tables]


def reference_sets(build: Build) -> Iterator[ReferenceSet]:
    return (each for each in REFERENCE_SETS if each.dataset in build.datasets)


def _folder(build: Build, table: Table) -> str:
    return f"{build.folder}/inputs/{table.name}"
