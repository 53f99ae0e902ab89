"""Commands that delete. Each only says what it would do, until it is given --yes."""

import logging
from typing import TYPE_CHECKING, Annotated

import typer

from logpond.base.days import describe
from logpond.base.errors import IncompleteErasureError
from logpond.cli.console import Bars
from logpond.cli.options import open_pond, open_project
from logpond.cli.output import print_table

if TYPE_CHECKING:
    from logpond.privacy.request import Holdings

log = logging.getLogger(__name__)
app = typer.Typer()

Yes = Annotated[
    bool, typer.Option("--yes", help="Make the changes. Without this, it is a dry run.")
]


@app.command()
def maintain(context: typer.Context, yes: Yes = False) -> None:
    """Delete days past their retention, and merge small files.

    It finishes interrupted erasures first. The DAG logpond_maintenance does the same every night.
    """
    from logpond.api import maintenance

    actions, succeeded = maintenance.maintain(open_project(context), Bars(), confirm=yes)
    if actions:
        print_table(["step", "what", "days"], actions)
    else:
        log.info("Nothing has expired, and nothing needs merging.")
    if actions and not yes:
        log.info("Nothing has changed. Add --yes to do it.")
    if not succeeded:
        raise typer.Exit(1)


@app.command()
def forget(
    context: typer.Context,
    subscriber: Annotated[str, typer.Argument(help="A phone number, or another person's id.")],
    yes: Yes = False,
) -> None:
    """Permanently erase a person from every table and export.

    Their lines are not loaded in future either. It lists the source files that hold them, which
    Logpond never changes. Builds and landings that are under way are cancelled, and done again by
    the next run. It exits with 1 if the erasure is not complete.
    """

    def confirm(found: "Holdings") -> bool:
        _print_holdings(found, subscriber)
        return yes

    try:
        open_pond(context).forget(subscriber, confirm=confirm)
    except IncompleteErasureError as error:
        log.error("%s", error)
        raise typer.Exit(1) from None
    if yes:
        log.info("They are erased, and will be kept out. Take them off your reference files too.")
    else:
        log.info("Nothing has changed. Add --yes to erase them. That cannot be undone.")


def _print_holdings(found: "Holdings", subscriber: str) -> None:
    if found.tables:
        print_table(["table", "rows", "days"], found.tables)
    elif not found.uncertain:
        why = "They have been erased before." if found.was_erased else "Check the spelling."
        log.info("No table holds '%s'. %s", subscriber, why)
    if found.files:
        print_table(["source files that hold them"], [[name] for name in found.files], " ")
    if found.sealed:
        log.warning(
            "Landed rows have expired on %s, so source files of those days may hold them and not "
            "be listed. Search those files yourself.",
            describe(found.sealed),
        )
    for table in found.unsearched:
        log.warning("%s is no longer declared. If it was ever exported, drop that copy.", table)
    for table in found.switched_off:
        log.warning(
            "%s is switched off, so its totals go on counting them. To build it again without "
            "them, switch it on under 'derived:' and `logpond run`.",
            table,
        )
    for table in found.uncertain:
        log.warning("%s may hold them too, in a column that is no longer declared or built.", table)
