"""Released functions whose successors take other arguments. `_moved` leads here."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from sqlalchemy import Connection

from logpond.api.features import FEATURES
from logpond.api.project import Project
from logpond.calls.lookup import Calls, person_calls
from logpond.catalog.builds import Build
from logpond.export.exports import Export
from logpond.export.pending import PendingExport, mark_unconfirmed, record_sent
from logpond.pipeline.plugins import ProvidesReferences, ReferenceSet
from logpond.pipeline.references import SEARCH_FORMS, copied_references
from logpond.warehouse.engine import ReferenceInput

REFERENCE_SETS = (
    *(each.references() for each in FEATURES if isinstance(each, ProvidesReferences)),
    SEARCH_FORMS,
)


def reference_sets(build: Build) -> Iterator[ReferenceSet]:
    return (each for each in REFERENCE_SETS if each.dataset in build.datasets)


def reference_inputs(build: Build) -> list[ReferenceInput]:
    return copied_references(build, reference_sets(build))


def calls_of(folder: Path, number: str, first: str, last: str) -> Calls:
    return person_calls(Project(folder), number, first, last)


def doubt(db: Connection, export: Export, debts: Iterable[PendingExport]) -> None:
    mark_unconfirmed(db, export, debts)


def settle(db: Connection, export: Export, debt: PendingExport) -> None:
    record_sent(db, export, debt)
