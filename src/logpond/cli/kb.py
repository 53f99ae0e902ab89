"""Commands for the knowledge base."""

import logging
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from logpond.base.errors import InputError
from logpond.base.sheets import write_sheet
from logpond.cli import site_lists
from logpond.cli.console import harmless
from logpond.cli.options import AsJson, Encoding, open_project
from logpond.cli.output import OutputFormat, print_json, print_rows
from logpond.knowledge.patterns import parse_pattern, stored_pattern

log = logging.getLogger(__name__)
app = typer.Typer(no_args_is_help=True, help="Manage the rules and public lists that label URLs.")
app.add_typer(site_lists.app)

Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write to this file, not to standard output.")
]
ChangedBy = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Who made the change.", show_default="your login name"),
]


class ReviewBy(StrEnum):
    URL = "url"
    SITE = "site"


@app.command("import")
def import_rules(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(
            help="A CSV file with pattern, category and optionally site, topic, author."
        ),
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Remove the rules that the file lacks.")
    ] = False,
    by: ChangedBy = None,
    encoding: Encoding = "utf-8-sig",
) -> None:
    """Add or change rules from a CSV file: all rows, or none.

    A pattern is a page (`example.com/a.html`), a path and all below it (`example.com/news/*`),
    or a domain with its subdomains (`example.com`). The most specific one wins.
    """
    from logpond.knowledge.rule_base import save_rules
    from logpond.knowledge.rule_files import read_rules

    project = open_project(context)
    found = read_rules(file, encoding)
    for note in found.notes:
        log.warning("%s", note)
    done = save_rules(
        project.catalog, found.rules, replace=replace, changed_by=by, origin=file.name
    )
    log.info(
        "Rules: %d added, %d changed, %d removed, %d as they were. Version %d.",
        *(done.added, done.changed, done.removed, done.unchanged, done.version),
    )
    if found.unanswered:
        log.info("Skipped %d row(s) with no category yet.", found.unanswered)
    log.info("To label published days again: logpond run --from DAY --to DAY")


@app.command()
def remove(
    context: typer.Context,
    pattern: Annotated[str, typer.Argument(help="The rule's pattern.")],
    by: ChangedBy = None,
) -> None:
    """Remove one rule. The history keeps what it said."""
    from logpond.knowledge.rule_base import remove_rules

    if not remove_rules(open_project(context).catalog, [_stored(pattern)], changed_by=by):
        raise InputError(f"There is no rule '{pattern}'. `logpond kb explain URL` names a URL's.")
    log.info("Removed %s.", pattern)


@app.command()
def export(context: typer.Context, output: Output = None) -> None:
    """Write the rules as CSV that `kb import` can read."""
    from logpond.catalog.rules import Rule, load_rules

    with open_project(context).catalog.read() as db:
        _write(output, Rule._fields, load_rules(db))


@app.command()
def review(
    context: typer.Context,
    output: Output = None,
    days: Annotated[
        int, typer.Option(min=1, help="How many of the latest published days to read.")
    ] = 7,
    limit: Annotated[int, typer.Option(min=1, help="The most rows to list.")] = 200,
    by: Annotated[
        ReviewBy,
        typer.Option(case_sensitive=False, help="Write a row for each URL, or for each site."),
    ] = ReviewBy.URL,
) -> None:
    """List the busiest unlabelled URLs or sites as a CSV sheet to fill in.

    Give some a category, widen their patterns if you like, and `kb import` the sheet.
    A suggestion counts only once you copy it into the category column.
    """
    from logpond.catalog.rules import Rule
    from logpond.knowledge.coverage import all_bytes
    from logpond.knowledge.labels_now import LabelsNow
    from logpond.knowledge.review import url_queue
    from logpond.knowledge.rule_files import REVIEW_COLUMNS, SITE_REVIEW_COLUMNS
    from logpond.knowledge.site_review import unlabelled_sites

    project = open_project(context)
    labels = LabelsNow(project)
    if by == ReviewBy.SITE:
        sites = unlabelled_sites(project, days, limit, labels, all_bytes(project, days))
        rows, left_out = [row.as_cells() for row in sites.rows], sites.left_out
        if not sites.is_complete:
            log.info("These sites have too many URLs to count, so 'urls' is a lower bound.")
    else:
        urls = url_queue(project, days, limit, labels)
        rows, left_out = list(map(vars, urls.rows)), urls.left_out
        if wider := [r for r in urls.rows if stored_pattern(r.pattern).kind != "page"]:
            log.warning(
                "No rule can name a page with * in its path, so %d row(s) have a wider pattern, "
                "such as %.200s for %.200s.",
                *(len(wider), wider[0].pattern, wider[0].url),
            )
    if left_out:
        log.warning(
            "Left out %d whose host is not a valid name, which no rule can match, such as %.200s.",
            *(len(left_out), left_out[0]),
        )
    columns = [*Rule._fields, *(SITE_REVIEW_COLUMNS if by == ReviewBy.SITE else REVIEW_COLUMNS)]
    _write(output, columns, ([row.get(name) for name in columns] for row in rows))


@app.command()
def explain(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="The URL, with or without its scheme.")],
    as_json: AsJson = False,
) -> None:
    """Say which entry labels a URL and why, or why none does."""
    from logpond.knowledge.explanation import explain_url

    project = open_project(context)
    found = explain_url(project, url)
    if as_json:
        print_json(found.as_dict())
    else:
        print(harmless("\n".join(found.lines(project.settings))).plain)


@app.command()
def history(
    context: typer.Context,
    pattern: Annotated[str | None, typer.Argument(help="Only this rule's changes.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most changes to list.")] = 50,
    style: Annotated[
        OutputFormat, typer.Option("--format", help="How to print the rows.")
    ] = OutputFormat.TABLE,
) -> None:
    """Show who changed which rules and when, newest first."""
    from logpond.catalog.rules import Rule
    from logpond.knowledge.explanation import local_time
    from logpond.knowledge.rule_base import load_history

    patterns = None if pattern is None else [_stored(pattern)]
    project = open_project(context)
    with project.catalog.read() as db:
        changes = load_history(db, patterns, limit)
    rows = (
        (version, local_time(at, project.settings), by, origin, action, *rule)
        for version, at, by, origin, action, rule in changes
    )
    print_rows(
        ["version", "changed_at", "changed_by", "origin", "action", *Rule._fields], rows, style
    )


def _stored(pattern: str) -> str:
    try:
        return str(parse_pattern(pattern))
    except ValueError as error:
        raise InputError(f"'{pattern}' is not a pattern: {error}.") from None


def _write(output: Path | None, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if output is None:
        write_sheet(sys.stdout, columns, rows)
        return
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    with output.open("w", encoding="utf-8-sig", newline="") as file:
        write_sheet(file, columns, rows)
    log.info("Wrote %s.", output)
