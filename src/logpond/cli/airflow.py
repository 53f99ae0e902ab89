"""Airflow's own command, set up for the project, and the way into another Airflow."""

import logging
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from logpond.base.errors import SettingsError
from logpond.cli.options import open_project

log = logging.getLogger(__name__)

app = typer.Typer()


@app.command(
    context_settings={
        "allow_extra_args": True,
        "ignore_unknown_options": True,
        "allow_interspersed_args": False,
    }
)
def airflow(context: typer.Context) -> None:
    """Run any Airflow command for this project.

    It gets the project's DAGs, time zone and own Airflow home, so a backfill's dates are local
    days. `standalone` starts Airflow on http://127.0.0.1:8080.
    """
    from logpond.airflow.launch import become_airflow

    become_airflow(open_project(context), context.args or ["--help"])


@app.command()
def install_dags(
    context: typer.Context,
    dags_folder: Annotated[Path, typer.Argument(help="Airflow's `dags_folder`.")],
    plugins_folder: Annotated[Path, typer.Argument(help="Airflow's `plugins_folder`.")],
    mounted_at: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="Where Airflow's machines see the project, if not here."),
    ] = None,
) -> None:
    """Add the DAGs and plugin to an Airflow that you already run.

    It writes small files that load them from the installed package. Run it again after an upgrade
    or a change of `airflow.dag_prefix`.
    """
    from logpond.airflow.loaders import install

    if mounted_at is not None and not Path(mounted_at).is_absolute():
        raise SettingsError(f"--mounted-at is '{mounted_at}'. Give a path that starts with /.")
    project = open_project(context)
    for path in install(project, dags_folder, plugins_folder, mounted_at):
        print(path)
    if not project.settings.dbt.executable and not find_spec("dbt"):
        log.warning("dbt is not installed here. Set 'dbt.executable' to one that is elsewhere.")
    log.info("Restart Airflow to load the plugin, then unpause the DAGs.")
