"""The live consumer."""

import typer

app = typer.Typer()
