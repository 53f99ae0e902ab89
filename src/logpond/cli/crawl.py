"""Commands that crawl, and that try a template on one page."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logpond.cli.console import Bars
from logpond.cli.options import AsJson, open_project
from logpond.cli.output import print_json, print_table

if TYPE_CHECKING:
    from logpond.api.project import Project
    from logpond.config.knowledge import CrawlSettings

log = logging.getLogger(__name__)
app = typer.Typer()
template = typer.Typer(
    no_args_is_help=True, help="Try out a template, which extracts fields from web pages."
)
app.add_typer(template, name="template")


@app.command()
def crawl(
    context: typer.Context,
    max_pages: Annotated[
        int | None, typer.Option(min=1, help="How many to fetch.", show_default="crawl.max_pages")
    ] = None,
    relabel: Annotated[bool, typer.Option(help="Build the recent days again afterwards.")] = True,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the URLs that are due, and fetch nothing.")
    ] = False,
) -> None:
    """Fetch unlabelled URLs and work out what they are about.

    It then retrains the classifier and labels the recent days again. It is off until logpond.yml
    has `crawl: {enabled: true}`. If it is stopped, run it again.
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

    from logpond.knowledge.classifying import classify
    from logpond.knowledge.learning import retrain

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
    from logpond.knowledge.recognise.extraction import Template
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
