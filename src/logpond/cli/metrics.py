"""The command that gives Prometheus its metrics and alert rules."""

import os
from pathlib import Path
from typing import Annotated

import typer

from logpond.base.errors import SettingsError
from logpond.cli.options import open_pond

app = typer.Typer()


@app.command()
def metrics(
    context: typer.Context,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write to this file, replacing it atomically, and print nothing.",
        ),
    ] = None,
    rules: Annotated[bool, typer.Option("--rules", help="Print example alert rules instead.")] = (
        False
    ),
) -> None:
    """Print metrics for Prometheus.

    They cover each source's freshness and rejects, the days by state, build times, and the lag of
    exports and streams. With `--output`, node_exporter's textfile collector can read them.
    """
    from logpond.monitoring.metrics import alert_rules
    from logpond.storage.disk import replacing

    if output and output.is_dir():
        raise SettingsError(f"{output} is a folder. Name a file in it, such as logpond.prom.")
    text = alert_rules() if rules else open_pond(context).metrics()
    if output is None:
        print(text, end="")
        return
    with replacing(output) as file:
        # The collector runs as another user, and these hold no personal data.
        os.fchmod(file.fileno(), 0o644)
        file.write(text)
