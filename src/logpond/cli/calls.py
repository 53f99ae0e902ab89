"""Looking up a person's calls."""

import logging
from datetime import date
from typing import Annotated

import typer

from logpond.base.errors import SettingsError
from logpond.cli.options import FirstDay, LastDay, OneDay, chosen_range, open_project
from logpond.cli.output import OutputFormat, print_rows

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
def calls(
    context: typer.Context,
    number: Annotated[str, typer.Argument(help="A phone number.")],
    month: Annotated[str | None, typer.Option(metavar="YYYY-MM", help="One month.")] = None,
    day: OneDay = None,
    first: FirstDay = None,
    last: LastDay = None,
    style: Annotated[OutputFormat, typer.Option("--format", help="JSON is a list of objects.")] = (
        OutputFormat.TABLE
    ),
) -> None:
    """List the calls that a person made and received."""
    from logpond.calls.lookup import COLUMNS, month_span, person_calls

    days = chosen_range(day, first, last)
    if month is not None and days:
        raise SettingsError("Give either --month, or days.")
    days = days or [str(date.min), str(date.max)]
    span = (days[0], days[-1]) if month is None else month_span(month)
    found = person_calls(open_project(context), number, *span)
    print_rows(COLUMNS, found, style)
    if not found:
        log.info(
            "No published calls. `logpond status` shows the published days, and the 'country' "
            "setting makes a number's spellings one person."
        )
