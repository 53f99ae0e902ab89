"""What the knowledge base asks of the published days."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from logpond.base.bundled import DBT_PROJECT
from logpond.catalog.database import HasCatalog
from logpond.catalog.days import Day, load_days
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.quoting import quoting_for

_TEMPLATES = Environment(
    loader=FileSystemLoader([Path(__file__).parent, DBT_PROJECT / "macros"]),
    undefined=StrictUndefined,
)


def latest_days(project: HasCatalog, count: int) -> list[Day]:
    """The latest days of traffic that have been published, oldest first."""
    with project.catalog.read() as db:
        days = load_days(db).values()
    return [day for day in days if day.dataset == "http" and day.publication][-count:]


@contextmanager
def ask(
    project: HasWarehouse, name: str, days: int, **values: object
) -> Iterator[Iterator[dict[str, Any]]]:
    """Run the query of this name over the latest `days` published days.

    Text enters it only through `literal`.
    """
    if not (latest := latest_days(project, days)):
        yield iter(())
        return
    literal = quoting_for(project.settings.engine).text
    template = _TEMPLATES.get_template(f"{name}.sql")
    sql = template.render(since=latest[0].dt, literal=literal, **values)
    with project.engine.query(sql.strip()) as result:
        yield result.dicts()
