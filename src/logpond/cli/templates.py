"""Commands that make, try and run templates."""

import logging
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logpond.base import errors
from logpond.base.errors import InputError
from logpond.cli.console import Bars
from logpond.cli.options import AsJson, open_project
from logpond.cli.output import print_json, print_table

if TYPE_CHECKING:
    from logpond.knowledge.recognise.page import Page

log = logging.getLogger(__name__)
app = typer.Typer(no_args_is_help=True, help="Make and run templates, which read web pages.")

PageArgument = Annotated[str, typer.Argument(help="A saved HTML file, or a URL to fetch.")]
SavedFrom = Annotated[
    str | None, typer.Option(help="Where a saved page came from, to resolve its links.")
]
_RECORDS_SHOWN = 5


@app.command()
def edit(
    context: typer.Context,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port to listen on. 0 takes any free port.")
    ] = 8765,
) -> None:
    """Make templates by pointing at pages, in your browser.

    The editor listens on 127.0.0.1 and asks for no login. Ctrl-C ends it.
    """
    from logpond.api.editor_server import serve_editor

    def tell(url: str) -> None:
        print(f"The template editor is at {url}", flush=True)

    serve_editor(open_project(context), port, tell)


@app.command()
def suggest(
    context: typer.Context,
    page: PageArgument,
    url: SavedFrom = None,
    render: Annotated[bool, typer.Option("--render", help="Run the page's JavaScript.")] = False,
    as_json: AsJson = False,
) -> None:
    """Propose a template for a page: its list, fields and links.

    It prints the template's YAML. A URL is fetched as the crawler would, so crawling must be on.
    """
    from logpond.knowledge.collecting.records import as_values
    from logpond.knowledge.editor.proposal import as_template, propose
    from logpond.knowledge.editor.saving import as_yaml

    parsed = _fetched(context, page, render=render) if _is_url(page) else _saved(Path(page), url)
    draft = propose(parsed)
    found = as_template(draft).extract(parsed)
    records = [as_values(record.fields) for record in found.records]
    if as_json:
        answer = {"items": draft.get("items"), "records": records, "next_page": found.next_page}
        print_json(answer | {"details": found.details, "template": draft})
        return
    print(as_yaml(draft), end="")
    what = f"a list of {len(records):,} item(s)" if "items" in draft else "no list"
    log.info("The page has %s, and %s next page.", what, "a" if found.next_page else "no")
    for record in records[:_RECORDS_SHOWN]:
        log.info("  %s", " | ".join(str(value)[:60] for value in record.values() if value))


@app.command("test")
def try_template(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="TEMPLATE", help="A template's YAML file.")],
    page: PageArgument,
    url: SavedFrom = None,
    as_json: AsJson = False,
) -> None:
    """Show what a template extracts from a page. Nothing is kept.

    A URL is fetched as the crawler would fetch it, so crawling must be on.
    """
    from logpond.knowledge.collecting.table import as_cell
    from logpond.knowledge.recognise.templates import Template
    from logpond.knowledge.trial import findings, rendered_page, saved_page

    tried = Template.load(file)
    if not _is_url(page):
        parsed = saved_page(Path(page), url, tried)
    elif tried.spec.render:
        parsed = rendered_page(page, open_project(context).settings.crawl, tried.spec.steps)
    else:
        parsed = _fetched(context, page, render=False)
    found = findings(tried, parsed)
    if (url or parsed.url == page) and tried.spec.match and not found["matches"]:
        log.warning("%s does not match %s, so a crawl would not use it there.", file, parsed.url)
    if as_json:
        print_json(found)
        return
    if tried.spec.items:
        cells = [list(map(as_cell, record.values())) for record in found["records"]]
        print_table(list(tried.spec.fields), cells)
    rows = [
        *(found["label"] or {"label": "(none)"}).items(),
        *((name, value) for name, values in found["extra"].items() for value in values),
        *((name, "(not found)") for name in found["missing"]),
        *(("follow", link) for link in [found["next_page"], *found["details"]]),
    ]
    print_table(["field", "value"], [row for row in rows if row[1]])


@app.command("list")
def list_templates(context: typer.Context, as_json: AsJson = False) -> None:
    """Show each template's last run, and warn of those that have stopped matching."""
    from logpond.knowledge.collecting.overview import template_statuses

    statuses = template_statuses(open_project(context))
    if as_json:
        print_json(list(map(asdict, statuses)))
        return
    columns = ["template", "schedule", "last_run", "pages", "records", "all_records"]
    rows = [[getattr(each, name) for name in columns] for each in statuses]
    print_table(columns, [["" if cell is None else cell for cell in row] for row in rows])
    for each in (each for each in statuses if each.warning):
        log.warning("%s: %s", each.template, each.warning)


@app.command()
def run(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TEMPLATE]...",
            help="The templates to run.",
            show_default="all that have start_urls",
        ),
    ] = None,
    relabel: Annotated[bool, typer.Option(help="Build the recent days again afterwards.")] = True,
) -> None:
    """Collect from templates' start URLs into marts.collected_pages, and send the exports."""
    from logpond.api.learning import run_templates

    if not run_templates(open_project(context), names or [], Bars(), print, then_relabel=relabel):
        raise typer.Exit(1)


@app.command()
def export(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="TEMPLATE", help="The template's name.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
    ] = None,
) -> None:
    """Write a template's records as CSV, with a column for each field."""
    from logpond.knowledge.collecting.table import write_table
    from logpond.knowledge.recognise.template_folder import find_template, template_name
    from logpond.storage.disk import replacing

    project = open_project(context)
    name = template_name(project, find_template(project, name))
    if output is None:
        write_table(project, name, sys.stdout)
        return
    if output.suffix.lower() in (".xlsx", ".xls", ".parquet", ".json"):
        raise InputError(f"The records are written as CSV. Name it {output.with_suffix('.csv')}.")
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    with replacing(output, "utf-8-sig") as file:
        write_table(project, name, file)
    log.info("Wrote %s.", output)


@app.command()
def discard(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="TEMPLATE", help="The template's name.")],
    yes: Annotated[
        bool, typer.Option("--yes", help="Delete them. Without this, they are only counted.")
    ] = False,
) -> None:
    """Delete a template's records and the labels that its items gave, to start again."""
    from logpond.knowledge.collecting.collection import discard_records
    from logpond.knowledge.collecting.records import record_counts

    project = open_project(context)
    with project.catalog.read() as db:
        counts = record_counts(db)
    if name not in counts:
        raise InputError(f"No record is from a template '{name}'. {errors.suggest(name, counts)}")
    if yes:
        log.info("Discarded %d record(s).", discard_records(project, name))
    else:
        log.info("%s has %d record(s). To discard them, add --yes.", name, counts[name])


def _is_url(page: str) -> bool:
    return page.lower().startswith(("http://", "https://"))


def _fetched(context: typer.Context, url: str, *, render: bool) -> "Page":
    from logpond.knowledge.trial import fetched_page, rendered_page

    return (rendered_page if render else fetched_page)(url, open_project(context).settings.crawl)


def _saved(path: Path, url: str | None) -> "Page":
    from logpond.knowledge.editor.opening import LARGEST_FILE, saved_source
    from logpond.knowledge.trial import NO_URL, read_saved

    source = saved_source(read_saved(path, LARGEST_FILE + 1), url)
    if source.url == NO_URL:
        log.warning("%s does not say where it came from. Give --url to resolve its links.", path)
    return source.parse()
