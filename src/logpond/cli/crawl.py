"""Commands that crawl, and that try a template on one page."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from logpond.cli.console import Bars
from logpond.cli.options import AsJson, open_project
from logpond.cli.output import print_json, print_table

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
    from logpond.api import learning

    project = open_project(context)
    if dry_run:
        for url in (urls := learning.due_urls(project, max_pages)):
            print(url)
        log.info("%d logged URL(s) are due. Nothing was fetched.", len(urls))
        return
    learning.crawl(project, max_pages, Bars())
    learning.retrain(project)
    learning.recognise(project)
    if relabel and not learning.relabel(project, Bars(), print):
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
