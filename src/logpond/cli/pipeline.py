"""Commands that move logs towards published days."""

import logging
import signal
from threading import Event
from typing import Annotated

import typer

from logpond.base.days import describe
from logpond.base.errors import SettingsError
from logpond.cli.console import Bars
from logpond.cli.options import (
    AsJson,
    FirstDay,
    LastDay,
    OneDay,
    chosen_ends,
    open_pond,
    open_project,
)
from logpond.cli.output import print_json, print_table

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
def run(
    context: typer.Context,
    date: OneDay = None,
    first: FirstDay = None,
    last: LastDay = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be done, and change nothing.")
    ] = False,
    accept: Annotated[
        str | None,
        typer.Option(metavar="REASON", help="Publish days that fail their checks, and record why."),
    ] = None,
    outdated: Annotated[
        bool, typer.Option("--outdated", help="Also rebuild the days that `plan` lists.")
    ] = False,
) -> None:
    """Load new logs, then build, check and publish their days.

    It is safe to run at any time, and again after a crash. Name days to build them even if
    nothing has changed. With `--outdated`, only those of them that need it are built.
    """
    start, end = chosen_ends(date, first, last)
    if dry_run:
        print("\n".join(open_pond(context).plan(start, end, accept=accept, outdated=outdated)))
    elif not (result := open_pond(context).run(start, end, accept=accept, outdated=outdated)).ok:
        raise typer.Exit(SettingsError.exit_status if result.refused else 1)


@app.command()
def land(
    context: typer.Context,
    redo: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="Reload this source, replacing its rows."),
    ] = None,
    drop: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="Delete all the rows that this source has landed."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Carry out --drop or --withdraw.")] = False,
    withdraw: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Remove a bad file's rows. Give its path or its id."),
    ] = None,
    reason: Annotated[
        str | None, typer.Option(help="With --withdraw, the reason to record.")
    ] = None,
    restore: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Undo a withdrawal, by reloading the file's source."),
    ] = None,
    source: Annotated[
        str | None, typer.Option(help="The source of that FILE, if several have such a path.")
    ] = None,
) -> None:
    """Load new logs into the `landed.*` tables, and build nothing.

    After changing a source's format, encoding, time zone or `exclude`, use `--redo SOURCE` and
    then `logpond run`. Rows from files that no longer exist stay as they are.

    After removing a source, `--drop OLD` shows what it landed, and `--drop OLD --yes` deletes
    those rows. After renaming one, use `logpond rename-source`.

    After a bad delivery, `--withdraw FILE` shows what that file landed. With `--yes` it removes
    those rows, and the file is not loaded again. `logpond files` lists a day's files.
    """
    actions = {"--redo": redo, "--drop": drop, "--withdraw": withdraw, "--restore": restore}
    if len(given := [flag for flag, value in actions.items() if value is not None]) > 1:
        raise SettingsError(f"Give {given[0]} or {given[1]}, not both.")
    if reason is not None and withdraw is None:
        raise SettingsError("--reason goes with --withdraw.")
    if source is not None and withdraw is None and restore is None:
        raise SettingsError("--source goes with --withdraw or --restore.")
    if drop is not None:
        _drop(context, drop, yes=yes)
    elif withdraw is not None:
        _withdraw(context, withdraw, source, reason, yes=yes)
    elif restore is not None:
        _restore(context, restore, source)
    elif not open_pond(context).land(redo=redo).ok:
        raise typer.Exit(1)


def _withdraw(
    context: typer.Context, file: str, source: str | None, reason: str | None, *, yes: bool
) -> None:
    plan = open_pond(context).withdraw(file, reason, source=source, confirm=yes)
    print(plan.describe())
    if plan.already:
        log.info("Nothing was changed.")
    elif yes:
        log.info("Withdrew it. `logpond run` builds those days again.")
    else:
        log.info("Nothing was changed. Add --yes to withdraw it.")


def _restore(context: typer.Context, file: str, source: str | None) -> None:
    from logpond.landing.withdrawal import restore

    if restore(open_project(context), file, source=source, progress=Bars()).problems:
        raise typer.Exit(1)
    log.info("Restored it. `logpond run` builds its days again.")


def _drop(context: typer.Context, name: str, *, yes: bool) -> None:
    from logpond.landing.sources import describe_drop, drop_source

    project = open_project(context)
    print(describe_drop(project, name))
    if not yes:
        log.info(
            "Nothing was changed. Add --yes to delete these rows, even where their files are gone."
        )
        return
    if sealed := drop_source(project, name).sealed:
        log.warning(
            "The landed rows of %s have expired, so the marts of those days stay as they are.",
            describe(sealed),
        )
    log.info("Deleted the rows. `logpond run` builds those days again.")


@app.command()
def rename_source(
    context: typer.Context,
    old: Annotated[str, typer.Argument(help="The source's old name.")],
    new: Annotated[str, typer.Argument(help="Its new name, as it is now in logpond.yml.")],
) -> None:
    """Rename a source without loading its files twice.

    Change the name in logpond.yml first. Afterwards, `logpond run` builds its days again.
    """
    from logpond.landing import sources

    days = sources.rename_source(open_project(context), old, new)
    if sealed := {day.dt for day in days if day.sealed}:
        log.warning(
            "The landed rows of %s have expired, so the marts of those days keep the old name.",
            describe(sealed),
        )
    log.info("Renamed %s to %s. `logpond run` builds its days again.", old, new)


@app.command()
def preview(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="A source's name in logpond.yml.")],
    limit: Annotated[
        int,
        typer.Option("--limit", "-n", min=1, help="How many records and how many rejects to show."),
    ] = 3,
    as_json: AsJson = False,
) -> None:
    """Show how a source's first lines are parsed or rejected.

    It reads the first 10,000 lines and writes nothing, so use it to try out settings.
    """
    found = open_pond(context).preview(source, limit)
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
    for advice in found.advice:
        log.warning("%s", advice)
    for problem in found.problems:
        log.error("%s", problem)
    if found.problems:
        raise typer.Exit(1)


@app.command()
def stream(
    context: typer.Context,
    until_idle: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            min=0,
            help="Stop once every message is read and none has arrived for this long.",
        ),
    ] = None,
) -> None:
    """Read the Kafka sources continuously.

    It publishes live events at once, and lands about once a minute. Start several to share the
    partitions. SIGTERM or Ctrl-C lands what has been read, and stops. `status` shows the lag.
    """
    stopping = Event()

    def stop(number: int, _: object) -> None:
        stopping.set()
        # A second signal ends it at once, which is safe too.
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)

    from logpond.stream.consumer import consume

    if consume(open_project(context), stopping, until_idle) and not stopping.is_set():
        raise typer.Exit(1)
