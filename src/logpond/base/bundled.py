"""The folders that ship with Logpond. They are only ever read."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]

# A wheel carries these folders inside the package; a checkout has them at its top.
_ROOT = PACKAGE / "_bundled" if (PACKAGE / "_bundled").is_dir() else PACKAGE.parents[1]

DAGS = _ROOT / "dags"
PLUGINS = _ROOT / "plugins"
DBT_PROJECT = _ROOT / "dbt_project"
SQL = _ROOT / "sql"
