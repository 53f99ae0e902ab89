"""Reference data: the small tables that a build copies, so that it cannot change under it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from logpond.catalog.builds import Pins
from logpond.config.datasets import Column, ColumnType
from logpond.knowledge import rule_base
from logpond.project import Project
from logpond.warehouse.tables import Table


@dataclass(frozen=True)
class Reference:
    table: Table
    # The dataset whose models read it. If it cannot be loaded, only that dataset is held up.
    dataset: str
    rows: Callable[[Project, Connection], Iterable[Mapping[str, Any]]]


def input_table(name: str, *text_columns: str, **typed_columns: ColumnType) -> Table:
    columns = [Column(name=column) for column in text_columns]
    columns += [Column(name=column, type=kind) for column, kind in typed_columns.items()]
    return Table("inputs", name, tuple(columns))


REFERENCES = (
    Reference(
        input_table("rules", "kind", "match_key", *rule_base.LABELS),
        "http",
        lambda project, db: rule_base.match_keys(db),
    ),
    Reference(
        input_table("instances", "url", *rule_base.LABELS),
        "http",
        lambda project, db: rule_base.instance_labels(db),
    ),
)

# The catalog's counters that a published day records, to say which reference data it used.
VERSIONS = (rule_base.VERSION,)

LEDGER = input_table(
    "ledger",
    "dt",
    "source",
    "dataset",
    records_read="bigint",
    skipped="bigint",
    erased="bigint",
    recordless_files="bigint",
    usual_rows="double",
    dedupe="boolean",
    required="boolean",
)


def ledger_rows(pins: Pins) -> Iterator[dict[str, Any]]:
    return (counts.stored() | {"records_read": counts.records_read} for counts in pins.counts)
