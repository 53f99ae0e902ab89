"""The entry point, and the options that come before a command."""

import atexit
import gc
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from logpond.api.errors import own_errors
from logpond.base.errors import LogpondError
from logpond.cli import (
    airflow,
    analyze,
    changes,
    classifier,
    crawl,
    doctor,
    export,
    files,
    interests,
    kb,
    maintenance,
    metrics,
    models,
    pipeline,
    query,
    report,
    sql,
    start,
)
from logpond.cli.console import show_messages, write_unicode
from logpond.cli.help import GroupedCommands

log = logging.getLogger(__name__)

app = typer.Typer(
    cls=GroupedCommands,
    no_args_is_help=True,
    add_completion=False,
    # A traceback with local variables could show a password.
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (
    start,
    analyze,
    pipeline,
    files,
    changes,
    query,
    sql,
    models,
    report,
    export,
    crawl,
    interests,
    maintenance,
    doctor,
    metrics,
    airflow,
):
    app.add_typer(group.app)
app.add_typer(kb.app, name="kb")

train = typer.Typer(no_args_is_help=True, help="Train the interest tree or the page classifier.")
evaluate = typer.Typer(
    no_args_is_help=True, help="Measure how accurate the tree or the classifier is."
)
for part in (classifier, interests):
    train.add_typer(part.train_app)
    evaluate.add_typer(part.evaluate_app)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"logpond {version('logpond')}")
        raise typer.Exit


@app.callback()
def options(
    context: typer.Context,
    folder: Annotated[
        Path,
        typer.Option(
            "-C",
            "--project",
            metavar="DIR",
            envvar="LOGPOND_PROJECT",
            help="The folder that holds logpond.yml.",
        ),
    ] = Path(),
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Also show dbt's own output.")
    ] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Turn log files into checked, date-partitioned tables.

    New here? Start with `logpond demo`. `logpond COMMAND --help` explains each command.

    The exit status is 0 on success, 1 if a day, a source or an export failed, and 2 if the usage
    or the settings are wrong.
    """
    context.obj = folder
    show_messages(verbose=verbose)


def main(arguments: list[str] | None = None) -> None:
    # Whatever a command writes may hold personal data.
    os.umask(os.umask(0) | 0o027)
    # Polars would hand memory back between one chunk of lines and the next, and fault it in again.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:5000")
    # Python would go through every object once more on its way out, which can take a second.
    atexit.register(gc.freeze)
    write_unicode()
    try:
        with own_errors():
            app(arguments, prog_name="logpond")
    except LogpondError as error:
        log.error("%s", error)
        sys.exit(error.exit_status)
