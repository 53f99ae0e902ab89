"""Working on models: dbt's own command, and the files of a new model."""

import logging
from argparse import ArgumentError, ArgumentParser
from typing import Annotated

import typer

from logpond.base.errors import SettingsError
from logpond.cli.options import FirstDay, LastDay, OneDay, chosen_range, open_project

log = logging.getLogger(__name__)

app = typer.Typer()
new_app = typer.Typer(no_args_is_help=True, help="Write the first files of a new model.")
app.add_typer(new_app, name="new")


@app.command(
    context_settings={
        "allow_extra_args": True,
        "ignore_unknown_options": True,
        "allow_interspersed_args": False,
    }
)
def dbt(
    context: typer.Context, date: OneDay = None, first: FirstDay = None, last: LastDay = None
) -> None:
    """Run any dbt command, and publish nothing.

    It works on the project's models and on real landed rows: those of each dataset's latest day,
    unless you name days. Its tables are kept apart from the marts. Whatever the selected models
    read is built first, if it is missing or has changed.
    """
    from logpond.pipeline.dbt.command import run_command

    # The days may also follow dbt's own arguments.
    days = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for flag, default in ("--date", date), ("--from", first), ("--to", last):
        days.add_argument(flag, default=default)
    try:
        named, arguments = days.parse_known_args(context.args)
    except ArgumentError as error:
        raise SettingsError(f"{error.argument_name} needs a day, such as 2024-03-01.") from None
    dts = chosen_range(named.date, getattr(named, "from"), named.to)
    raise typer.Exit(run_command(open_project(context), arguments or ["--help"], dts))


@new_app.command()
def model(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The model's name. Its table will be marts.NAME.")],
    dataset: Annotated[
        str | None,
        typer.Option(help="The dataset that it reads.", show_default="http, if a source feeds it"),
    ] = None,
    lookback: Annotated[
        int | None,
        typer.Option(metavar="DAYS", help="Make it a derived model that reads this far back."),
    ] = None,
    layer: Annotated[
        str | None,
        typer.Option(
            help="Its folder: staging, intermediate, marts, measures, derived or views.",
            show_default="marts",
        ),
    ] = None,
) -> None:
    """Write a model's SQL and YAML, ready to run.

    The table gets the columns that the query selects, so they need not be listed.
    """
    from logpond.api.new_model import new_model

    written = new_model(
        open_project(context), name, dataset=dataset, layer=layer, lookback=lookback
    )
    for file in written:
        print(file)
    log.info("Edit the query, and try it with `logpond dbt show -s %s`.", written[0].stem)
