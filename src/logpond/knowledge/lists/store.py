"""The imported lists in the catalog, where every worker finds them.

A list's rows are one Parquet file, sorted by domain. Millions of rows then go in and out within
seconds, and the catalog's other writers hardly wait.
"""

import io
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl
from sqlalchemy import Connection, select

from logpond.catalog.database import insert, put, take_numbers
from logpond.catalog.rules import VERSION
from logpond.knowledge.schema import site_list_parts, site_lists

# Within the packets that MySQL takes by default.
_PART_BYTES = 1024**2


@dataclass(frozen=True)
class SiteList:
    name: str
    kind: str
    origin: str
    imported_by: str
    imported_at: float
    domains: int
    categories: Mapping[str, int]
    """The list's own categories, with how many domains each has."""


def packed(rows: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    rows.unique().sort(pl.all()).write_parquet(file, compression="zstd", compression_level=1)
    return file.getvalue()


def save_list(db: Connection, about: SiteList, content: bytes) -> None:
    """Replace the list of that name. The same rows again outdate no day."""
    put(db, site_lists, [vars(about)])
    if content == _content(db, about.name):
        return
    db.execute(site_list_parts.delete().filter_by(name=about.name))
    for part, start in enumerate(range(0, len(content), _PART_BYTES)):
        piece = content[start : start + _PART_BYTES]
        insert(db, site_list_parts, [{"name": about.name, "part": part, "content": piece}])
    take_numbers(db, VERSION)


def delete_list(db: Connection, name: str) -> None:
    for table in (site_lists, site_list_parts):
        db.execute(table.delete().filter_by(name=name))
    take_numbers(db, VERSION)


def load_lists(db: Connection) -> list[SiteList]:
    rows = db.execute(select(site_lists)).mappings()
    return sorted((SiteList(**row) for row in rows), key=lambda each: each.name)


def load_rows(db: Connection, name: str) -> pl.DataFrame:
    return pl.read_parquet(io.BytesIO(_content(db, name))).rechunk()


def _content(db: Connection, name: str) -> bytes:
    parts = select(site_list_parts.c.content).filter_by(name=name)
    return b"".join(db.scalars(parts.order_by(site_list_parts.c.part)))
