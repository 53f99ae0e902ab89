"""The command that lists the files of a day."""

import logging
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from logpond.base.days import iso_moment, parse_day
from logpond.cli.options import AsJson, open_project
from logpond.cli.output import print_json, print_table

if TYPE_CHECKING:
    from logpond.landing.deliveries import DeliveredFile

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
def files(
    context: typer.Context,
    date: Annotated[str, typer.Option("--date", metavar="DAY", help="The day, as YYYY-MM-DD.")],
    as_json: AsJson = False,
) -> None:
    """List the files that a day's lines came from.

    A file is marked as replaced if the last landing found other content at its path. Its lines
    still count until you take them out with `logpond land --withdraw`.
    """
    from logpond.landing.deliveries import delivered_files

    found = delivered_files(open_project(context), parse_day(date))
    if as_json:
        print_json([_as_json(file) for file in found])
    elif not found:
        log.info("No lines have landed for %s.", date)
    else:
        columns = ["id", "source", "path", "landed", "rejected", "skipped", "erased", "note"]
        print_table(columns, [_row(file) for file in found])
        if any(file.replaced and file.can_withdraw for file in found):
            log.info("To take out a replaced file's lines, run `logpond land --withdraw ID`.")


def _as_json(file: "DeliveredFile") -> dict[str, Any]:
    entry = asdict(file)
    if file.withdrawn:
        entry["withdrawn"]["at"] = iso_moment(file.withdrawn.at)
    return entry


def _row(file: "DeliveredFile") -> list[object]:
    note = "replaced" if file.replaced else ""
    if withdrawn := file.withdrawn:
        note = f"{file.lines_withdrawn:,} line(s) withdrawn by {withdrawn.by}"
        note += f": {withdrawn.reason}" if withdrawn.reason else ""
    counts = (file.rows_landed, file.rejected, file.skipped, file.erased)
    return [str(file.file_id), file.source, file.path, *counts, note]
