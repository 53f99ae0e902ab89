"""Writing a table to a file, and looking after the databases under `exports:`."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logpond.base.days import describe
from logpond.cli.console import Bars
from logpond.cli.options import (
    AsJson,
    FirstDay,
    LastDay,
    OneDay,
    chosen_ends,
    open_pond,
    open_project,
)
from logpond.cli.output import print_json, print_table

if TYPE_CHECKING:
    from logpond.export.pending import ExportStatus

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
def export(
    context: typer.Context,
    table: Annotated[str, typer.Argument(help="A mart or a view, such as url_traffic.")],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The file to write, ending in .csv, .parquet or .xlsx.",
        ),
    ],
    date: OneDay = None,
    first: FirstDay = None,
    last: LastDay = None,
) -> None:
    """Write a mart or a view to a CSV, Parquet or xlsx file.

    Without dates, every published day is written. For a spreadsheet choose xlsx, where phone
    numbers stay text.
    """
    start, end = chosen_ends(date, first, last)
    if rows := open_pond(context).export(table, output, start, end):
        log.info("Wrote %s %s to %s.", f"{rows:,}", "row" if rows == 1 else "rows", output)
    else:
        log.warning("%s has only column names: no rows were found. See `logpond status`.", output)


@app.command()
def exports(
    context: typer.Context,
    send: Annotated[bool, typer.Option("--send", help="Send the pending days now.")] = False,
    resend: Annotated[
        str | None, typer.Option(metavar="NAME", help="Send every day to this export again.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the days that have not been exported yet.

    These are for the databases under `exports:` in logpond.yml. `logpond run` and the DAGs send
    them automatically.
    """
    from logpond.export.pending import export_statuses
    from logpond.export.send import mark_unsent
    from logpond.pipeline.run import after_publishing

    project = open_project(context)
    if resend:
        mark_unsent(project, resend)
    problems = after_publishing(project, Bars()) if send or resend else []
    statuses = export_statuses(project)
    if as_json:
        print_json({"exports": [asdict(status) for status in statuses]})
    elif statuses:
        _print_pending(statuses)
    else:
        log.info("There are no exports. Add one under 'exports:' in logpond.yml.")
    if problems:
        raise typer.Exit(1)
    for status in statuses:
        for problem in status.problems:
            log.warning("Export '%s': %s", status.name, problem)


def _print_pending(statuses: list["ExportStatus"]) -> None:
    rows = [
        [
            status.name,
            table.table,
            "up to date" if table.up_to_date else "behind",
            describe(table.days_to_send),
            describe(table.days_to_drop),
            f"{status.tried_at:%Y-%m-%d %H:%M}" if status.tried_at else "never",
        ]
        for status in statuses
        for table in status.tables
    ]
    print_table(["export", "table", "state", "to send", "to drop", "last tried"], rows)
