"""Finding a person in columns that files still hold, but that no dataset or model declares."""

import re
from collections.abc import Collection, Iterator

import polars as pl

from logpond.catalog.partitions import Partition
from logpond.config.datasets import Column
from logpond.landing.forgotten import Forgotten, holds_any
from logpond.warehouse.engine import HasWarehouse

# A long number, a keyed hash or a mail address is nothing but the person's id, in any column.
_UNMISTAKABLE = re.compile(r"\+?[0-9]{8,}|[0-9a-f]{32}|.+@.+")
_OURS = ("source", "region", "file_id", "line_no", "line_hash")


def in_undeclared(person: Forgotten, columns: Collection[str]) -> pl.Expr:
    """Whether one of these columns is sure to name the person."""
    usual = (name for name in columns if Column(name=name).identity == "person")
    return holds_any(usual, person.ids) | holds_any(
        columns, filter(_UNMISTAKABLE.fullmatch, person.ids)
    )


def search_undeclared(
    project: HasWarehouse, person: Forgotten, partition: Partition
) -> Iterator[tuple[list[str], pl.DataFrame]]:
    """For each file, its undeclared columns and the rows with the id in those alone.

    The rows are counted by `file_id`, which is NULL in a mart, and by `is_sure`.
    """
    table = project.tables.get(partition.table_name)
    known = {*_OURS, *(table.column_names if table else ())}
    for file in partition.files:
        if table and file.layout == table.layout:
            continue
        with project.storage.reading(partition.path_of(file)) as path:
            rows = pl.scan_parquet(path, glob=False, hive_partitioning=False)
            types = rows.collect_schema()
            columns = [
                name
                for name, kind in types.items()
                if name not in known and (kind == pl.String or kind.is_integer())
            ]
            if not columns:
                continue
            declared = set(table.identifying("person") if table else ()) & set(types)
            found = rows.filter(holds_any(columns, person.ids) & ~holds_any(declared, person.ids))
            is_landed = partition.table_name.startswith("landed.")
            keys = found.select(
                file_id=pl.col("file_id") if is_landed else None,
                is_sure=in_undeclared(person, columns),
            )
            yield columns, keys.group_by("file_id", "is_sure").len().collect()
