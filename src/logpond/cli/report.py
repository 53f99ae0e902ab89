"""The report, and the documentation sites."""

import typer

app = typer.Typer()
