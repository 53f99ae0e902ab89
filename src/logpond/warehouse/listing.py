"""Which tables are worth showing in a list. The others are empty, and can still be queried."""

import re
from collections.abc import Container

from logpond.config.project import HasSettings
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.tables import Table
from logpond.warehouse.views import render_views


def listed_names(project: HasWarehouse, with_rows: Container[str] = ()) -> set[str]:
    """The tables that a source feeds or that are `with_rows`, and the views over those."""
    tables = {
        name
        for name, table in project.tables.items()
        if name in with_rows or _is_fed(project, table)
    }
    views = render_views(project.settings)
    return tables | {f"marts.{name}" for name in views if marts_read(views[name]) <= tables}


def marts_read(view: str) -> set[str]:
    return set(re.findall(r"\bmarts\.\w+", view))


def _is_fed(project: HasSettings, table: Table) -> bool:
    return table.dataset is None or any(
        source.format.dataset == table.dataset and (source.is_site or not table.is_for_sites)
        for source in project.sources.values()
    )
