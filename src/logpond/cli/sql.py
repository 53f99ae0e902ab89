"""Commands for querying the warehouse, here or from another program."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer

from logpond.base.errors import InputError, SettingsError
from logpond.cli.options import AsJson, Encoding, open_project
from logpond.cli.output import OutputFormat, print_json, print_results

app = typer.Typer()


# A query that opens with a comment looks like an option.
@app.command(context_settings={"ignore_unknown_options": True})
def sql(
    context: typer.Context,
    query: Annotated[
        str | None,
        typer.Argument(help="SQL in the configured engine's dialect, or - for standard input."),
    ] = None,
    style: Annotated[
        OutputFormat,
        typer.Option("--format", help="How to print the rows. JSON is a list of objects."),
    ] = (OutputFormat.TABLE),
    file: Annotated[
        Path | None, typer.Option("--file", "-f", metavar="FILE", help="Run the SQL in this file.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Query the published days or the landed rows with SQL.

    With no query it opens a shell, or runs what is piped in. Of several queries in an argument,
    or as CSV or JSON, only the last is shown.
    """
    from logpond.warehouse.queries import read_script

    if query and re.fullmatch(r"-\S+", query):
        context.fail(f"No such option: {query}")
    if query is not None and file:
        raise SettingsError("Give either a query or --file, not both.")
    project = open_project(context)
    if query is None and file is None and os.isatty(0):
        from logpond.cli.shell import run_shell

        run_shell(project, style)
        return
    text = _read(file or Path("-"), encoding) if query is None or query == "-" else query
    script = read_script(project.engine, text)
    with project.engine.session() as session:
        print_results(script, session, style, last_only=text == query)


@app.command()
def connect(context: typer.Context, as_json: AsJson = False) -> None:
    """Print the details that a SQL client needs to connect.

    On the DuckDB engine, this writes a DuckDB file of views over every table, which Logpond
    keeps current from then on. DBeaver, Superset, Metabase and other programs can hold it open
    during a run.
    """
    details = open_project(context).engine.connection_details()
    if as_json:
        print_json(details)
        return
    for name, value in details.items():
        print(f"{name + ':':<11}{value}")


def _read(file: Path, encoding: str) -> str:
    is_input = file == Path("-")
    name = "Standard input" if is_input else file
    try:
        with open(0 if is_input else file, encoding=encoding, closefd=not is_input) as text:
            return text.read()
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding} text. Save it as UTF-8, or name its encoding, as in "
            "--encoding utf-16."
        ) from None
    except LookupError:
        raise InputError(f"'{encoding}' is not an encoding. Try utf-8 or gb18030.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}. Check the path.") from None
