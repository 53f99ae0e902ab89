"""Commands that delete. Each only says what it would do, until it is given --yes."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated

import typer

from logpond.base.days import describe
from logpond.cli.console import Bars
from logpond.cli.options import open_project
from logpond.cli.output import print_table

log = logging.getLogger(__name__)
app = typer.Typer()

Yes = Annotated[bool, typer.Option("--yes", help="Do it. Without this, nothing changes.")]


@app.command()
def maintain(context: typer.Context, yes: Yes = False) -> None:
    """Delete days past their retention, and merge small files.

    It finishes interrupted erasures first. The DAG logpond_maintenance does the same every night.
    """
    from logpond.catalog.erasures import unfinished_erasures
    from logpond.maintenance import compaction, retention
    from logpond.pipeline.run import after_publishing
    from logpond.privacy.erasure import finish_erasures

    project, now = open_project(context), datetime.now(UTC)
    with project.catalog.read() as db:
        erasures = unfinished_erasures(db)
    if erasures and yes and finish_erasures(project, Bars()):
        log.info("Totals count the erased people until `logpond run` builds their days again.")
    expiry = retention.expire(project, now) if yes else retention.plan_expiry(project, now)
    merged = (
        compaction.compact(project, now, Bars())
        if yes
        else compaction.plan_compaction(project, now)
    )
    steps = [
        *(("finish", f"erasure {each.erasure_id}", "") for each in erasures),
        *_by_name("drop", expiry.partitions),
        *_by_name("seal", expiry.sealed),
        *_by_name("compact", (p.key for p in merged if p.key not in expiry.partitions)),
    ]
    if expiry.postponed:
        log.warning("Kept until they are built: %s. Run `logpond run`.", describe(expiry.postponed))
    if steps:
        print_table(["step", "what", "days"], steps)
    else:
        log.info("Nothing has expired, and nothing needs merging.")
    if steps and not yes:
        log.info("Nothing has changed. Add --yes to do it.")
    # Even with no steps: a target that was down last time still holds the days that expired then.
    if yes and after_publishing(project, Bars()):
        raise typer.Exit(1)
    with project.catalog.read() as db:
        if yes and erasures and unfinished_erasures(db):
            log.error("An erasure could not be finished. `logpond doctor` says why.")
            raise typer.Exit(1)


@app.command()
def forget(
    context: typer.Context,
    subscriber: Annotated[str, typer.Argument(help="A phone number, or another person's id.")],
    yes: Yes = False,
) -> None:
    """Erase a person from every table and export, for good.

    Their lines are kept out from now on. It lists the source files that hold them, which Logpond
    never changes. Builds and landings that are under way are cancelled, and done again by the
    next run. It exits with 1 if the erasure is not complete.
    """
    from logpond.privacy import request

    project = open_project(context)
    found = request.look_up(project, subscriber, Bars())
    if found.tables:
        print_table(["table", "rows", "days"], found.tables)
    elif not found.uncertain:
        why = "They have been erased before." if found.was_erased else "Check the spelling."
        log.info("No table holds '%s'. %s", subscriber, why)
    if found.files:
        print_table(["source files that hold them"], [[name] for name in found.files], " ")
    if found.sealed:
        log.warning(
            "Landed rows have expired on %s, so source files of those days may hold them and not "
            "be listed. Search those files yourself.",
            describe(found.sealed),
        )
    for table in found.unsearched:
        log.warning("%s is no longer declared. If it was ever exported, drop that copy.", table)
    for table in found.uncertain:
        log.warning("%s may hold them too, in a column that is no longer declared.", table)
    if not yes:
        log.info("Nothing has changed. Add --yes to erase them. That cannot be undone.")
    elif request.forget(project, subscriber, Bars()):
        log.info("They are erased, and will be kept out. Take them off your reference files too.")
    else:
        log.error(
            "They will be kept out. `logpond doctor` reports the erasure until it is complete."
        )
        raise typer.Exit(1)


def _by_name(step: str, keys: Iterable[tuple[str, str]]) -> list[tuple[str, str, str]]:
    days = defaultdict(list)
    for name, dt in keys:
        days[name].append(dt)
    return [(step, name, describe(dts)) for name, dts in sorted(days.items())]
