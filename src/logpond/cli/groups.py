"""Command groups that more than one part of the product adds to."""

import typer

from logpond.cli import classifier, interests

train = typer.Typer(no_args_is_help=True, help="Train a model.")
evaluate = typer.Typer(no_args_is_help=True, help="Measure how well a model does.")
for part in (classifier, interests):
    train.add_typer(part.train_app)
    evaluate.add_typer(part.evaluate_app)
