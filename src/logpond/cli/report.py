"""The report, and the documentation sites."""

from pathlib import Path
from typing import Annotated

import typer

from logpond.cli.options import FirstDay, LastDay, open_pond, open_project

app = typer.Typer()


@app.command()
def report(
    context: typer.Context,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Where to write the report.",
            show_default="report.html in the project",
        ),
    ] = None,
    first: FirstDay = None,
    last: LastDay = None,
    phone_numbers: Annotated[
        bool,
        typer.Option(
            "--phone-numbers", help="Do not mask phone numbers in URLs, rejects and checks."
        ),
    ] = False,
    host: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this site, such as www.example.com.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this source of logpond.yml.")
    ] = None,
) -> None:
    """Write the report, one HTML file that works offline.

    It covers the newest 400 days that have logs, or the range that you give.
    """
    file = open_pond(context).report(
        output, start=first, end=last, host=host, source=source, phone_numbers=phone_numbers
    )
    print(file)


@app.command()
def docs(
    context: typer.Context,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="DIR",
            help="The folder to write both sites in.",
            show_default="site in the project",
        ),
    ] = None,
    first: FirstDay = None,
    last: LastDay = None,
) -> None:
    """Build dbt's lineage site and Great Expectations' Data Docs.

    The Data Docs hold the checks of the newest 14 days that have logs, or of the range you give.
    """
    from logpond.report.sites import write_sites

    project = open_project(context)
    for page in write_sites(project, output or project.root / "site", first, last):
        print(page)
