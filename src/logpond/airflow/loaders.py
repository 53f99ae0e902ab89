"""Small files that load Logpond's DAGs and plugin into another Airflow, for one project.

They hold no logic, so upgrading the package upgrades the DAGs. This module does not import Airflow.
"""

import os
import runpy
from pathlib import Path
from typing import Any

from logpond.api.project import PROJECT_VARIABLE, Project
from logpond.base import bundled
from logpond.base.errors import SettingsError

# Airflow parses only files that have the words "airflow" and "dag" in them.
HEADER = (
    '"""Written by `logpond install-dags` for Airflow. Run that again rather than edit it."""\n'
)
_LOADER = """
from logpond.airflow.loaders import {function}

PROJECT = {project!r}

globals().update({function}({name!r}, PROJECT))
"""


def load_dag(name: str, project: str) -> dict[str, Any]:
    # Every task starts by parsing its DAG's file, so this reaches the workers too.
    os.environ[PROJECT_VARIABLE] = project
    return _load(bundled.DAGS / name)


def load_plugin(name: str, project: str) -> dict[str, Any]:
    os.environ.setdefault(PROJECT_VARIABLE, project)
    return _load(bundled.PLUGINS / name)


def _load(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise SettingsError(f"This Logpond has no {file.name}. Run `logpond install-dags` again.")
    names = runpy.run_path(str(file), run_name=f"logpond_bundled_{file.stem}")
    return {name: value for name, value in names.items() if not name.startswith("_")}


def install(project: Project, dags: Path, plugins: Path, seen_as: str | None = None) -> list[Path]:
    """Write the loaders, and remove this project's that are no longer needed."""
    root = seen_as or str(project.root)
    # Airflow imports a file under its name, in which a dot would stand for a package.
    prefix = project.settings.airflow.dag_prefix.replace(".", "_")
    wanted = {
        dags / f"{prefix}{file.name}": _loader("load_dag", file, root)
        for file in sorted(bundled.DAGS.glob("*.py"))
    }
    for path in wanted:
        if _is_loader(path) and not _is_loader(path, root):
            raise SettingsError(
                f"{path} loads another project. Give this one an 'airflow.dag_prefix' of its own, "
                "or, if the project has moved, delete its old files there."
            )
    wanted |= {
        plugins / file.name: _loader("load_plugin", file, root)
        for file in sorted(bundled.PLUGINS.glob("*.py"))
    }
    for folder in (dags, plugins):
        if folder.exists() and not folder.is_dir():
            raise SettingsError(f"{folder} is not a folder. Name Airflow's own two folders.")
    for path in wanted:
        if path.exists() and not _is_loader(path):
            raise SettingsError(f"{path} was not written by this command. Move it away first.")

    for path, text in wanted.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        # The scheduler may be reading it.
        staged = path.with_suffix(".staged")
        staged.write_text(text, encoding="utf-8")
        staged.replace(path)
    for path in {*dags.glob("*.py"), *plugins.glob("*.py")} - wanted.keys():
        if _is_loader(path, root):
            path.unlink()
    return list(wanted)


def _loader(function: str, file: Path, root: str) -> str:
    return HEADER + _LOADER.format(function=function, name=file.name, project=root)


def _is_loader(path: Path, root: str | None = None) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    content = path.read_bytes()
    of_project = root is None or f"\nPROJECT = {root!r}\n".encode() in content
    return content.startswith(HEADER.encode()) and of_project
