"""Which tables are worth showing in a list. The others are empty, and can still be queried."""

from collections.abc import Container

from logpond.config.project import HasSettings
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.tables import COLLECTED_PAGES, Table


def listed_tables(project: HasWarehouse, with_rows: Container[str] = ()) -> set[str]:
    """The tables that a source feeds or that are `with_rows`."""
    return {
        name
        for name, table in project.tables.items()
        if name in with_rows or _is_fed(project, table)
    }


def listed_names(project: HasWarehouse, with_rows: Container[str] = ()) -> set[str]:
    """Those tables, and the views over them."""
    names = listed_tables(project, with_rows)
    for name, view in project.views.compiled.views.items():
        if all(f"marts.{parent}" in names for parent in view.parents):
            names.add(f"marts.{name}")
    return names


def marts_read(view: str) -> set[str]:
    """The marts in a query's text. Those of a project's own view are its `parents`."""
    from sqlglot import exp, parse_one

    tables = parse_one(view, dialect="duckdb").find_all(exp.Table)
    return {f"marts.{table.name}" for table in tables if table.db == "marts"}


def _is_fed(project: HasSettings, table: Table) -> bool:
    return (table.dataset is None and table != COLLECTED_PAGES) or any(
        source.format.dataset == table.dataset and (source.is_site or not table.is_for_sites)
        for source in project.sources.values()
    )
