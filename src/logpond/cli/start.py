"""Commands that start a project."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import typer

from logpond.base.errors import SettingsError
from logpond.cli.console import Bars
from logpond.cli.options import AsJson, Encoding, project_folder
from logpond.cli.output import print_json, print_table

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
def init(
    context: typer.Context,
    folder: Annotated[
        Path,
        typer.Argument(metavar="DIR", help="The project's folder. It is created if it is missing."),
    ],
    logs: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Add a source for these logs, and detect their format."),
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Create a project: logpond.yml, and checks that you can edit."""
    from logpond.api.scaffold import create_project

    folder = project_folder(context) / folder
    if logs is None:
        if encoding != "utf-8":
            raise SettingsError("--encoding is for the files that --logs names. Add that.")
        create_project(folder)
        log.info(
            "Created %s. Put logs in %s or add a source, try it with `logpond -C %s preview web`, "
            "then `run`.",
            *(folder / "logpond.yml", folder / "logs" / "web", folder),
        )
        return
    from logpond.api.detection import detect_format, source_name

    found = detect_format(logs, project_folder(context), encoding)
    create_project(folder, block := found.source_block())
    log.info(
        "Created %s with this source, whose format reads %s of the lines tried:\n\n%s\n"
        "Try it with `logpond -C %s preview %s`, then `run`.",
        *(
            folder / "logpond.yml",
            found.best().percentage,
            block,
            folder,
            source_name(found.source()),
        ),
    )


@app.command()
def detect(
    context: typer.Context,
    path: Annotated[
        str, typer.Argument(metavar="PATH", help="A file, a folder or a glob, local or remote.")
    ],
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Find a log's format, and print a source for it.

    It tries each built-in format and wrapper on the first lines of some of the files. It needs no
    project and writes nothing. The exit status is 1 if no format reads any line.
    """
    from logpond.api.detection import detect_format

    found = detect_format(path, project_folder(context), encoding)
    if as_json:
        print_json(
            [{"format": c.format, "wrapper": c.wrapper, "share": c.share} for c in found.candidates]
        )
        found.best()
        return
    block = found.source_block()
    shares = [[each.format, each.wrapper or "", each.percentage] for each in found.candidates]
    print_table(["format", "wrapper", "good lines"], shares)
    print(f"\nsources:\n{block}", end="")


@app.command()
def demo(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder for the demo project.")
    ] = Path("demo"),
    engine: Annotated[
        Literal["duckdb", "hive", "spark"],
        typer.Option(help="The SQL engine. Hive and Spark need `make services-up` first."),
    ] = "duckdb",
) -> None:
    """Create a project with a sample week of logs, and run it.

    The logs have cut-off lines, a replayed batch and a late file, as real ones do. The demo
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
