"""Commands that look at the warehouse."""

import logging
from typing import Annotated, Any

import typer
from rich.text import Text

from logpond.cli.options import AsJson, FirstDay, LastDay, OneDay, chosen_range, open_project
from logpond.cli.output import OutputFormat, print_json, print_rows, print_table

log = logging.getLogger(__name__)
app = typer.Typer()

_STATE_STYLES = {"published": "green", "stale": "yellow", "failed": "red"}
_COUNTS = {
    "read": "records_read",
    "rejected": "rejected",
    "skipped": "skipped",
    "duplicates": "duplicates",
    "published": "rows_published",
}


@app.command()
def status(
    context: typer.Context,
    as_json: AsJson = False,
    date: OneDay = None,
    first: FirstDay = None,
    last: LastDay = None,
) -> None:
    """Show each day's state, its counts, and the checks that failed or warned.

    **published**: analysts see all that has landed. **stale**: lines have landed since; `run`
    builds it. **failed**: a check stopped it, and analysts keep the last good version.
    """
    from logpond.pipeline.status import day_statuses

    days = day_statuses(open_project(context), chosen_range(date, first, last))
    if as_json:
        print_json({"days": days})
    elif days:
        _print_days(days)
    else:
        log.info("No days yet. `logpond run` lands and builds them.")


def _print_days(days: list[dict[str, Any]]) -> None:
    rows = [
        [
            day["dt"],
            Text(day["state"], _STATE_STYLES[day["state"]]),
            *map(day.get, _COUNTS.values()),
        ]
        for day in days
    ]
    print_table(["day", "state", *_COUNTS], rows)
    objections = [
        [
            day["dt"],
            dataset["dataset"],
            check["name"],
            check["outcome"] + (f", accepted: {reason}" if reason else ""),
            check["expected"],
            check["observed"],
        ]
        for day in days
        for dataset in day["datasets"]
        for check in dataset["checks"]
        if check["outcome"] != "passed"
        for reason in [
            dataset["state"] != "failed" and check["outcome"] == "failed" and dataset["accepted"]
        ]
    ]
    if objections:
        print_table(
            ["day", "dataset", "check", "outcome", "expected", "seen"], objections, "\nChecks"
        )


@app.command()
def sql(
    context: typer.Context,
    query: Annotated[str, typer.Argument(help="SQL, in the configured engine's dialect.")],
    style: Annotated[OutputFormat, typer.Option("--format", help="JSON is a list of objects.")] = (
        OutputFormat.TABLE
    ),
) -> None:
    """Query `marts.*`, the checked days, or `landed.*`, everything as it arrived.

    `logpond sql "select url, total_bytes from marts.url_traffic where traffic_rank = 1"`
    """
    with open_project(context).engine.query(query) as result:
        print_rows(result.columns, result.rows, style)
