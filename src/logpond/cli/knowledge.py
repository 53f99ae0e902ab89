"""Commands that fill the knowledge base."""

import typer

app = typer.Typer()
