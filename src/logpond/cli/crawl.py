"""The command that crawls."""

import logging
from typing import Annotated

import typer

from logpond.cli import templates
from logpond.cli.console import Bars
from logpond.cli.options import open_project

log = logging.getLogger(__name__)
app = typer.Typer()
app.add_typer(templates.app, name="template")


@app.command()
def crawl(
    context: typer.Context,
    max_pages: Annotated[
        int | None,
        typer.Option(min=1, help="The most URLs to fetch.", show_default="crawl.max_pages"),
    ] = None,
    relabel: Annotated[bool, typer.Option(help="Build the recent days again afterwards.")] = True,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the URLs that are due, and fetch nothing.")
    ] = False,
) -> None:
    """Fetch unlabelled URLs and work out what they are about.

    Templates that have start URLs are run first. Afterwards it retrains the classifier and labels
    the recent days again. It is off until logpond.yml has `crawl: {enabled: true}`. If it is
    stopped, run it again.
    """
    from logpond.api import learning
    from logpond.pipeline.run import after_publishing

    project = open_project(context)
    if dry_run:
        for url in (urls := learning.due_urls(project, max_pages)):
            print(url)
        log.info("%d logged URL(s) are due. Nothing was fetched.", len(urls))
        if started := learning.templates_with_start_urls(project):
            log.info("These templates would collect first: %s.", ", ".join(f.name for f in started))
        return
    learning.crawl(project, max_pages, Bars())
    learning.retrain(project)
    learning.recognise(project)
    is_built = not relabel or learning.relabel(project, Bars(), print)
    # An export that fails is logged, and stays pending for the next run.
    after_publishing(project, Bars())
    if not is_built:
        raise typer.Exit(1)
