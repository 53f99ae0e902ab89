"""Writing a table to a file."""

import typer

app = typer.Typer()
