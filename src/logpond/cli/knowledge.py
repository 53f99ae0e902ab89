"""Commands that fill the knowledge base."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logpond.cli import groups
from logpond.cli.console import Bars, harmless
from logpond.cli.options import AsJson, Encoding, open_project, project_folder
from logpond.cli.output import print_json, print_table

if TYPE_CHECKING:
    from logpond.knowledge.crawl.settings import CrawlSettings
    from logpond.project import Project

log = logging.getLogger(__name__)
app = typer.Typer()
template = typer.Typer(no_args_is_help=True, help="Work on the templates that read regular pages.")
app.add_typer(template, name="template")


@app.command()
def crawl(
    context: typer.Context,
    max_pages: Annotated[
        int | None, typer.Option(min=1, help="The budget.", show_default="crawl.max_pages")
    ] = None,
    relabel: Annotated[bool, typer.Option(help="Build the recent days again afterwards.")] = True,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the URLs that are due, and fetch nothing.")
    ] = False,
) -> None:
    """Fetch unlabelled URLs, recognise them, retrain, and label the recent days again.

    It is off until logpond.yml has `crawl: {enabled: true}`. If it is stopped, run it again.
    """
    project = open_project(context)
    settings = project.settings.crawl
    if max_pages:
        settings = settings.model_copy(update={"max_pages": max_pages})
    if dry_run:
        _list_due(project, settings)
        return

    from logpond.knowledge.harvest import harvest

    log.info("%s", harvest(project, settings, progress=Bars()))

    from logpond.knowledge.learning import classify, retrain

    log.info("%s", retrain(project))
    log.info("%s", classify(project))
    if relabel:
        _relabel(project)


def _list_due(project: "Project", settings: "CrawlSettings") -> None:
    import time
    from itertools import islice

    from logpond.knowledge.seeds import seeds
    from logpond.knowledge.visits import resting_urls

    with project.catalog.read() as db:
        resting = resting_urls(db, time.time())
    urls = list(islice(seeds(project, settings, resting), settings.max_pages))
    for url in urls:
        print(url)
    log.info("%d logged URL(s) are due. Nothing was fetched.", len(urls))


def _relabel(project: "Project") -> None:
    from logpond.knowledge.coverage import coverage, days_to_relabel
    from logpond.pipeline.run import build_days

    if not (keys := days_to_relabel(project)):
        print(f"No day needs labelling again: {coverage(project)}.")
        return
    print(f"Before: {coverage(project)}.")
    builds = build_days(project, keys, progress=Bars())
    print(f"After:  {coverage(project)}.")
    if not all(build.ok for build in builds):
        raise typer.Exit(1)


@template.command("test")
def try_template(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="TEMPLATE", help="A template's YAML file.")],
    page: Annotated[str, typer.Argument(help="A saved HTML file, or a URL to fetch.")],
    url: Annotated[
        str | None, typer.Option(help="Where a saved page came from, to resolve its links.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what a template extracts from a page. Nothing is kept.

    A URL is fetched as the crawler would fetch it, so crawling must be on.
    """
    from logpond.knowledge.recognise.templates import Template
    from logpond.knowledge.trial import fetched_page, findings, saved_page

    tried = Template.load(file)
    if page.lower().startswith(("http://", "https://")):
        parsed = fetched_page(page, open_project(context).settings.crawl)
    else:
        parsed = saved_page(Path(page), url, tried)
    found = findings(tried, parsed)
    if (url or parsed.url == page) and not found["matches"]:
        log.warning("%s does not match %s, so a crawl would not use it there.", file, parsed.url)
    if as_json:
        print_json(found)
        return
    rows = [
        *(found["label"] or {"label": "(none)"}).items(),
        *((name, value) for name, values in found["extra"].items() for value in values),
        *((name, "(not found)") for name in found["missing"]),
        *(("follow", link) for link in [found["next_page"], *found["details"]]),
    ]
    print_table(["field", "value"], [row for row in rows if row[1]])


@groups.train.command("text")
def train_text(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="CSV with the columns text and label.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Forget the texts of earlier files.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Use the new model even if it does worse.")
    ] = False,
    encoding: Encoding = "utf-8-sig",
) -> None:
    """Teach the page classifier with labelled texts. They are kept for every later training.

    The new model replaces the old only if it is no worse on held-out rows.
    """
    from logpond.knowledge.learning import classify, retrain, save_examples
    from logpond.knowledge.recognise.examples import read_examples

    project = open_project(context)
    save_examples(project, read_examples(file, encoding), replace=replace)
    log.info("%s", retrain(project, force=force))
    if (classified := classify(project)).labelled or classified.unsure:
        log.info("%s", classified)


@groups.evaluate.command("text")
def evaluate_text(
    context: typer.Context,
    training: Annotated[Path, typer.Option("--train", help="CSV (text, label) to train on.")],
    test: Annotated[Path, typer.Option(help="CSV of other texts, to score on.")],
    encoding: Encoding = "utf-8-sig",
    as_json: AsJson = False,
) -> None:
    """Train the page classifier on one file, and score it on another. It needs no project."""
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
