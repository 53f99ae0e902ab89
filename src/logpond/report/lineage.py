"""dbt's documentation site: every model, its columns and tests, and the graph between them."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from logpond.base.cleanup import temporary_folder
from logpond.base.errors import EngineError
from logpond.catalog.builds import Build, PinnedDay, Pins
from logpond.pipeline.dbt_workspace import lay_out
from logpond.pipeline.plugins import HasPipeline
from logpond.pipeline.references import references_for
from logpond.pipeline.transform import run_dbt


def write_lineage(project: HasPipeline, path: Path) -> None:
    """Write the site as one page, as `dbt docs generate --static` does.

    That command asks the engine for the columns, but models exist there only while a build runs.
    """
    with temporary_folder() as scratch:
        folder = scratch / "dbt"
        lay_out(project, _build_of_everything(project), folder)
        status, output = run_dbt(project, folder, ["parse"], lambda: None)
        if status != 0:
            raise EngineError(f"dbt could not read the models:\n{output[-3000:]}")
        manifest = json.loads((folder / "target/manifest.json").read_bytes())
    page = (files("dbt.task.docs") / "index.html").read_text(encoding="utf-8")
    for name, data in ("MANIFEST", manifest), ("CATALOG", _declared_catalog(manifest)):
        page = page.replace(f'"{name}.JSON INLINE DATA"', htmlsafe_json_dumps(data))
    path.write_text(page, encoding="utf-8")


def _declared_catalog(manifest: dict[str, Any]) -> dict[str, Any]:
    """dbt's catalog.json, with the column types that the models' YAML declares."""
    nodes = {
        key: {
            "metadata": {"name": node["name"]},
            "stats": {},
            "columns": {
                name: {"name": name, "index": index, "type": column["data_type"]}
                for index, (name, column) in enumerate(node["columns"].items())
            },
        }
        for key, node in manifest["nodes"].items()
        if node["resource_type"] == "model"
    }
    return {"metadata": {}, "nodes": nodes, "sources": {}}


def _build_of_everything(project: HasPipeline) -> Build:
    """A build that is never run, of the datasets that have a source. With no source, of all."""
    fed = {source.format.dataset for source in project.sources.values()} or project.datasets
    days = tuple(PinnedDay(dataset=name, dt="", landed_version=0) for name in fed)
    pins = Pins(days=days, counts=(), partitions=(), settings="")
    build = Build(number=0, pins=pins, holder=None, started_at=0, touched_at=0)
    variables: dict[str, Any] = {}
    with project.catalog.read() as db:
        for references in references_for(project, build.datasets):
            variables |= references.variables(project, db)
    return build.changed(pins=pins.changed(variables=variables))
