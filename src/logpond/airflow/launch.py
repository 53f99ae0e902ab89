"""Starting Airflow's own command for one project. This module does not import Airflow."""

import os
import sys
import sysconfig
from collections.abc import Sequence
from typing import NoReturn

from sqlalchemy import URL

from logpond.api.project import PROJECT_VARIABLE, Project
from logpond.base import bundled

# These start a log server on every network interface. On one machine, the UI reads the files.
SERVE_LOGS = ("scheduler", "triggerer")
_DATABASE = "AIRFLOW__DATABASE__SQL_ALCHEMY"


def airflow_environment(project: Project) -> dict[str, str]:
    """The environment for this project's Airflow. The user's own AIRFLOW__ variables win."""
    url = f"http://127.0.0.1:{os.environ.get('AIRFLOW__API__PORT', '8080')}"
    defaults = {
        "AIRFLOW__CORE__DAGS_FOLDER": str(bundled.DAGS),
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(bundled.PLUGINS),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
        # So that a backfill's dates are the warehouse's days.
        "AIRFLOW__CORE__DEFAULT_TIMEZONE": project.settings.timezone,
        "AIRFLOW__CORE__PARALLELISM": "4",
        "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{url}/execution/",
        # Builds can keep a laptop too busy to answer within the default five seconds.
        "AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT": "60",
        "AIRFLOW__API__HOST": "127.0.0.1",
        "AIRFLOW__API__BASE_URL": url,
    }
    home = project.state_dir / "airflow"
    if f"{_DATABASE}_CONN" not in os.environ:
        database = URL.create("sqlite", database=str(home / "airflow.db"))
        defaults |= {
            f"{_DATABASE}_CONN": database.render_as_string(),
            f"{_DATABASE}_CONNECT_ARGS": "logpond.airflow.sqlite.CONNECT_ARGS",
            f"{_DATABASE}_CONNECT_ARGS_ASYNC": "logpond.airflow.sqlite.CONNECT_ARGS",
        }
    fixed = {
        "AIRFLOW_HOME": str(home),
        PROJECT_VARIABLE: str(project.root),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")]),
    }
    return defaults | dict(os.environ) | fixed


def with_local_logs(arguments: Sequence[str]) -> list[str]:
    return [*arguments, *(["--skip-serve-logs"] if arguments[0] in SERVE_LOGS else [])]


def become_airflow(project: Project, arguments: Sequence[str]) -> NoReturn:
    if list(arguments) == ["standalone"]:
        command = ["logpond.airflow.standalone", *arguments]
    else:
        command = ["airflow", *with_local_logs(arguments)]
    # -P: a folder called `airflow` or `logpond` in the working directory is not a package.
    os.execve(sys.executable, [sys.executable, "-P", "-m", *command], airflow_environment(project))
