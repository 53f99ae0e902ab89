"""The `kb` commands for public lists of sites."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from logpond.cli.options import Encoding, open_project
from logpond.cli.output import OutputFormat, print_rows
from logpond.knowledge.lists.kinds import Kind

log = logging.getLogger(__name__)
app = typer.Typer()

_TO_RELABEL = "To label published days again: logpond run --outdated"


@app.command()
def import_list(
    context: typer.Context,
    kind: Annotated[Kind, typer.Argument(case_sensitive=False, help="The kind of list.")],
    path: Annotated[Path, typer.Argument(help="The folder or file that you have downloaded.")],
    category: Annotated[str | None, typer.Option(help="The category of a hosts file.")] = None,
    name: Annotated[
        str | None,
        typer.Option(help="The name to give the list.", show_default="its kind or its file name"),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who imported it.", show_default="your login name"),
    ] = None,
    encoding: Encoding = "utf-8-sig",
) -> None:
    """Label whole sites from a public list. Importing it again replaces it.

    `v2fly` is the `data` folder of domain-list-community, `ut1` the `blacklists` folder of
    Université Toulouse Capitole, and `hosts` a hosts file or one domain a line.
    Rules and recognised pages take precedence over lists.
    """
    from logpond.knowledge.lists import importing

    project = open_project(context)
    done = importing.import_list(
        project, kind, path, category=category, name=name, by=by, encoding=encoding
    )
    for line in done.lines():
        log.info("%s", line)
    if done.warning:
        log.warning("%s", done.warning)
    log.info("To change its categories, edit %s.", project.settings.recognise.list_categories)
    log.info(_TO_RELABEL)


@app.command()
def lists(
    context: typer.Context,
    style: Annotated[
        OutputFormat, typer.Option("--format", help="How to print the rows.")
    ] = OutputFormat.TABLE,
) -> None:
    """Show the public lists that have been imported."""
    from logpond.knowledge.explanation import local_time
    from logpond.knowledge.lists.store import load_lists

    project = open_project(context)
    with project.catalog.read() as db:
        found = load_lists(db)
    rows = (
        (
            e.name,
            e.kind,
            e.domains,
            local_time(e.imported_at, project.settings),
            e.imported_by,
            e.origin,
        )
        for e in found
    )
    print_rows(["list", "kind", "domains", "imported_at", "imported_by", "origin"], rows, style)


@app.command()
def remove_list(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The list's name, as `kb lists` shows it.")],
) -> None:
    """Remove one public list."""
    from logpond.knowledge.lists import importing

    importing.remove_list(open_project(context), name)
    log.info("Removed the list '%s'. %s", name, _TO_RELABEL)
