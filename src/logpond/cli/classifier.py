"""Commands that teach and measure the page classifier."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from logpond.cli.console import harmless
from logpond.cli.options import AsJson, Encoding, open_project, project_folder
from logpond.cli.output import print_json, print_table

log = logging.getLogger(__name__)
train_app, evaluate_app = typer.Typer(), typer.Typer()


@train_app.command("text")
def train_text(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A CSV file with the columns text and label.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Forget the texts of earlier files.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Use the new model even if it does worse.")
    ] = False,
    encoding: Encoding = "utf-8-sig",
) -> None:
    """Train the page classifier on labelled texts.

    The texts are kept for later training. The new model is used only if it is no worse on
    held-out rows.
    """
    from logpond.knowledge.classifying import classify
    from logpond.knowledge.learning import retrain, save_examples
    from logpond.knowledge.recognise.examples import read_examples

    project = open_project(context)
    save_examples(project, read_examples(file, encoding), replace=replace)
    log.info("%s", retrain(project, force=force))
    if (classified := classify(project)).labelled or classified.unsure:
        log.info("%s", classified)


@evaluate_app.command("text")
def evaluate_text(
    context: typer.Context,
    training: Annotated[
        Path, typer.Option("--train", help="A CSV file of text and label to train on.")
    ],
    test: Annotated[Path, typer.Option(help="A CSV file of other texts to score on.")],
    encoding: Encoding = "utf-8-sig",
    as_json: AsJson = False,
) -> None:
    """Score the page classifier on two files. It needs no project."""
    from logpond.config.settings import SETTINGS_FILE, Settings
    from logpond.knowledge.recognise.evaluation import evaluate
    from logpond.knowledge.recognise.examples import in_one_spelling, read_examples
    from logpond.knowledge.recognise.training import train

    in_project = (project_folder(context) / SETTINGS_FILE).is_file()
    threshold = (
        open_project(context).settings if in_project else Settings()
    ).recognise.min_confidence
    taught, unseen = read_examples(training, encoding), read_examples(test, encoding)
    both = in_one_spelling(taught + unseen)
    taught, unseen = both[: len(taught)], both[len(taught) :]
    if untaught := {each.label for each in unseen} - {each.label for each in taught}:
        log.warning("%s has no text of: %s.", training, ", ".join(sorted(untaught)))
    if shared := len({each.text for each in taught} & {each.text for each in unseen}):
        log.warning("%d text(s) are in both files, which flatters the figures.", shared)
    found = evaluate(train(taught), unseen, threshold)
    if as_json:
        print_json(asdict(found))
        return
    print(f"accuracy {found.accuracy:.4f} on {found.rows:,} rows")
    if found.answered_accuracy is not None:
        print(
            f"At a confidence of {threshold} it answers {found.answered:.1%} of them, "
            f"and gets {found.answered_accuracy:.1%} of those right."
        )
    rows = [
        (harmless(label), each.rows, *(f"{n:.3f}" for n in (each.precision, each.recall, each.f1)))
        for label, each in found.classes.items()
    ]
    print_table(["class", "rows", "precision", "recall", "f1"], rows)
