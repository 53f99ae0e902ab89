"""Commands that move logs towards published days."""

import logging
from typing import TYPE_CHECKING, Annotated

import typer

from logpond.base.days import describe
from logpond.base.errors import SettingsError
from logpond.cli.console import Bars
from logpond.cli.options import AsJson, FirstDay, LastDay, OneDay, chosen_range, open_project
from logpond.cli.output import print_json, print_table

if TYPE_CHECKING:
    from logpond.api.project import Project

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
def run(
    context: typer.Context,
    date: OneDay = None,
    first: FirstDay = None,
    last: LastDay = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be done.")] = False,
    accept: Annotated[
        str | None,
        typer.Option(metavar="REASON", help="Publish days that fail their checks, and record why."),
    ] = None,
) -> None:
    """Load new logs, then build, check and publish their days.

    It is safe to run at any time, and again after a crash. Name days to build them even if
    nothing has changed, for instance to label them with new rules.
    """
    from logpond.pipeline import run as pipeline
    from logpond.pipeline.dry_run import describe_run

    days = chosen_range(date, first, last)
    if accept is not None and not accept.strip():
        raise SettingsError("--accept needs a reason, which is kept with the day.")
    project = open_project(context)
    if dry_run:
        print("\n".join(describe_run(project, days, accept)))
    elif not pipeline.run(project, days, accept=accept, progress=Bars()).ok:
        raise typer.Exit(1)


@app.command()
def land(
    context: typer.Context,
    redo: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="Reload this source, replacing its rows."),
    ] = None,
    drop: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="Delete all that this source has landed."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Carry out --drop.")] = False,
) -> None:
    """Load new logs into the `landed.*` tables, and build nothing.

    After mending a source's format, encoding, time zone or `exclude`, use `--redo SOURCE` and
    then `logpond run`. Rows from files that are gone by now stay as they are.

    After removing a source, `--drop OLD` says what it landed, and `--drop OLD --yes` takes that
    out. After renaming one, use `logpond rename-source`.
    """
    from logpond.pipeline import run as pipeline

    if drop is not None and redo is not None:
        raise SettingsError("Give --redo or --drop, not both.")
    project = open_project(context)
    if drop is not None:
        _drop(project, drop, yes=yes)
        return
    sources = None if redo is None else [project.source(redo).name]
    if not pipeline.land(project, sources, redo=redo is not None, progress=Bars()).ok:
        raise typer.Exit(1)


def _drop(project: "Project", name: str, *, yes: bool) -> None:
    from logpond.landing.drop import describe_drop, drop_source

    print(describe_drop(project, name))
    if not yes:
        log.info(
            "Nothing was changed. Add --yes to take them out, even where their files are gone."
        )
        return
    if sealed := drop_source(project, name).sealed:
        log.warning("Retention has sealed %s, so those marts stay as they are.", describe(sealed))
    log.info("Took them out. `logpond run` builds those days again.")


@app.command()
def rename_source(
    context: typer.Context,
    old: Annotated[str, typer.Argument(help="The name that it has landed under.")],
    new: Annotated[str, typer.Argument(help="Its name in logpond.yml now.")],
) -> None:
    """Rename a source without loading its files twice.

    Change the name in logpond.yml first. Afterwards, `logpond run` builds its days again.
    """
    from logpond.landing import rename

    days = rename.rename_source(open_project(context), old, new)
    if sealed := {day.dt for day in days if day.sealed}:
        log.warning("Retention has sealed %s, so those marts keep the old name.", describe(sealed))
    log.info("Renamed %s to %s. `logpond run` builds its days again.", old, new)


@app.command()
def preview(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="A source's name in logpond.yml.")],
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=1, help="How many of each to show.")
    ] = 3,
    as_json: AsJson = False,
) -> None:
    """Show how a source's first lines are parsed or rejected.

    It reads the first 10,000 lines and writes nothing, so use it to try out settings.
    """
    from logpond.landing.preview import preview_source

    found = preview_source(open_project(context), source, limit)
    if as_json:
        print_json(vars(found))
    else:
        if found.records:
            columns = ["column", *(f"record {n + 1}" for n in range(len(found.records)))]
            print_table(
                columns, [[name, *(r[name] for r in found.records)] for name in found.records[0]]
            )
        if found.rejects:
            print_table(
                list(found.rejects[0]), [list(r.values()) for r in found.rejects], "\nRejects"
            )
    counts = [found.counts.get(name, 0) for name in ("rows_landed", "rejected", "skipped")]
    log.info("Read %d lines: %d records, %d rejected, %d skipped.", sum(counts), *counts)
    for problem in found.problems:
        log.error("%s", problem)
    if found.problems:
        raise typer.Exit(1)
