"""Commands for interests and audiences."""

import typer

app = typer.Typer()
