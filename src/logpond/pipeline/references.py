"""Copying everything that a build reads besides the logs into its own folder."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Connection

from logpond.base.errors import InputError
from logpond.catalog.builds import Build
from logpond.config.project import HasSettings
from logpond.pipeline import plugins
from logpond.pipeline.plugins import HasPipeline, ProvidesReferences, Reference, ReferenceSet
from logpond.warehouse.engine import ReferenceInput
from logpond.warehouse.parquet import frame_of, write_frame
from logpond.warehouse.tables import Table

LEDGER = plugins.input_table(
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


def copy_references(project: HasPipeline, build: Build) -> Build:
    """Write the build's reference tables, and return it with what else it pinned."""
    # To the models a withdrawn file never came, so that it dilutes no share and thins no sample.
    ledger = (
        each.stored() | {"records_read": each.records_read - each.withdrawn}
        for each in build.pins.counts
    )
    frames = {LEDGER: frame_of(LEDGER, ledger)}
    versions: dict[str, dict[str, int]] = {dataset: {} for dataset in build.datasets}
    variables: dict[str, Any] = {}
    with project.catalog.read() as db:
        for needed in references_for(project, build.datasets):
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


def copied_references(build: Build, sets: Iterable[ReferenceSet]) -> list[ReferenceInput]:
    tables = [LEDGER, *(reference.table for each in sets for reference in each.tables)]
    return [ReferenceInput(table, _folder(build, table)) for table in tables]


def references_for(project: HasPipeline, datasets: Collection[str]) -> list[ReferenceSet]:
    sets = (each.references() for each in project.features if isinstance(each, ProvidesReferences))
    return [each for each in (*sets, SEARCH_FORMS) if each.dataset in datasets]


def _folder(build: Build, table: Table) -> str:
    return f"{build.folder}/inputs/{table.name}"


def _search_fields(project: HasSettings, _: Connection) -> list[dict[str, str]]:
    return [
        {"function_name": function_name, "criterion": criterion}
        for function_name, criteria in project.settings.search_forms.items()
        for criterion in criteria
    ]


_FORM_FIELDS = plugins.input_table("search_forms", "function_name", "criterion")
SEARCH_FORMS = ReferenceSet("search", tables=(Reference(_FORM_FIELDS, _search_fields),))
