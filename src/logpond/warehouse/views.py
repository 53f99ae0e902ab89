"""Views over published days, from the templates in `sql/views`."""

from logpond.bundled import DBT_PROJECT, SQL
from logpond.config.settings import Settings


def render_views(settings: Settings, marts: str = "marts") -> dict[str, str]:
    """Each view's query by its name. They can import the dbt project's plain macros."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader([SQL / "views", DBT_PROJECT / "macros"])
    templates = Environment(loader=loader, undefined=StrictUndefined)
    return {
        file.stem: templates.get_template(file.name).render(marts=marts, settings=settings)
        for file in sorted((SQL / "views").glob("*.sql"))
    }
