"""Laying out a dbt project for one build: only its datasets' models, its variables and profile."""

import json
from codecs import BOM_UTF8
from collections.abc import Collection
from pathlib import Path
from typing import Any

from logpond.base.bundled import DBT_PROJECT
from logpond.catalog.builds import Build
from logpond.config.section import read_yaml
from logpond.pipeline.model_files import PLACEHOLDER, dataset_of, is_template
from logpond.pipeline.plugins import HasPipeline


def model_files(project: HasPipeline, datasets: Collection[str]) -> dict[Path, Path]:
    """Each file of the dbt project for these datasets: where it goes, and where it comes from."""
    return {
        place: original
        for place, original in project.model_files.items()
        if dataset_of(place) in (None, *datasets)
    }


def lay_out(project: HasPipeline, build: Build, folder: Path) -> None:
    for place, original in model_files(project, build.datasets).items():
        content = original.read_bytes().removeprefix(BOM_UTF8)
        if is_template(original):
            content = content.replace(PLACEHOLDER.encode(), str(dataset_of(place)).encode())
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).write_bytes(content)
    config = read_yaml(DBT_PROJECT / "dbt_project.yml") | {"vars": variables(project, build)}
    (folder / "dbt_project.yml").write_text(json.dumps(config))

    output = project.engine.dbt_target(build).output | {"threads": project.settings.dbt.threads}
    profile = {"logpond": {"target": "build", "outputs": {"build": output}}}
    (folder / "profiles.yml").touch(mode=0o600)
    (folder / "profiles.yml").write_text(json.dumps(profile))


def variables(project: HasPipeline, build: Build) -> dict[str, Any]:
    target = project.engine.dbt_target(build)
    return (
        build.pins.variables
        | target.variables
        | {
            "datasets": build.datasets,
            "columns": {
                name: [(column.name, column.type) for column in table.columns]
                for name, table in project.models.items()
                if table.dataset in (None, *build.datasets)
            },
            "prefix": target.prefix,
            "tables_location": target.tables_location,
            "ranking": project.settings.ranking.model_dump(),
        }
    )
