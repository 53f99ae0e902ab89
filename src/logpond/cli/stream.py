"""The live consumer."""

import signal
from threading import Event
from typing import Annotated

import typer

from logpond.cli.options import open_project

app = typer.Typer()


@app.command()
def stream(
    context: typer.Context,
    until_idle: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", min=0, help="Stop once all is read and nothing came for this long."
        ),
    ] = None,
) -> None:
    """Read the Kafka sources continuously.

    It publishes live events at once, and lands about once a minute. Start several to share the
    partitions. SIGTERM or Ctrl-C lands what has been read, and stops. `status` shows the lag.
    """
    stopping = Event()

    def stop(number: int, _: object) -> None:
        stopping.set()
        # A second signal ends it at once, which is safe too.
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)

    from logpond.stream.consumer import consume

    if consume(open_project(context), stopping, until_idle) and not stopping.is_set():
        raise typer.Exit(1)
