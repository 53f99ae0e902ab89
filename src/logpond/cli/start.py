"""Commands that start a project."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import typer

from logpond.cli.console import Bars
from logpond.cli.options import project_folder

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
def init(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Created if it is missing.")],
) -> None:
    """Create a project: logpond.yml, and checks that you can edit."""
    from logpond.api.scaffold import create_project

    folder = project_folder(context) / folder
    create_project(folder)
    log.info(
        "Created %s. Put logs in %s or add a source, try it with `logpond -C %s preview web`, "
        "then `run`.",
        *(folder / "logpond.yml", folder / "logs" / "web", folder),
    )


@app.command()
def demo(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to put it.")] = Path(
        "demo"
    ),
    engine: Annotated[
        Literal["duckdb", "hive", "spark"],
        typer.Option(help="hive and spark need the servers of `make services-up`."),
    ] = "duckdb",
) -> None:
    """Create a project with a sample week of logs, and run it.

    The logs have torn lines, a replayed batch and a late file, as real ones do. The demo
    then crawls a made-up web on this machine, trains the interest tree, and writes a report.
    """
    from logpond.cli.demo import run_demo
    from logpond.demo.project import open_demo

    folder = project_folder(context) / folder
    if engine == "duckdb":
        project = open_demo(folder)
    else:
        from logpond.demo.project import settings_for

        project = open_demo(folder, settings_for(engine, folder))
    if not run_demo(project, folder, Bars()):
        raise typer.Exit(1)
