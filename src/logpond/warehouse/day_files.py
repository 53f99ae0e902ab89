"""Reading Parquet files in DuckDB, with the `dt` that their folders name."""

from pathlib import Path


def day_files_query(files: str, warehouse: Path, *, by_name: bool = False) -> str:
    """A query for `files`, an SQL list of paths in `warehouse`. A filter on `dt` prunes them.

    Hive partitioning takes every `key=value` folder for a column, even those above the warehouse,
    and such a column replaces the file's own. There, `dt` is cut from the path instead. That
    prunes by a constant but not by a join or subquery, so it is not used everywhere.

    Unless they are read `by_name`, which opens each of them first, all must have the same columns.
    """
    files += ", union_by_name = true" if by_name else ""
    if "=" not in str(warehouse):
        return f"from read_parquet({files}, hive_types = {{'dt': varchar}})"
    return (
        "select * exclude (_path), split_part(split_part(_path, '/dt=', -1), '/', 1) as dt "
        f"from read_parquet({files}, hive_partitioning = false, filename = '_path')"
    )
