"""The table reference, from the built-in datasets and the YAML of the dbt models."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from logpond.api.project import Project
from logpond.base.bundled import DBT_PROJECT
from logpond.config.datasets import Column
from logpond.config.section import read_yaml
from logpond.config.settings import SETTINGS_FILE
from logpond.pipeline.model_files import VIEWS
from tools.references.markdown import code, described, fill, prose, table

# It names a partition, so no table declares it.
_DAY = Column(name="dt", description="The day, as `YYYY-MM-DD`.")


def page() -> str:
    return fill("tables.md.jinja", dict([*_stored(), *_views()]))


def _stored() -> Iterator[tuple[str, str]]:
    """The tables of a project that has declared none of its own."""
    with TemporaryDirectory() as folder:
        Path(folder, SETTINGS_FILE).touch()
        tables = Project(folder).tables
    for name, each in tables.items():
        yield name, _section(name, each.description, [_DAY, *each.columns])


def _views() -> Iterator[tuple[str, str]]:
    for query in sorted((DBT_PROJECT / "models" / VIEWS).glob("*.sql")):
        [model] = read_yaml(query.with_suffix(".yml"))["models"]
        columns = (
            Column(name=c["name"], type=c["data_type"], description=c.get("description", ""))
            for c in model["columns"]
        )
        name = f"marts.{model['name']}"
        grain = described(model.get("description"), f"The view {name}")
        yield name, _section(name, f"{grain} This is a view.", columns)


def _section(name: str, grain: str, columns: Iterable[Column]) -> str:
    rows = (
        [code(each.name), each.type, described(each.description, f"The column {name}.{each.name}")]
        for each in columns
    )
    about = prose(described(grain, f"The table {name}"))
    return "\n\n".join([f"### {name}", about, table(["Column", "Type", "Meaning"], rows)])
