"""Command groups that more than one part of the product adds to."""

import typer

train = typer.Typer(no_args_is_help=True, help="Train a model.")
evaluate = typer.Typer(no_args_is_help=True, help="Measure how well a model does.")
