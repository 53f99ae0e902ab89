"""One template's records as a table, with a column for each field."""

import json
from typing import TextIO

from logpond.base.sheets import write_sheet
from logpond.catalog.database import HasCatalog
from logpond.knowledge.collecting.records import Value, records_of
from logpond.knowledge.explanation import local_time

_ABOUT = ("category", "site", "url", "detail_url")


def write_table(project: HasCatalog, template: str, out: TextIO) -> None:
    """Fields that the template no longer has are there too, for the records that have them."""
    with project.catalog.read() as db:
        names = {
            name: None for row in records_of(db, template) for name in json.loads(row["fields"])
        }
        about = [f"_{name}" if name in names else name for name in (*_ABOUT, "collected_at")]
        rows = (
            [
                *map(as_cell, map(json.loads(row["fields"]).get, names)),
                *(row[name] for name in _ABOUT),
                local_time(row["collected_at"], project.settings),
            ]
            for row in records_of(db, template)
        )
        write_sheet(out, [*names, *about], rows)


def as_cell(value: Value) -> str:
    return "; ".join(value) if isinstance(value, list) else value or ""
