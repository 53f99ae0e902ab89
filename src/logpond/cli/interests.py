"""Commands for the interest tree, and for subscribers' profiles."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from logpond.base.days import describe
from logpond.base.errors import SettingsError
from logpond.cli import audience
from logpond.cli.console import harmless
from logpond.cli.options import AsJson, Encoding, open_project
from logpond.cli.output import OutputFormat, print_json, print_rows, print_table

if TYPE_CHECKING:
    from logpond.interests.versions import TreeVersion

log = logging.getLogger(__name__)
train_app, evaluate_app = typer.Typer(), typer.Typer()
app = typer.Typer()
app.add_typer(audience.app, name="audience")

TrainingDays = Annotated[
    int | None,
    typer.Option(
        min=1, help="How many days to use, up to 90.", show_default="interests.training_days"
    ),
]


@train_app.command("tree")
def train_interest_tree(
    context: typer.Context, days: TrainingDays = None, last: audience.WindowEnd = None
) -> None:
    """Train the tree that predicts interests for unlabelled visits."""
    from logpond.interests.training import train_tree

    _print_rules(train_tree(open_project(context), days, last))
    log.info("New days use it. To score published days again: logpond run --from DAY --to DAY")


@app.command("tree")
def show_tree(
    context: typer.Context,
    version: Annotated[
        int | None,
        typer.Argument(min=1, max=2**31, help="The tree's version. By default, the newest."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print the decision tree that predicts interests, as rules."""
    from logpond.interests.versions import load_tree

    with open_project(context).catalog.read() as db:
        stored, newest = load_tree(db, version), load_tree(db)
    if newest is None:
        raise SettingsError("There is no tree yet. Train one with `logpond train tree`.")
    if stored is None:
        raise SettingsError(f"There is no version {version}. The newest is {newest.version}.")
    if as_json:
        print(stored.document)
    else:
        _print_rules(stored)


def _print_rules(stored: "TreeVersion") -> None:
    from logpond.interests.tree import from_json, to_rules

    tree = from_json(stored.document)
    print(harmless(to_rules(tree)).plain)
    log.info(
        "Tree version %d has %d leaves, and learnt from %s to %s.",
        *(stored.version, tree.leaves, stored.first_day, stored.last_day),
    )


@evaluate_app.command("tree")
def evaluate_tree(
    table: Annotated[
        Path,
        typer.Argument(help="A CSV file with a header. An empty cell or ? is a missing value."),
    ],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    folds: Annotated[int, typer.Option(help="How many parts to split the rows into.")] = 10,
    seed: Annotated[
        int, typer.Option(min=0, help="The random seed that assigns rows to folds.")
    ] = 1,
    category: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="Treat this column as categories, not numbers. It can be repeated.",
        ),
    ] = None,
    decimal: Annotated[
        Literal[".", ","] | None, typer.Option(help="The decimal mark, if the file leaves doubt.")
    ] = None,
    encoding: Encoding = "utf-8-sig",
    as_json: AsJson = False,
) -> None:
    """Cross-validate a C4.5 tree on any table. It needs no project."""
    from logpond.interests.tree import cross_validate, read_table

    frame, target = read_table(
        table, target, encoding=encoding, decimal=decimal, categories=category or ()
    )
    figures = asdict(cross_validate(frame, target, folds, seed))
    if as_json:
        print_json(figures)
    else:
        print_table(["measure", "value"], [e for e in figures.items() if e[0] != "confusion"])


@evaluate_app.command("interests")
def evaluate_interests(
    context: typer.Context,
    days: TrainingDays = None,
    last: audience.WindowEnd = None,
    test_days: Annotated[
        int | None,
        typer.Option(min=1, help="How many of the last days to test on.", show_default="a quarter"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare ways to predict interests, on held-out days."""
    from logpond.interests.training import compare_methods

    found = compare_methods(open_project(context), days, last, test_days)
    if as_json:
        print_json(asdict(found))
        return
    print_table(["method", "accuracy"], [(name, round(a, 4)) for name, a in found.accuracy.items()])
    log.info(
        "Trained on %s. Tested on %d labelled visits of %s.",
        *(describe(found.training_days), found.test_visits, describe(found.test_days)),
    )


@app.command()
def profile(
    context: typer.Context,
    subscriber: Annotated[
        str | None, typer.Argument(help="The subscriber's id. By default, everyone.")
    ] = None,
    days: audience.WindowDays = 30,
    last: audience.WindowEnd = None,
    style: Annotated[
        OutputFormat, typer.Option("--format", help="How to print the rows.")
    ] = OutputFormat.TABLE,
) -> None:
    """Show a subscriber's interests, from their recent visits."""
    from logpond.interests.audience import profiles
    from logpond.interests.window import window_of

    project = open_project(context)
    with profiles(project, window_of(project, days, last), subscriber) as result:
        print_rows(result.columns, result.rows, style)
