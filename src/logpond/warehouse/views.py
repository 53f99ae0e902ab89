"""Views over published days, from the templates in `sql/views`."""

from functools import cache
from typing import TYPE_CHECKING

from logpond.base.bundled import DBT_PROJECT, SQL
from logpond.config.settings import Settings

if TYPE_CHECKING:
    from jinja2 import Template


def render_views(settings: Settings, marts: str = "marts") -> dict[str, str]:
    """Each view's query by its name. They can import the dbt project's plain macros."""
    return {name: view.render(marts=marts, settings=settings) for name, view in _views().items()}


@cache
def _views() -> dict[str, "Template"]:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader([SQL / "views", DBT_PROJECT / "macros"])
    templates = Environment(loader=loader, undefined=StrictUndefined)
    return {
        file.stem: templates.get_template(file.name)
        for file in sorted((SQL / "views").glob("*.sql"))
    }
