"""Looking up a person's calls."""

import typer

app = typer.Typer()
