"""Laying out a dbt project for one build: only its datasets' models, its variables and profile."""

import json
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from logpond.bundled import DBT_PROJECT
from logpond.catalog.builds import Build
from logpond.config.section import read_yaml
from logpond.project import Project


def dataset_of(model_file: Path) -> str | None:
    """The dataset in `models/<layer>/<dataset>/…`. None for a file that all datasets share."""
    parts = model_file.parts
    return parts[2] if parts[0] == "models" and len(parts) > 3 else None


def model_files(project: Project, datasets: Collection[str]) -> dict[Path, Path]:
    """Each file of the dbt project for these datasets: where it goes, and where it comes from."""
    return {
        file.relative_to(DBT_PROJECT): file
        for file in sorted(DBT_PROJECT.rglob("*.*"))
        if dataset_of(file.relative_to(DBT_PROJECT)) in (None, *datasets)
    }


def lay_out(project: Project, build: Build, folder: Path) -> None:
    for relative, original in model_files(project, build.datasets).items():
        (folder / relative).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, folder / relative)
    config = read_yaml(DBT_PROJECT / "dbt_project.yml") | {"vars": variables(project, build)}
    (folder / "dbt_project.yml").write_text(json.dumps(config))

    output = project.engine.dbt_target(build).output | {"threads": project.settings.dbt.threads}
    profile = {"logpond": {"target": "build", "outputs": {"build": output}}}
    (folder / "profiles.yml").touch(mode=0o600)
    (folder / "profiles.yml").write_text(json.dumps(profile))


def variables(project: Project, build: Build) -> dict[str, Any]:
    target = project.engine.dbt_target(build)
    return build.pins.variables | {
        "datasets": build.datasets,
        "columns": {
            name: [(column.name, column.type) for column in table.columns]
            for name, table in project.models.items()
        },
        "prefix": target.prefix,
        "tables_location": target.tables_location,
        "ranking": project.settings.ranking.model_dump(),
    }
