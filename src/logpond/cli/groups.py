"""Command groups that more than one part of the product adds to."""

import typer

from logpond.cli import classifier, interests

train = typer.Typer(no_args_is_help=True, help="Train the interest tree or the page classifier.")
evaluate = typer.Typer(
    no_args_is_help=True, help="Measure how accurate the tree or the classifier is."
)
for part in (classifier, interests):
    train.add_typer(part.train_app)
    evaluate.add_typer(part.evaluate_app)
