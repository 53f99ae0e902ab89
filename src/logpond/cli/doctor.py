"""The command that looks for what is wrong with a project."""

import logging
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from logpond.base.errors import SettingsError
from logpond.cli.console import harmless
from logpond.cli.options import AsJson, open_project, project_folder
from logpond.cli.output import print_json

if TYPE_CHECKING:
    from logpond.base.findings import Outcome

log = logging.getLogger(__name__)
app = typer.Typer()

FINDINGS_SHOWN = 20
_STYLES = {"ok": "green", "warning": "yellow", "problem": "red", "skipped": "dim"}


@app.command()
def doctor(
    context: typer.Context,
    as_json: AsJson = False,
    # The name that --repair was released under, which scripts may still use.
    mend: Annotated[bool, typer.Option("--mend", hidden=True)] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Carry out --repair, which is otherwise a dry run.")
    ] = False,
    repair: Annotated[
        bool,
        typer.Option(
            "--repair", help="Make the warehouse's files match the catalog, as after a restore."
        ),
    ] = False,
    deep: Annotated[
        bool, typer.Option("--deep", help="Also read every file in the warehouse, to find damage.")
    ] = False,
    adopt: Annotated[
        bool,
        typer.Option(
            "--adopt",
            help="With --repair, take the warehouse over from another copy of this project, or "
            "continue with an empty one.",
        ),
    ] = False,
) -> None:
    """Look for problems in the project, and say how to fix them.

    It checks the settings, sources, engine, catalog, files, exports, deletions and free disk,
    and shows each source's last record. Without `--repair` it changes nothing. It exits with 1
    if there is a problem.
    """
    repair = repair or mend
    if (yes or adopt) and not repair:
        raise SettingsError(f"{'--yes' if yes else '--adopt'} goes with --repair.")
    if deep and repair:
        raise SettingsError("--deep only checks. Give it without --repair.")
    if repair:
        _repair(context, as_json=as_json, yes=yes, adopt=adopt)
        return

    from logpond.api.doctor import examine

    outcomes = examine(project_folder(context), deep=deep)
    ok = all(outcome.state != "problem" for outcome in outcomes)
    if as_json:
        print_json({"ok": ok, "checks": [outcome.as_dict() for outcome in outcomes]})
    else:
        for outcome in outcomes:
            _print_outcome(outcome)
    if not ok:
        raise typer.Exit(1)


def _print_outcome(outcome: "Outcome") -> None:
    console = Console(soft_wrap=True)
    console.print(harmless(f"{outcome.state:8}", _STYLES[outcome.state]), harmless(outcome.check))
    for note in outcome.notes:
        console.print(harmless(f"{'':9}{note}", "dim"))
    by_remedy: dict[str, list[str]] = {}
    for finding in outcome.findings:
        by_remedy.setdefault(finding.remedy, []).append(finding.what)
    for remedy, found in by_remedy.items():
        lines = found[:FINDINGS_SHOWN]
        if more := len(found) - len(lines):
            lines.append(f"And {more:,} more, which --json lists.")
        for line in lines:
            console.print(harmless(f"{'':9}- {line}"))
        console.print(harmless(f"{'':11}{remedy}", "bold"))


def _repair(context: typer.Context, *, as_json: bool, yes: bool, adopt: bool) -> None:
    from logpond.maintenance.doctor.repair import plan_repair, repair

    project = open_project(context)
    steps = plan_repair(project, adopt=adopt)
    if yes:
        repair(project, adopt=adopt)
    if as_json:
        print_json({"done": yes, "steps": steps})
    else:
        for step in steps:
            Console(soft_wrap=True).print(harmless(step))
    if yes:
        log.info("The repair is done. Run `logpond doctor` again, and then `logpond run`.")
    else:
        log.info("This was a dry run. Add --yes to do it.")
